//! `spyhop coda` and `spyhop clicks`, as a user runs them.

use serde_json::Value;
use spyhop_engine::audio::{clicks::test_signal, wav};
use std::path::Path;
use std::process::Command;

/// The status, the JSON lines and the standard error of `spyhop --json`, run in `folder`.
fn spyhop(folder: &Path, words: &str) -> (i32, Vec<Value>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spyhop"));
    let output = command.current_dir(folder).arg("--json").args(words.split(' ')).output().unwrap();
    let lines =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap);
    (output.status.code().unwrap(), lines.collect(), String::from_utf8(output.stderr).unwrap())
}

/// A folder with two recordings of a 1+1+3 that share a stem, and a file that is not audio.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let whale = wav::write(&test_signal(&[0.5, 0.866, 1.219, 1.402, 1.574], 2.0, 48_000), &[]);
    for (name, bytes) in [("a.wav", &whale[..]), ("a.wave", &whale), ("bad.wav", b"hello")] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

fn files(lines: &[Value]) -> Vec<&str> {
    lines.iter().map(|line| line["file"].as_str().unwrap()).collect()
}

#[test]
fn a_batch_goes_on_past_a_bad_file_and_overwrites_no_input() {
    let folder = folder();
    let (status, lines, errors) =
        spyhop(folder.path(), "coda bad.wav a.wav a.wave -o out --seed 1");
    assert_eq!((status, files(&lines)), (2, vec!["out/a.wav", "out/a.wave.wav"]));
    assert!(
        errors.starts_with("spyhop: bad.wav: this is not audio") && errors.lines().count() == 1
    );
    let (status, _, errors) = spyhop(folder.path(), "coda a.wav -o ./a.wav");
    assert!(status == 2 && errors.contains("is an input"));

    let (status, lines, _) = spyhop(folder.path(), "clicks bad.wav a.wav -o tables");
    assert_eq!((status, &lines[0]["codas"][0]["type"]), (2, &"1+1+3".into()));
    let (_, again, _) = spyhop(folder.path(), "clicks a.wav --labels tables/a.selections.txt");
    assert_eq!(again[0]["clicks"], lines[0]["clicks"]);
}

#[test]
fn rhythms_tables_and_seeds_make_files_that_can_be_made_again() {
    let folder = folder();
    let (_, lines, _) = spyhop(folder.path(), "coda --rhythm 0.2,0.1 --count 2 --seed 5 -o out");
    assert_eq!(
        (files(&lines), &lines[1]["seed"]),
        (vec!["out/coda-1.wav", "out/coda-2.wav"], &6.into())
    );
    spyhop(folder.path(), "coda --again out/coda-2.wav -o again.wav");
    let read = |name| std::fs::read(folder.path().join(name)).unwrap();
    assert!(read("again.wav") == read("out/coda-2.wav"));

    std::fs::write(folder.path().join("t.csv"), "ICI1;ICI2\n0,2;0,1\n1e-7;0,3\n0,3;0\n").unwrap();
    let (status, lines, errors) = spyhop(folder.path(), "coda t.csv -o out");
    assert_eq!((status, files(&lines)), (2, vec!["out/t-line2.wav", "out/t-line4.wav"]));
    assert!(errors.contains("t.csv, line 3: an interval is from"));
    let (status, _, errors) = spyhop(folder.path(), "coda --set pitch_shift_amt=2 -o x.wav");
    assert!(status == 2 && errors.contains("pitch_shift_amt is not implemented"));
}
