//! A byte that picks a format call, then the text of its string.
#![no_main]

const CALLS: &[(&str, &str)] = &[
    ("A.java", r#"class A { void f() { throw new Error(String.format("@", a, "b")); } }"#),
    ("A.java", r#"class A { void f() { throw new Error(MessageFormat.format("@", a, 2)); } }"#),
    ("A.java", r#"class A { void f() { LOG.error("@", a, b); } }"#),
    ("a.py", r#"raise OSError("@" % {"a": a, "b": "c"})"#),
    ("a.py", r#"raise OSError("@".format(a, b=b))"#),
    ("a.py", r#"raise OSError(f"@")"#),
    ("a.go", r#"package a; func f() error { return fmt.Errorf("@", a, b) }"#),
    ("a.rs", r#"fn f() { panic!("@", a, b = b); }"#),
    ("a.c", r#"void f() { fprintf(stderr, "@", a, b); }"#),
    ("A.cs", r#"class A { void F() { logger.LogError("@", a, b); } }"#),
    ("a.rb", r#"raise format("@", a: a)"#),
    ("a.php", r#"<?php throw new Exception(sprintf("@", $a, $b));"#),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [choice, text @ ..] = bytes {
        let (path, call) = CALLS[usize::from(*choice) % CALLS.len()];
        throwsite_fuzz::scan(path, &call.replace('@', &String::from_utf8_lossy(text)));
    }
});
