//! A file's extension on one line, then its text.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((extension, text)) = String::from_utf8_lossy(bytes).split_once('\n') {
        throwsite_fuzz::scan(&format!("messages.{extension}"), text);
    }
});
