//! The one lookup that every front calls.
