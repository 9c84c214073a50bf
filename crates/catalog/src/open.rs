//! Opening the file, and keeping its format current.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, Transaction, TransactionBehavior};

use crate::unguarded::{Unguarded, has_log};
use crate::{Error, Result};

/// Marks the file as ours: "THRW".
const APPLICATION_ID: u32 = 0x5448_5257;

/// A catalog's format is the number of these that it has been through.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];
const FORMAT: u32 = MIGRATIONS.len() as u32;

/// How long a writer waits for another.
const PATIENCE: Duration = Duration::from_secs(600);

/// One connection to a catalog. Each thread opens its own.
pub struct Catalog {
    pub(crate) db: Connection,
    pub(crate) is_disk_full: bool,
    pub(crate) unguarded: Option<Unguarded>,
}

/// While this lives, all reads see the catalog in one state, whatever other processes write.
pub struct Snapshot<'a> {
    _transaction: Option<Transaction<'a>>,
}

impl Catalog {
    /// Opens the catalog, creating it on first use. A file that is refused is left untouched.
    pub fn open(path: &Path) -> Result<Catalog> {
        let path = std::path::absolute(path).map_err(Error::Folder)?;
        if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
            fs::create_dir_all(folder).map_err(Error::Folder)?;
        }
        // SQLite takes a file of one byte for an empty one.
        if fs::metadata(&path).is_ok_and(|file| file.len() == 1) {
            return Err(Error::Foreign);
        }
        let db = Connection::open(&path)?;
        // The side files of a link lie beside its target.
        let path = db.path().map_or(path, PathBuf::from);
        // Side files would be read-only too, and stay to block the next writer.
        if db.is_readonly(MAIN_DB)? && !has_log(&path) {
            return Catalog::without_side_files(&path);
        }
        match Catalog::prepare(db) {
            // Reading in WAL mode takes side files, which a read-only folder cannot be given.
            Err(Error::ReadOnly | Error::CannotOpen) if path.is_file() => {
                Catalog::without_side_files(&path)
            }
            // Nor can a full disk, which may be the very error that is looked up.
            Err(Error::Full) if !has_log(&path) => {
                let catalog = Catalog::without_side_files(&path).map_err(|_| Error::Full)?;
                Ok(Catalog { is_disk_full: true, ..catalog })
            }
            opened => opened,
        }
    }

    /// An empty catalog that lasts as long as the value.
    pub fn in_memory() -> Result<Catalog> {
        Catalog::prepare(Connection::open_in_memory()?)
    }

    pub(crate) fn prepare(db: Connection) -> Result<Catalog> {
        db.busy_timeout(PATIENCE)?;
        db.set_prepared_statement_cache_capacity(64);
        // Otherwise SQLite plans some cached statements anew each time that a value is bound.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        if format_of(&db)? < FORMAT {
            migrate(&db)?;
        }
        // The inner pages of a million records' trees take about 8 MB.
        db.execute_batch("PRAGMA cache_size = -12288")?;
        Ok(Catalog { db, is_disk_full: false, unguarded: None })
    }

    /// Reads the file through a mapping rather than a cache of its own, which suits a process that
    /// runs for long. One that reads a little would pay for mapping more than it saves.
    pub fn mapped(self) -> Result<Catalog> {
        // SQLite lowers this to the most that it can map, which is 2 GB.
        self.db.pragma_update(None, "mmap_size", i64::MAX)?;
        Ok(self)
    }

    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        if self.db.is_autocommit() && self.is_overwritten() {
            return Err(Error::Changed);
        }
        let outermost = self.db.is_autocommit().then(|| self.db.unchecked_transaction());
        Ok(Snapshot { _transaction: outermost.transpose()? })
    }

    /// An ISO time that grows with every change.
    pub fn dataset_version(&self) -> Result<String> {
        let mut query = self.db.prepare_cached("SELECT version FROM dataset")?;
        Ok(iso_time(query.query_row([], |row| row.get(0))?))
    }

    /// Starts a change, and gives its time, which is also the next dataset version.
    pub(crate) fn begin_write(&self) -> Result<(Transaction<'_>, i64)> {
        if self.is_disk_full {
            return Err(Error::Full);
        }
        // In WAL mode, a power cut can then lose the last change but cannot damage the file.
        self.db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536")?;
        let tx = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        let advance = "UPDATE dataset SET version = max(version + 1, ?) RETURNING version";
        let clock = jiff::Timestamp::now().as_millisecond();
        let now = tx.query_row(advance, [clock], |row| row.get(0))?;
        Ok((tx, now))
    }
}

/// The file's format, which is 0 while it is empty.
fn format_of(db: &Connection) -> Result<u32> {
    let query = "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    let (application, format, has_tables): (i64, i64, bool) =
        db.query_row(query, [], |row| row.try_into())?;
    let is_ours = application == i64::from(APPLICATION_ID);
    match u32::try_from(format) {
        Ok(0) if application == 0 && !has_tables => Ok(0),
        Ok(found) if is_ours && found > FORMAT => Err(Error::Newer { found, known: FORMAT }),
        Ok(format) if is_ours => Ok(format),
        _ => Err(Error::Foreign),
    }
}

fn migrate(db: &Connection) -> Result<()> {
    // SQLite does not wait for this lock, which another first use may hold for a moment.
    let settings = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL";
    for tries_left in (0..200).rev() {
        match db.execute_batch(settings).map_err(Error::from) {
            Err(Error::Busy) if tries_left > 0 => thread::sleep(Duration::from_millis(10)),
            Err(error) => return Err(error),
            Ok(()) => break,
        }
    }
    let tx = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    for migration in &MIGRATIONS[format_of(&tx)? as usize..] {
        tx.execute_batch(migration)?;
    }
    tx.pragma_update(None, "application_id", APPLICATION_ID)?;
    tx.pragma_update(None, "user_version", FORMAT)?;
    Ok(tx.commit()?)
}

pub(crate) fn iso_time(milliseconds: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default())
}
