//! The figures of docs/wham-mini.md and docs/recordings.md, measured through the binary on real recordings.
//!
//! `SPYHOP_WHALE_DATA` names their folder. To tune a model without touching the test part, set
//! `SPYHOP_CODA_PART=validation`, and put further arguments of `spyhop coda` in `SPYHOP_CODA_ARGS`.

mod data;
mod detection;
mod grouping;
mod scenes;
mod synthesis;
