//! Embeds every file of `crate/models/weights`, so that the binary needs no other file.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets this"));
    let folder = variable("CARGO_MANIFEST_DIR").join("../models/weights");
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut entries = String::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        entries += &format!("({:?}, include_bytes!({:?})),", entry.file_name(), entry.path());
    }
    fs::write(variable("OUT_DIR").join("weights.rs"), format!("&[{entries}]"))
}
