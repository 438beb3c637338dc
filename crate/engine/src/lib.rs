//! The jobs: a typed request in, progress and a report out.
