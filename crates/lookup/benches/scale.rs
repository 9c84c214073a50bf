//! How lookups and small writes slow down as a catalog of invented records grows.
//!
//! `cargo bench -p throwsite-lookup --bench scale -- 100000 1000000` sets the sizes.

use std::time::{Duration, Instant};

use throwsite_catalog::{Catalog, NewFile, NewRevision, RevisionInfo};
use throwsite_lookup::{Effort, Query, Searcher, lookup};
use throwsite_model::{Record, Site, Template};

const FILES: u64 = 200;
const SITES: u64 = 10;
const SAMPLES: u64 = 1000;
/// One site in ten says one of these, as real libraries do.
const CLICHES: [&str; 3] = ["{x} must not be null", "not implemented", "invalid argument: {x}"];

fn random(seed: u64) -> u64 {
    let mixed = (seed ^ seed >> 31).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16
}

/// One of 65,536 words, the nth about n times rarer than the first.
fn word(seed: u64) -> String {
    let rank = 2f64.powf((random(seed) % 16_000) as f64 / 1000.0) as u64;
    let syllable = |at| {
        let pick = |letters: &[u8], n| letters[(n % letters.len() as u64) as usize] as char;
        let n = random(rank * 8 + at);
        [pick(b"tnrsldcmpfgbvk", n), pick(b"eaoiu", n >> 8)]
    };
    (0..1 + u64::from(rank.ilog2()) / 4).flat_map(syllable).collect()
}

fn template(site: u64) -> String {
    if random(site).is_multiple_of(10) {
        return CLICHES[(site % 3) as usize].to_owned();
    }
    let part = |at| if at % 4 == 3 { "{x}".to_owned() } else { word(site * 32 + at) };
    (0..3 + random(site) % 9).map(part).collect::<Vec<_>>().join(" ")
}

fn repo(number: u64, files: u64) -> NewRevision {
    let repo = format!("bench/r{number}");
    let site = |site: u64| Site {
        start_line: (site % SITES) as u32 + 1,
        function: Some(format!("f{}", site % SITES)),
        error_class: Some("Snag".to_owned()),
        message: template(site),
        templates: vec![Template::parse(&template(site))],
        ..Site::default()
    };
    let file = |file: u64| {
        let first = (number * FILES + file) * SITES;
        let sites = (first..first + SITES).map(site).collect();
        NewFile::new(Record::group(&repo, &format!("r{number}/C{file}.java"), sites), None, false)
    };
    let files = (0..files).map(file).collect();
    NewRevision { info: RevisionInfo { repo, ..Default::default() }, files, ..Default::default() }
}

fn message(site: u64, value: u64) -> String {
    template(site).replace("{x}", &random(value).to_string())
}

fn trace(site: u64) -> String {
    let (repo, file, function) = (site / SITES / FILES, site / SITES % FILES, site % SITES);
    let frame = format!("\n\tat r{repo}.C{file}.f{function}(C{file}.java:40)");
    format!(
        "app.Snag: {}{frame}{}",
        message(site, site),
        "\n\tat app.Main.go(Main.java:3)".repeat(9)
    )
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

fn report(catalog: &Catalog, records: u64) {
    let kinds = [
        ("trace", trace as fn(u64) -> String),
        ("message", |site| message(site, site)),
        ("unknown", |site| message(site << 24, site)),
    ];
    for (name, paste) in kinds {
        let mut searcher = Searcher::new(catalog);
        let pastes = (0..SAMPLES).map(|n| paste(random(n) % records));
        let time = |text: String| timed(|| searcher.lookup(&Query::new(&text)).unwrap());
        let mut times: Vec<_> = pastes.map(time).collect();
        times.sort();
        let (median, p99) = (times[times.len() / 2], times[times.len() * 99 / 100]);
        println!("  {name:8} median {median:.0?}, p99 {p99:.0?}");
    }
    let first = timed(|| lookup(catalog, &Query::new(&trace(1))).unwrap());
    println!("  one lookup with nothing cached: {first:.0?}");

    let lines = (0..100 * SAMPLES).map(|n| message(random(n % 200) % records, n));
    let lines: Vec<_> = lines.map(|line| throwsite_paste::read(&line)).collect();
    let (mut searcher, query) = (Searcher::new(catalog), Query { limit: 1, ..Query::new("") });
    let all = timed(|| {
        for errors in &lines {
            searcher.matches(errors, &query, Effort::Exact).unwrap();
        }
    });
    println!("  one log line, exactly: {:.1?}", all / lines.len() as u32);
}

fn main() {
    let mut sizes: Vec<u64> = std::env::args().filter_map(|size| size.parse().ok()).collect();
    if sizes.is_empty() {
        sizes = vec![10_000, 100_000];
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("catalog.db");
    let mut catalog = Catalog::open(&path).unwrap();
    let mut repos = 0;
    for records in sizes {
        while repos * FILES * SITES < records {
            catalog.write(repo(repos, FILES)).unwrap();
            repos += 1;
        }
        let small = repo(1_000_000 + repos, 20);
        let write = timed(|| catalog.write(small).unwrap());
        let bytes = path.metadata().unwrap().len() / records;
        println!("{records} records of {bytes} bytes; adding 200 took {write:.0?}");
        report(&catalog, records);
    }
}
