//! Runs the programs in `tests/programs` for real, and looks up what they print. Each failure is
//! raised on the line that ends with its name in a comment.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Output, Sandbox};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");

struct Program {
    sandbox: Sandbox,
    folder: String,
    command: Vec<String>,
}

impl Program {
    fn scan(sandbox: Sandbox, language: &str, command: &[&str]) -> Program {
        let folder = format!("{PROGRAMS}/{language}");
        let mut scan = sandbox.throwsite("scan");
        assert!(scan.arg(&folder).output().unwrap().status.success());
        Program { sandbox, folder, command: command.iter().map(|word| word.to_string()).collect() }
    }

    /// What the program prints to stderr when told to fail in this way.
    fn provoke(&self, failure: &str) -> String {
        let mut command = self.sandbox.command(&self.command[0]);
        command.args(&self.command[1..]).arg(failure).env("PYTHONPATH", &self.folder);
        Output::of(command, "").stderr
    }

    /// Expects one confident match for each error, outermost first, with these values.
    #[track_caller]
    fn check(&self, failure: &str, expected: &[(&str, &[&str])]) {
        let printed = self.provoke(failure);
        let answer = self.sandbox.pipe("lookup --json", &*printed).json();
        for (depth, (name, values)) in expected.iter().enumerate() {
            let found = &answer["matches"][depth];
            let context = format!("{printed}\n{found:#}");
            assert!(found["confident"] == true && found["depth"] == depth, "{context}");
            let path = format!("{}/{}", self.folder, found["filePath"].as_str().unwrap());
            let source = fs::read_to_string(path).unwrap();
            let line = source.lines().nth(found["lineNumber"].as_u64().unwrap() as usize - 1);
            assert!(line.unwrap().ends_with(name), "{context}");
            let text = |value: &Value| value["value"].as_str().unwrap().to_owned();
            let found_values: Vec<_> =
                found["values"].as_array().unwrap().iter().map(text).collect();
            assert_eq!(found_values, *values, "{context}");
        }
    }
}

#[test]
fn what_a_java_program_prints_leads_to_its_line() {
    let sandbox = Sandbox::new();
    let sources = fs::read_dir(format!("{PROGRAMS}/java/kiln")).unwrap();
    let mut javac = sandbox.command("javac");
    javac.args(["-Xlint:all", "-Werror", "-d", "classes"]).args(sources.map(|e| e.unwrap().path()));
    assert!(javac.status().expect("the tests need a JDK").success());
    let program = Program::scan(sandbox, "java", &["java", "-cp", "classes", "kiln.Main"]);

    program.check("joined", &[("joined", &["14", "top"])]);
    program.check("constant", &[("constant", &["1400"])]);
    program.check("built", &[("built", &["celadon", "3"])]);
    program.check("logged", &[("logged", &["7"])]);
    program.check("unload", &[("unload", &[])]);
    program.check("wrapped", &[("wrapped", &["bisque"]), ("constant", &["1400"])]);

    let answer = program.sandbox.pipe("lookup", program.provoke("wrapped")).stdout;
    let place = |text| answer.find(text).unwrap_or_else(|| panic!("{answer}"));
    assert!(place("KilnException (IllegalStateException): ") < place("Which led to"), "{answer}");
}

#[test]
fn what_a_python_program_prints_leads_to_its_line() {
    let program = Program::scan(Sandbox::new(), "python", &["python3", "-B", "-m", "kiln"]);
    program.check("interpolated", &[("interpolated", &["14", "'top'"])]);
    program.check("constant", &[("constant", &["1400"])]);
    program.check("named", &[("named", &["celadon", "3"])]);
    program.check("logged", &[("logged", &["7"])]);
    program.check("wrapped", &[("wrapped", &["bisque"]), ("constant", &["1400"])]);
}
