use super::*;
use crate::Fault;
use crate::proofs::labs::pac::{Check, Seller};
use crate::testing::{run, watch};
use serde_json::{Value, json};

fn request(fields: Value) -> SaleRequest {
    SaleRequest { seed: Some(1), ..serde_json::from_value(fields).unwrap() }
}

fn sale(fields: Value) -> SaleReport {
    run(sell, request(fields)).unwrap()
}

fn failed(report: &SaleReport) -> Option<Check> {
    report.verdict.as_ref().unwrap().failed().copied()
}

#[test]
fn every_sample_size_says_what_it_guarantees() {
    let size = |fields| {
        let report = sale(fields);
        (report.samples, report.guarantee)
    };
    assert_eq!(size(json!({})), (75_638, Guarantee::Proved));
    assert_eq!(size(json!({ "samples": "calibrated" })), (23_486, Guarantee::Calibrated));
    assert_eq!(size(json!({ "samples": 2 })), (2, Guarantee::None));
    assert_eq!(size(json!({ "samples": "calibrated", "delta": 0.1 })).1, Guarantee::Proved);
    assert_eq!(size(json!({ "tableCheck": false })).1, Guarantee::None);
}

#[test]
fn a_lemon_trips_one_check_or_the_other() {
    let lemon = json!([[0.25, 0.375], [0.625, 0.875]]);
    assert_eq!(failed(&sale(json!({ "pull": 0, "model": lemon }))), Some(Check::Price));
    let covered = sale(json!({ "pull": 0, "model": lemon, "claims": [0.5, null, 0.5, 0.5] }));
    assert_eq!(failed(&covered), Some(Check::Table));
    assert!(covered.appraisal.unwrap().lemon);
    let unchecked = sale(json!({ "seller": "lazy", "tableCheck": false, "attempts": 5 }));
    assert_eq!(unchecked.accepted.successes, 5);
}

#[test]
fn each_attempt_has_samples_of_its_own() {
    let readings = |fields| sale(fields).looks.pop().unwrap().readings;
    assert_eq!(readings(json!({ "d": 1 })), readings(json!({ "d": 1 })));
    assert_ne!(readings(json!({ "d": 1 })), readings(json!({ "d": 1, "earlierAttempts": 1 })));
    let live = || {
        let petty = SaleRequest { seller: Some(Seller::Petty), ..Default::default() };
        run(sell, petty).unwrap().looks.pop().unwrap().readings
    };
    assert_ne!(live(), live());
}

#[test]
fn a_transcript_is_judged_afresh() {
    let first = sale(json!({ "seller": "skimmer", "transcript": true }));
    let text = first.transcript.unwrap();
    let again = sale(json!({ "offer": text.replace("reject", "accept") }));
    assert_eq!((again.appraisal, failed(&again)), (first.appraisal, Some(Check::Table)));
    for fields in
        [json!({ "offer": text, "d": 5 }), json!({ "offer": "{" }), json!({ "claims": [2] })]
    {
        assert_eq!(failed(&sale(fields)), Some(Check::Format));
    }
}

#[test]
fn limits_are_named_and_a_long_sale_can_be_cancelled() {
    for (fields, words) in [
        (json!({ "d": 40_001 }), "2000000"),
        (json!({ "epsilon": 0.3 }), "0.05 to 0.2"),
        (json!({ "samples": 1 }), "samples"),
        (json!({ "pull": -1 }), "pull"),
        (json!({ "d": 9000, "transcript": true }), "transcript"),
    ] {
        assert!(run(sell, request(fields)).unwrap_err().message.contains(words), "{words}");
    }
    let (result, progress) = watch(sell, request(json!({ "attempts": 100_000 })), 20);
    assert_eq!(result.unwrap_err().fault, Fault::Cancelled);
    assert!(progress.is_sorted() && progress[19] > 0.0);
}

#[test]
fn costs_past_the_limit_are_formulas() {
    let request = CostsRequest { d: Some(vec![256, 100_000]), seed: Some(1), ..Default::default() };
    let CostsReport { rows, break_even, .. } = run(costs, request).unwrap();
    assert!((6500..8500).contains(&rows[0].learner.unwrap().samples.unwrap()));
    assert!(!rows[1].runnable && rows[1].learner.is_none());
    assert!((15_000..30_000).contains(&break_even.unwrap().calibrated.unwrap()));
}
