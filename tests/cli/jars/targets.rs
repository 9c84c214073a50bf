//! Which repos a JAR, a WAR or a folder gives, and what their answers show.

use std::sync::LazyLock;

use super::{Entries, compile, entry, jar};
use crate::sandbox::{Sandbox, raising};

const SHELF: &str = "package kiln;
public class Shelf {
    public void add(int pots) {
        // A shelf sags.
        if (pots > 9) throw new IllegalStateException(\"no shelf holds \" + pots + \" pots\");
    }
}";

static CLASSES: LazyLock<Entries> = LazyLock::new(|| compile("-g", &[("Shelf.java", SHELF)]));

fn library(artifact: &str, version: &str) -> Vec<u8> {
    let pom =
        format!("#By Maven\r\ngroupId=org.heat\r\nartifactId={artifact}\r\nversion={version}");
    jar(&[&CLASSES, &entry(&format!("META-INF/maven/org.heat/{artifact}/pom.properties"), pom)])
}

fn repos(sandbox: &Sandbox) -> Vec<String> {
    let repos = sandbox.json("list")["repos"].as_array().unwrap().clone();
    repos.iter().map(|repo| repo["repo"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_jar_answers_with_its_method_and_condition_and_says_that_it_has_no_source() {
    let sandbox = Sandbox::new();
    sandbox.write("kiln-2.1.jar", library("kiln", "2.1"));
    let report = sandbox.json("scan kiln-2.1.jar");
    assert_eq!([&report["repo"], &report["revision"]], ["maven/org.heat~kiln", "2.1"]);
    assert_eq!(sandbox.json("scan kiln-2.1.jar")["unchanged"], true);

    let record = &sandbox.json("list maven/org.heat~kiln")[0];
    assert_eq!(record["errorMessage"], "no shelf holds {} pots");
    assert_eq!(
        (&record["filePath"], &record["lineNumber"]),
        (&"kiln/Shelf.java".into(), &5.into())
    );
    assert!(record["sourceCode"].is_null());
    let page = sandbox.ok(&format!("show {} --markdown", record["id"].as_str().unwrap()));
    for text in [sandbox.pipe("lookup", "no shelf holds 12 pots").stdout, page] {
        assert!(
            ["There is no source", "Shelf.add", "pots > 9"].iter().all(|it| text.contains(it)),
            "{text}"
        );
    }
}

#[test]
fn a_sources_jar_beside_it_is_read_instead() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/kiln-2.1.jar", library("kiln", "2.1"));
    sandbox.ok("scan lib");
    sandbox.write("lib/kiln-2.1-sources.jar", jar(&[&entry("jvm/Shelf.java", SHELF)]));
    sandbox.ok("scan lib");
    assert_eq!(repos(&sandbox), ["maven/org.heat~kiln"]);
    assert_eq!(sandbox.column("maven/org.heat~kiln", "filePath"), ["kiln/Shelf.java"]);
    assert!(sandbox.column("maven/org.heat~kiln", "sourceCode")[0].contains("// A shelf sags."));
}

#[test]
fn each_jar_in_a_folder_or_a_war_is_a_repo_and_a_bad_one_costs_only_itself() {
    let sandbox = Sandbox::new();
    let own = entry("WEB-INF/classes/kiln/Shelf.class", CLASSES[0].1.clone());
    let libraries = [
        entry("WEB-INF/lib/door-3.jar", library("door", "3")),
        entry("WEB-INF/lib/torn.jar", "PK"),
    ];
    sandbox.write("server/apps/shop-1.0.war", jar(&[&own, &libraries[0], &libraries[1]]));
    sandbox.write("server/lib/kiln-2.1.jar", library("kiln", "2.1"));
    sandbox.write("server/lib/cut-1.jar", &library("cut", "1")[..200]);
    sandbox.write("server/bin/start.py", raising("the server is down"));
    let output = sandbox.run("scan server");
    assert_eq!(output.code, 2);
    for name in ["cut-1.jar", "shop-1.0.war!/WEB-INF/lib/torn.jar"] {
        assert!(output.stderr.contains(name), "{}", output.stderr);
    }
    assert_eq!(repos(&sandbox), ["maven/org.heat~door", "maven/org.heat~kiln", "maven/shop"]);
    assert_eq!(sandbox.column("maven/org.heat~door", "errorMessage").len(), 1);
}

#[test]
fn a_name_makes_one_repo_of_a_folder_and_a_bad_class_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/kiln-2.1.jar", library("kiln", "2.1"));
    sandbox.write("lib/door-3.jar", jar(&[&CLASSES, &entry("kiln/Door.class", "torn")]));
    let report = sandbox.json("scan lib --name heat/server");
    assert_eq!((repos(&sandbox), &report["errorCount"]), (vec!["heat/server".into()], &1.into()));
    assert!(
        report["skipped"][0]["path"].as_str().unwrap().ends_with("door-3.jar!/kiln/Door.class")
    );
}

#[test]
fn source_with_jars_lying_in_it_is_still_source() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/Shelf.java", SHELF);
    sandbox.write("shop/lib/kiln-2.1.jar", library("kiln", "2.1"));
    sandbox.write("shop/lib/door-3.jar", library("door", "3"));
    sandbox.ok("scan shop");
    assert_eq!(sandbox.column("local/shop", "filePath"), ["Shelf.java"]);
    assert_eq!(repos(&sandbox), ["local/shop"]);
}
