//! Recognises a site whose id changed between two scans.

use std::collections::HashMap;

use throwsite_model::Record;

/// Ways to tell that two records are the same site, the surest first.
const LIKENESSES: [fn(&Record) -> String; 4] = [
    // It gained, lost or changed its code.
    |record| format!("{:?}", (&record.file_path, record.message(), &record.lead().function)),
    // Its file was moved or renamed.
    |record| format!("{:?}", (record.message(), &record.lead().function)),
    // It was reworded.
    |record| format!("{:?}", (place(record), &record.lead().guard, record.lead().start_line)),
    |record| format!("{:?}", (place(record), &record.lead().guard)),
];

fn place(record: &Record) -> impl std::fmt::Debug {
    let site = record.lead();
    (&record.file_path, &site.owner, &site.function, &site.error_class)
}

/// For each record that is gone, the new record that took its place, if just one fits.
pub(crate) fn successors<'a>(gone: &[&Record], new: &[&'a Record]) -> Vec<Option<&'a Record>> {
    let mut successors = vec![None; gone.len()];
    let mut taken = vec![false; new.len()];
    for likeness in LIKENESSES {
        let mut alike: HashMap<String, (Vec<usize>, Vec<usize>)> = HashMap::new();
        for at in (0..gone.len()).filter(|&at| successors[at].is_none()) {
            alike.entry(likeness(gone[at])).or_default().0.push(at);
        }
        if alike.is_empty() {
            break;
        }
        for at in (0..new.len()).filter(|&at| !taken[at]) {
            alike.entry(likeness(new[at])).and_modify(|group| group.1.push(at));
        }
        for (old, fitting) in alike.values() {
            if let (&[old], &[at]) = (&old[..], &fitting[..]) {
                successors[old] = Some(new[at]);
                taken[at] = true;
            }
        }
    }
    successors
}
