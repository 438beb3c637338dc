//! The engine's jobs as WebAssembly exports.
