//! Looks up pastes in small catalogs of an invented weaving library.

mod brute_force;
mod chance;
mod fixture;
mod ranking;
mod shapes;
mod traces;
mod versions;
