//! The SQLite file that holds repos, revisions, records and the index.
