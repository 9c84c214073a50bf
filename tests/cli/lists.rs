//! `scan --list`.

#[cfg(unix)]
use std::fs;

#[cfg(unix)]
use crate::sandbox::Output;
use crate::sandbox::{Sandbox, raising};

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let text = "# our repos\n\n  my kiln  \n\"oven #2\" --rev=2.0\n\u{200b}shop --name pottery/shop # ours\n\
                oven #2\nmy kiln";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in
        [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16]
    {
        let sandbox = Sandbox::new();
        for folder in ["my kiln", "oven #2", "shop"] {
            sandbox.write(&format!("{folder}/shelf.py"), raising("the shelf is full"));
        }
        sandbox.write("repos.txt", saved);
        let lines = sandbox.ok("scan --list repos.txt --json");
        let reports = lines.lines().map(|l| serde_json::from_str::<serde_json::Value>(l).unwrap());
        let scanned: Vec<_> = reports.map(|r| format!("{} {}", r["repo"], r["revision"])).collect();
        let expected =
            "local/my-kiln working, local/oven--2 2.0, pottery/shop working, local/oven--2 working";
        assert_eq!(scanned.join(", ").replace('"', ""), expected);
    }
}

#[test]
fn a_rerun_skips_what_is_current_and_retries_what_failed() {
    let sandbox = Sandbox::with_kiln();
    sandbox.write("repos.txt", "./oven\nkiln --revv 1\nkiln\n");
    let output = sandbox.run("scan --list repos.txt");
    assert_eq!(output.code, 2);
    assert!(output.stderr.contains("cannot scan kiln: a line cannot have --revv, only --name"));
    assert!(output.stdout.ends_with("3 targets: 0 scanned, 1 unchanged, 2 failed\n"));
    assert!(sandbox.ok("list").contains("\n  cannot scan ./oven: no such folder"));

    sandbox.write("oven/shelf.py", raising("the oven is cold"));
    sandbox.write("repos.txt", "./oven\nkiln\n");
    assert!(sandbox.ok("scan --list repos.txt").ends_with("1 scanned, 1 unchanged, 0 failed\n"));
    assert_eq!(sandbox.json("list --failed"), serde_json::json!([]));

    sandbox.write("kiln/throwsite.toml", "nonsense");
    sandbox.refuses("scan --list repos.txt", "throwsite.toml");
    assert_eq!(sandbox.json("list --failed")[0]["repo"], "local/kiln");
    let list = sandbox.ok("list");
    let states = list.lines().take(3).filter_map(|row| row.split_whitespace().nth(5));
    assert_eq!(states.collect::<Vec<_>>(), ["STATE", "failed", "ok"]);
    sandbox.write("kiln/throwsite.toml", "");
    sandbox.ok("scan kiln");
    assert!(!sandbox.ok("list").contains("failed"));
}

#[test]
fn a_list_that_is_no_list_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.refuses("scan --list repos.txt", "cannot read repos.txt");
    sandbox.write("repos.txt", "# none yet");
    sandbox.refuses("scan --list repos.txt", "names no target");
    sandbox.write("repos.txt", "k\0i\0l\0n\0");
    sandbox.refuses("scan --list repos.txt", "byte-order mark");
    sandbox.write("repos.txt", "./kiln --help");
    sandbox.refuses("scan --list repos.txt", "a line cannot have --help");
}

/// A scan of `repos.txt` with a stand-in for git, which holds `pipe` open for as long as it hangs.
#[cfg(unix)]
fn with_faulty_git(sandbox: &Sandbox, flags: &str) -> std::process::Command {
    use std::os::unix::fs::PermissionsExt;

    let git = "#!/bin/sh\ncase \"$*\" in\n*hangs*) exec sleep 600 >\"$PIPE\";;\n\
               *crashes*) kill -9 $PPID;;\n*init*) exit 0;;\nesac\nexit 1";
    sandbox.write("bin/git", git);
    fs::set_permissions(sandbox.path("bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(sandbox.path("tmp")).unwrap();
    assert!(sandbox.command("mkfifo").arg("pipe").status().unwrap().success());
    let mut command = sandbox.throwsite(&format!("scan --list repos.txt {flags}"));
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env("TMPDIR", sandbox.path("tmp")).env("PIPE", sandbox.path("pipe"));
    command
}

#[cfg(unix)]
#[test]
fn a_list_that_is_killed_takes_its_scan_and_its_clones_along() {
    let sandbox = Sandbox::new();
    sandbox.write("repos.txt", "file:///hangs");
    let mut list = with_faulty_git(&sandbox, "--json").spawn().unwrap();
    let pipe = fs::File::open(sandbox.path("pipe")).unwrap();
    list.kill().unwrap();
    list.wait().unwrap();
    std::io::read_to_string(pipe).unwrap();
    assert_eq!(fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_hang_or_a_crash_stops_nothing_else_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.write("kiln/shelf.py", raising("the shelf is full"));
    sandbox.write("repos.txt", "file://ann:s3cret@/hangs\nfile:///crashes\nkiln");
    let (command, pipe) = (with_faulty_git(&sandbox, "--timeout 5"), sandbox.path("pipe"));
    let reader = std::thread::spawn(|| fs::read(pipe));

    let output = Output::of(command, "");
    assert!(output.stdout.ends_with("1 scanned, 0 unchanged, 2 failed\n"), "{}", output.stderr);
    let failed = sandbox.ok("list --failed");
    assert!(failed.contains("cannot scan file:///hangs: it took over 5 s"), "{failed}");
    assert!(
        failed.contains("its scan crashed (signal: 9") && !failed.contains("s3cret"),
        "{failed}"
    );
    assert_eq!(fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
    reader.join().unwrap().unwrap();
}

#[test]
fn deps_applies_to_every_line() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/package.json", r#"{"dependencies": {"kiln": "1"}}"#);
    sandbox.write("shop/index.js", "throw new Error('the shop is shut')");
    sandbox.write("shop/node_modules/kiln/package.json", r#"{"name": "kiln", "version": "1.0.0"}"#);
    sandbox.write("shop/node_modules/kiln/index.js", "throw new Error('the kiln is cold')");
    sandbox.write("repos.txt", "shop");
    sandbox.ok("scan --list repos.txt --deps");
    assert_eq!(sandbox.column("npm/kiln", "errorMessage"), ["the kiln is cold"]);
}
