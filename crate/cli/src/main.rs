//! The spyhop command.
fn main() {}
