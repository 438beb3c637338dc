use super::*;
use crate::testing::run;
use serde_json::{Value, from_value, json};

fn examined(fields: Value) -> Result<ProofReport> {
    run(examine, from_value(fields).unwrap())
}

#[test]
fn smoothing_makes_the_vandal_pay_for_every_copy() {
    let damage = |fields| {
        let report = examined(fields).unwrap();
        let damage = report.damage.unwrap();
        (report.grade.unwrap().accepted, damage.cells.len(), damage.broken)
    };
    assert_eq!(damage(json!({})), (128, 16, true));
    assert_eq!(damage(json!({ "window": 1 })), (128, 128, false));
}

#[test]
fn sampled_runs_agree_with_enumeration() {
    let fields =
        json!({ "verifier": "low-degree", "example": "too-high", "trials": 5000, "seed": 1 });
    let sampled = examined(fields).unwrap().sampled;
    assert!(crate::proofs::labs::agrees(sampled.successes, 5000, 637.0 / 2401.0));
}

#[test]
fn every_honest_example_is_perfect() {
    let tests = (1..=4).map(|h| json!({ "verifier": "linearity", "h": h }));
    let degrees =
        (0..=3).map(|degree| json!({ "verifier": "low-degree", "p": 5, "degree": degree }));
    for mut fields in tests.chain(degrees) {
        fields["example"] = "honest".into();
        let grade = examined(fields).unwrap().grade.unwrap();
        assert_eq!(grade.accepted, grade.of);
    }
}

#[test]
fn bad_requests_are_refused_by_name() {
    let outside = json!({ "row": 4, "column": 0, "rowHalf": 0, "columnHalf": 0 });
    for (fields, words) in [
        (json!({ "example": "majority" }), "no example majority"),
        (json!({ "proof": [[0, 1], [1, 0]] }), "12 × 12"),
        (json!({ "coins": outside }), "row coins"),
        (json!({ "tables": "[" }), "JSON"),
    ] {
        assert!(examined(fields).unwrap_err().message.contains(words), "{words}");
    }
    let lone = from_value(json!({ "p": "01" })).unwrap();
    assert!(run(cut, lone).unwrap_err().message.contains("both factors"));
}

#[test]
fn the_puzzle_tells_a_solution_from_the_best_one() {
    let attempt = |rows: Value| {
        let fields = json!({ "matrix": "100\n010\n001", "attempt": rows });
        let report = run(rigidity, from_value(fields).unwrap()).unwrap();
        (report.reached, report.optimal)
    };
    assert_eq!(attempt(Value::Null), (false, false));
    assert_eq!(attempt(json!("100\n000\n000")), (true, false));
    assert_eq!(attempt(json!("100\n010\n000")), (true, true));
}
