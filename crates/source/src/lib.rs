//! Turns a target into the files worth reading.
