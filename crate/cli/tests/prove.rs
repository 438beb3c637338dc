//! `spyhop prove`, `verify` and `train rows`, as a user types them.

use serde_json::{Value, json};
use std::path::Path;

/// The exit status, standard output and standard error.
fn spyhop(folder: &Path, line: &str) -> (i32, String, String) {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_spyhop"))
        .current_dir(folder)
        .args(line.split(' '))
        .output()
        .unwrap();
    let [out, error] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, error)
}

#[test]
fn a_proof_is_one_json_object_that_the_verifier_accepts() {
    let (status, out, _) = spyhop(Path::new("."), "prove 212 159 --json");
    let proof: Value = serde_json::from_str(&out).unwrap();
    assert_eq!((status, &proof["gcd"], &proof["verdict"]), (0, &json!(53), &json!("accept")));
    assert_eq!(
        spyhop(Path::new("."), &format!("verify 212 159 53 {} {}", proof["u"], proof["v"])).0,
        0
    );
}

#[test]
fn the_verifier_exits_with_its_verdict() {
    let huge = format!("1{}", "0".repeat(500));
    for (numbers, status, verdict) in [
        (format!("{huge} {huge}0 {huge} -9 1"), 0, "accept"),
        ("212 159 -53 -1 1".into(), 1, "not_positive"),
        ("3 3 1 -6148914691236517205 0".into(), 1, "bad_identity"),
    ] {
        let (found, out, _) = spyhop(Path::new("."), &format!("verify {numbers} --json"));
        assert_eq!(
            (found, &serde_json::from_str::<Value>(&out).unwrap()["verdict"]),
            (status, &json!(verdict))
        );
    }
}

#[test]
fn bad_input_exits_with_2_and_one_line_that_names_the_cause() {
    for (line, cause) in [
        ("prove 0 5", "a must be at least 1"),
        ("prove -4 5", "a must be at least 1"),
        ("prove 1.5 5", "not a whole number"),
        ("prove 5 99999999", "beyond this model"),
        ("prove 5", "<B>"),
        ("prove 4 6 --model nonesuch", "nonesuch"),
        ("prove 4 6 --model Cargo.toml", "Cargo.toml"),
        ("prove --pairs absent.csv", "absent.csv"),
        ("verify 1 2 3", "5 values"),
    ] {
        let (status, out, error) = spyhop(Path::new("."), line);
        assert!(
            status == 2 && out.is_empty() && error.lines().count() == 1 && error.contains(cause),
            "{line}: {error}"
        );
    }
}

#[test]
fn a_bad_row_is_reported_by_line_and_the_rest_still_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pairs.csv"), "a,b\n12,18\nten,4\n7,5\n").unwrap();
    let (status, out, error) = spyhop(folder.path(), "prove --pairs pairs.csv --json");
    assert_eq!((status, out.matches("\"accept\"").count()), (2, 2));
    assert!(error.contains("line 3"));
}

#[test]
fn training_that_is_paused_and_resumed_ends_with_the_same_weights() {
    let folder = tempfile::tempdir().unwrap();
    let train = |rest: &str| {
        spyhop(
            folder.path(),
            &format!("train rows --max 99 --layers 1 --heads 2 --width 16 --batch 16 {rest}"),
        )
    };
    assert_eq!(train("--steps 6 -o whole").0, 0);
    assert!(train("--steps 6 -o parts --seconds 0").1.starts_with("Paused"));
    assert!(train("--steps 7 -o parts").2.contains("other settings"));
    assert!(train("--steps 6 -o parts").1.starts_with("Finished"));
    let read = |name| std::fs::read(folder.path().join(name)).ok();
    assert!(
        read("whole").is_some()
            && read("whole") == read("parts")
            && read("parts.checkpoint").is_none()
    );
}
