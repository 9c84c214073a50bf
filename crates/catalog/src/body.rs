//! How records and explanations are stored.
//!
//! They are MessagePack, with a struct as an array and a variant by its name. So a later release
//! reads them as long as it adds fields only at the end of a struct, with `#[serde(default)]`.

use std::mem::take;

use serde::Serialize;
use serde::de::DeserializeOwned;
use throwsite_model::Record;

use crate::{Blob, Error, Result};

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(value).expect("what is stored is plain data")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes)
        .map_err(|error| Error::Damaged(format!("unreadable record: {error}")))
}

/// A record in two parts, since a lookup weighs hundreds of outlines and shows the facts of one.
pub(crate) struct Body {
    /// The record without its facts and related records.
    pub(crate) outline: Vec<u8>,
    pub(crate) facts: Blob,
}

impl Body {
    /// Leaves the record as it was.
    pub(crate) fn of(record: &mut Record) -> Body {
        let facts = (take(&mut record.facts), take(&mut record.related));
        let body = Body { outline: encode(record), facts: Blob::pack(&encode(&facts)) };
        (record.facts, record.related) = facts;
        body
    }

    pub(crate) fn record(&self) -> Result<Record> {
        let (facts, related) = decode(&self.facts.unpack()?)?;
        Ok(Record { facts, related, ..decode(&self.outline)? })
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use throwsite_model::{Condition, ConditionKind};

    use super::*;

    #[test]
    fn a_later_release_can_add_fields_and_variants() {
        #[derive(Debug, PartialEq, Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum LaterKind {
            Unless,
            Catch,
        }
        #[derive(Debug, PartialEq, Deserialize)]
        struct Later(LaterKind, String, #[serde(default)] Option<u32>);

        let stored = encode(&[Condition { kind: ConditionKind::Catch, text: "e".to_owned() }]);
        let read: Vec<Later> = decode(&stored).unwrap();
        assert_eq!(read, [Later(LaterKind::Catch, "e".to_owned(), None)]);
    }
}
