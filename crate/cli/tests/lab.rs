//! `spyhop lab`, for the interactive proofs.

use serde_json::Value;
use std::path::Path;
use std::process::Command;

/// The exit status of `spyhop lab ARGUMENTS` in `folder`, and all that it printed.
fn lab(folder: &Path, arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spyhop"));
    let output =
        command.current_dir(folder).arg("lab").args(arguments.split(' ')).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn each_default_run_agrees_with_theory_and_writes_its_files() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["colouring", "bid", "isomorphism", "sumcheck"] {
        let (status, output) =
            lab(folder.path(), &format!("{name} --seed 1 --json --transcript t.json --csv c.csv"));
        let report: Value = serde_json::from_str(&output).unwrap();
        assert_eq!((status, &report["batch"]["agrees"]), (0, &Value::from(true)), "{name}");

        let (status, output) = lab(folder.path(), "check t.json --json");
        let judgement: Value = serde_json::from_str(&output).unwrap();
        assert_eq!(judgement["outcome"], report["table"]["outcome"], "{name}");
        assert_eq!(status == 0, judgement["outcome"]["verdict"] == "accept");

        let curve = std::fs::read_to_string(folder.path().join("c.csv")).unwrap();
        assert_eq!(curve.lines().count(), 1 + report["batch"]["curve"].as_array().unwrap().len());
    }
}

#[test]
fn options_and_files_set_the_game() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("square.col"), "p edge 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1\n")
        .unwrap();
    std::fs::write(folder.path().join("f.qdimacs"), "p cnf 2 2\na 1 0\ne 2 0\n1 2 0\n-1 -2 0\n")
        .unwrap();
    for (arguments, expected) in [
        ("colouring --graph square.col", "18 proper colourings"),
        ("colouring --graph petersen --no-nonces", "has stolen the painting"),
        ("colouring --strategy extra-colours --no-range-check", "100.00% (1000 of 1000"),
        ("colouring --graph grotzsch --simulator guess --cap 1", "gave up at its cap"),
        ("colouring --seed 3", "A replay of seed 3"),
        ("bid --bid 3 --swap 15 --games 1", "reject at the seal check"),
        ("isomorphism --spy hexagon-tangled", "a copy of G0"),
        ("sumcheck --challenges 5,11,23", "g = [61, 24, 45, 45, 21], challenge 23"),
        ("sumcheck --formula f.qdimacs", "claims 1; the true value is 1"),
    ] {
        let (status, output) = lab(folder.path(), arguments);
        assert!(status == 0 && output.contains(expected), "{arguments}: {output}");
    }
}

#[test]
fn bad_input_gets_status_2_and_one_line() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, cause) in [
        ("colouring --graph missing.col", "missing.col"),
        ("colouring --graph 0-1-1", "is a loop"),
        ("colouring --colours 0,1", "4 vertices, but 2 colours"),
        ("bid --bits 9", "from 1 to 8, not 9"),
        ("isomorphism --first petersen", "from 1 to 8, not 10"),
        ("sumcheck --prime 91", "91 is not prime"),
        ("sumcheck --claim 97", "the claim must be from 0 to 96"),
    ] {
        let (status, output) = lab(folder.path(), arguments);
        assert!(
            status == 2 && output.lines().count() == 1 && output.contains(cause),
            "{arguments}: {output}"
        );
    }
}
