//! Where a log's events start.

use throwsite_paste::Events;

/// A `*` marks each line that starts an event.
#[track_caller]
fn check(log: &str) {
    for gutter in ["", "dock-1  | ", "May  6 07:08:09 quay dock[88]: "] {
        let mut events = Events::default();
        let mark = |line: &str| {
            let line = line.trim_start_matches('*');
            format!("{}{line}", if events.starts(&format!("{gutter}{line}")) { "*" } else { "" })
        };
        assert_eq!(log.lines().map(mark).collect::<Vec<_>>().join("\n"), log, "{gutter}");
    }
}

#[test]
fn a_line_with_a_header_runs_to_the_next() {
    check(
        "*07:08:09 ERROR no sail\nn.Sunk: wet\n\tat n.D.b(D.java:8)\n*07:08:10 INFO idle\n*{\"msg\":\"x\"}",
    );
    check("*07:08:09 ERROR [stderr] n.Sunk: wet\n07:08:09 ERROR [stderr] \tat n.D.b(D.java:8)");
}

#[test]
fn without_times_only_traces_are_joined() {
    check("*error: no sail\n*tide is out\n*ERROR no sail\njava.io.IOException: wet\n*tide is in");
    check(
        "*tide is out\n*n.Sunk: wet\n\tat n.D.b(D.java:8)\nCaused by: a.Leak: hull\n\t... 1 more\n*tide is in",
    );
    check(
        "*idle\n*Traceback (most recent call last):\n  File \"a.py\", line 1, in go\nSunk: wet\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File \"a.py\", line 2, in go\nLate: no sail\n*idle",
    );
    check(
        "*INFO idle\n*panic: wet\n\ngoroutine 1 [running]:\nmain.main()\n\t/a/main.go:3 +0x2\n*idle again",
    );
    check(
        "*thread 'main' panicked at src/a.rs:1:1:\nwet\nnote: run with `RUST_BACKTRACE=1` to see more\n*idle",
    );
}

#[test]
fn a_time_holds_only_the_lines_that_have_none() {
    let starts = |log: &str| {
        let mut events = Events::default();
        log.lines().map(|line| events.starts(line)).collect::<Vec<_>>()
    };
    assert_eq!(starts("20290506-07:08:09 wet\nand cold\n20290506-7:9:1 dry"), [true, false, true]);
    assert_eq!(starts("a_1 | 07:08:09 wet\na_1 | and cold\nb_1 | dry"), [true, false, true]);
    assert_eq!(
        starts("May  6 07:08:09 quay a: [07:08:09] wet\nMay  6 07:08:10 quay a: dry"),
        [true, true]
    );
}

#[test]
fn a_header_on_every_line_does_not_part_a_trace() {
    let relayed = |log: &str| {
        let line = |line: &str| match line.strip_prefix('*') {
            Some(first) => format!("*07:08:09 ERROR [err] {first}"),
            None => format!("07:08:09 ERROR [err] {line}"),
        };
        check(&log.lines().map(line).collect::<Vec<_>>().join("\n"));
    };
    relayed("*n.Sunk: wet\n\tat n.D.b(D.java:8)\nCaused by: a.Leak: hull\n\t... 1 more\n*idle");
    relayed(
        "*Traceback (most recent call last):\n  File \"a.py\", line 1, in go\n    go()\nOSError: wet\n*idle",
    );
    check("*May 06, 2029 7:08:09 AM net.ferry.Deck board\nSEVERE: wet\n*INFO: idle");
}
