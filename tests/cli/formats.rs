//! What each release wrote must open, whole, in this one. Never edit a fixture: add another.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{Sandbox, raising};

/// Under `tests/formats`: a catalog, and its own release's export of it.
const FORMATS: [&str; 1] = ["1"];

fn fixture(format: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(format)
}

/// A sandbox with each released catalog, and one into which each released export was imported.
fn opened() -> impl Iterator<Item = (PathBuf, Sandbox)> {
    FORMATS.into_iter().map(fixture).flat_map(|fixture| {
        let (copied, imported) = (Sandbox::new(), Sandbox::new());
        copied.write("catalog.db", unpacked(&fixture.join("catalog.db.zst")));
        let mut import = imported.throwsite("import");
        assert!(import.arg(fixture.join("export")).output().unwrap().status.success());
        [(fixture.clone(), copied), (fixture, imported)]
    })
}

fn unpacked(path: &Path) -> Vec<u8> {
    zstd::decode_all(fs::File::open(path).unwrap()).unwrap()
}

/// Every line of every revision in an export, which is all that a catalog keeps.
fn revisions(export: &Path) -> Value {
    let list = fs::read(export.join("data/revisions.json")).unwrap();
    let lines = |listed: Value| {
        let bytes =
            unpacked(&export.join(listed["path"].as_str().unwrap().trim_start_matches('/')));
        serde_json::Deserializer::from_slice(&bytes)
            .into_iter::<Value>()
            .map(Result::unwrap)
            .collect()
    };
    Value::Array(
        serde_json::from_slice::<Vec<Value>>(&list).unwrap().into_iter().map(lines).collect(),
    )
}

/// A later release may add fields.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, at: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields
                .iter()
                .for_each(|(name, then)| assert_holds(&now[name], then, &format!("{at}.{name}")));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter()
                .zip(then)
                .for_each(|(now, then)| assert_holds(now, then, &format!("{at}[]")));
        }
        _ => assert_eq!(now, then, "{at}"),
    }
}

#[test]
fn every_record_fact_source_and_explanation_is_still_there() {
    for (fixture, sandbox) in opened() {
        sandbox.ok("export again --data-only");
        let then = revisions(&fixture.join("export"));
        assert!(then.as_array().unwrap().len() > 1);
        assert_holds(&revisions(&sandbox.path("again")), &then, "");
    }
}

#[test]
fn every_part_of_the_index_still_finds_its_record() {
    let frame = "\n\tat org.kiln.Kiln.unload(Kiln.java:30)";
    let cases = [
        ("no shelf holds 12 pots", "shelf.py", 3, "2.0"),
        ("glaze ran off pot 7", "Kiln.java", 15, "1.0"),
        (&format!("java.lang.IllegalStateException: door is stuck{frame}"), "Kiln.java", 21, "2.0"),
        (&format!("java.io.IOException{frame}"), "Kiln.java", 23, "2.0"),
        ("E_CONE_BENT", "cone.js", 3, "2.0"),
        ("pots holding shelf", "shelf.py", 3, "2.0"),
    ];
    for (_, sandbox) in opened() {
        for (paste, file, line, revision) in cases {
            let answer = sandbox.pipe("lookup --json", paste).stdout;
            let found = &serde_json::from_str::<Value>(&answer).unwrap()["matches"][0];
            let name = found["filePath"].as_str().and_then(|path| path.rsplit('/').next());
            let got = (name, found["lineNumber"].as_u64(), found["revision"].as_str());
            assert_eq!(got, (Some(file), Some(line), Some(revision)), "{paste}");
        }
    }
}

#[test]
fn it_still_takes_changes() {
    for (_, sandbox) in opened() {
        sandbox.write("next/shelf.py", raising("no shelf takes {pots} pots"));
        sandbox.ok("scan next --name studio/kiln --rev 3.0");
        let found = sandbox.pipe("lookup", "no shelf takes 12 pots");
        assert!(found.stdout.contains("shelf.py:3"), "{}", found.stdout);

        sandbox.ok("remove studio/kiln");
        let db = rusqlite::Connection::open(sandbox.path("catalog.db")).unwrap();
        for table in ["states", "sources", "filings", "wordings", "pieces"] {
            let count =
                db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0));
            assert_eq!(count, Ok(0_i64), "{table}");
        }
    }
}
