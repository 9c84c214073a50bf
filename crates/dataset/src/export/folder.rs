//! Builds an export beside its target, and swaps the two when it is whole.
//!
//! An export lists its own files. Only those are ever deleted: whatever else the old folder holds,
//! such as `.git` or `CNAME`, moves into the new one.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use tempfile::TempDir;

use crate::format::{Listed, Measured};
use crate::{Error, Result};

const INVENTORY: &str = ".throwsite-export";

pub(super) struct Folder {
    target: PathBuf,
    inventory: BufWriter<File>,
    staging: TempDir,
    stop: Arc<AtomicBool>,
    files: u64,
    bytes: u64,
}

/// A file that is being written.
pub(super) struct Output {
    path: String,
    on_disk: PathBuf,
    pub(super) writer: BufWriter<Measured<File>>,
}

impl Output {
    pub(super) fn with(
        &mut self,
        write: impl FnOnce(&mut BufWriter<Measured<File>>) -> io::Result<()>,
    ) -> Result<()> {
        write(&mut self.writer).map_err(Error::writing(&self.on_disk))
    }

    pub(super) fn failure(&self) -> impl Fn(io::Error) -> Error + use<> {
        let path = self.on_disk.clone();
        move |cause| Error::writing(&path)(cause)
    }
}

impl Folder {
    pub(super) fn stage(target: &Path, stop: Arc<AtomicBool>) -> Result<Folder> {
        let is_empty = || target.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if target.exists() && !is_empty() && !target.join(INVENTORY).is_file() {
            return Err(Error::NotAnExport(target.to_owned()));
        }
        fs::create_dir_all(target).map_err(Error::writing(target))?;
        let stage = || {
            let target = target.canonicalize()?;
            let parent = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
            let staging = TempDir::with_prefix_in(".throwsite-", parent)?;
            fs::set_permissions(&staging, target.metadata()?.permissions())?;
            let inventory = BufWriter::new(File::create(staging.path().join(INVENTORY))?);
            Ok(Folder { target, inventory, staging, stop, files: 0, bytes: 0 })
        };
        stage().map_err(Error::swapping(target))
    }

    /// `path` is from the site's root.
    pub(super) fn create(&mut self, path: &str) -> Result<Output> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Error::Stopped);
        }
        let on_disk = self.staging.path().join(&path[1..]);
        let mut create = || {
            writeln!(self.inventory, "{}", &path[1..])?;
            fs::create_dir_all(on_disk.parent().unwrap_or(&on_disk))?;
            File::create_new(&on_disk)
        };
        let file = create().map_err(Error::writing(&on_disk))?;
        Ok(Output { path: path.to_owned(), on_disk, writer: BufWriter::new(Measured::new(file)) })
    }

    pub(super) fn finish(&mut self, mut output: Output) -> Result<Listed> {
        output.with(Write::flush)?;
        let measured = output.writer.get_ref();
        let (bytes, sha256) = (measured.bytes, measured.sha256());
        (self.files, self.bytes) = (self.files + 1, self.bytes + bytes);
        Ok(Listed { path: output.path, bytes, sha256, encoding: None })
    }

    pub(super) fn write(&mut self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let mut output = self.create(path)?;
        output.with(|out| out.write_all(content.as_ref()))?;
        self.finish(output).map(drop)
    }

    pub(super) fn write_json(&mut self, path: &str, value: &impl Serialize) -> Result<Listed> {
        let mut output = self.create(path)?;
        output.with(|out| Ok(serde_json::to_writer(out, value)?))?;
        self.finish(output)
    }

    /// The number of files, and of their bytes.
    pub(super) fn size(&self) -> (u64, u64) {
        (self.files, self.bytes)
    }

    /// Gives the old folder, if something in it could be neither deleted nor moved.
    pub(super) fn publish(self) -> Result<Option<PathBuf>> {
        let Folder { target, inventory, staging, .. } = self;
        inventory.into_inner().map_err(Error::writing(&target))?;
        exchange(staging.path(), &target).map_err(Error::swapping(&target))?;
        let old = staging.keep();
        let retired = delete_own_files(&old).and_then(|()| move_into(&old, &target));
        Ok(retired.is_err().then_some(old))
    }
}

/// In one step where the file system can, and else with a moment in which `target` is missing.
fn exchange(new: &Path, target: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let aside = new.with_extension("old");
    fs::rename(target, &aside)?;
    fs::rename(new, target).inspect_err(|_| _ = fs::rename(&aside, target))?;
    fs::rename(&aside, new)
}

fn delete_own_files(folder: &Path) -> io::Result<()> {
    let Ok(inventory) = File::open(folder.join(INVENTORY)) else { return Ok(()) };
    for line in BufReader::new(inventory).lines() {
        let path = PathBuf::from(line?);
        // The list is only a file, and a folder on the way may have become a link.
        let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)))
            && !path.ancestors().skip(1).any(|parent| folder.join(parent).is_symlink());
        if is_inside {
            let _ = fs::remove_file(folder.join(&path));
            let mut parents = path.ancestors().skip(1).filter(|parent| *parent != "");
            let _ = parents.try_for_each(|parent| fs::remove_dir(folder.join(parent)));
        }
    }
    fs::remove_file(folder.join(INVENTORY))
}

/// Moves all that has a free place, and fails if anything is left.
fn move_into(old: &Path, new: &Path) -> io::Result<()> {
    for entry in old.read_dir()? {
        let entry = entry?;
        let place = new.join(entry.file_name());
        if !place.exists() {
            fs::rename(entry.path(), place)?;
        } else if entry.file_type()?.is_dir() && place.is_dir() {
            let _ = move_into(&entry.path(), &place);
        }
    }
    fs::remove_dir(old)
}
