use super::*;
use crate::Fault;
use crate::testing::{run, watch};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn seeded<Request: DeserializeOwned>(mut fields: Value) -> Request {
    fields["seed"] = 1.into();
    serde_json::from_value(fields).unwrap()
}

#[test]
fn a_guess_is_scored_as_it_is_made() {
    let world = json!({ "n": 7, "r": 6, "alpha": 0.2 });
    let play = |guess: Value| {
        let mut fields = world.clone();
        fields["guess"] = guess;
        run(dictionary, seeded(fields))
    };
    let start = play(Value::Null).unwrap();
    assert!(start.guess.is_none() && start.fits.iter().all(Option::is_none));
    assert!(start.census.unwrap().plausible.unwrap() > 0);

    let honest = play(json!(start.truth.unwrap().dictionary)).unwrap().guess.unwrap();
    assert_eq!((honest.node_error, honest.beats_truth), (Some(0.0), false));
    let cheat = play(json!(start.mle.dictionary)).unwrap();
    let misses = cheat.fits.iter().filter(|&&fits| fits == Some(false)).count() as u32;
    assert_eq!((misses, cheat.guess.unwrap().beats_truth), (start.mle.misses, true));
    assert!(play(json!([0, 0, 1, 2, 3, 4])).unwrap_err().message.contains("one-to-one"));
}

#[test]
fn a_target_language_of_ones_own_keeps_its_names_and_directions() {
    let target = "from,to\norca,seal\nseal,cod\ncod,cod";
    let report = run(dictionary, seeded(json!({ "target": target, "r": 3, "alpha": 1 }))).unwrap();
    assert_eq!(report.names.unwrap(), ["orca", "seal", "cod"]);
    assert_eq!(report.prior, [[0, 1], [1, 2], [2, 2]]);
    assert_eq!((report.mle.node_error, report.census.unwrap().plausible), (Some(0.0), Some(0)));
    let twice = json!({ "target": target, "sentences": [[0, 1], [0, 1]] });
    assert!(run(dictionary, seeded(twice)).unwrap_err().message.contains("twice"));
}

#[test]
fn the_presets_differ_as_the_thesis_and_its_code_do() {
    let panels = |preset| {
        let fields = json!({ "preset": preset, "figures": ["richness", "nonsense"], "samples": 1, "seeds": 1 });
        let report = run(figures, seeded(fields)).unwrap();
        assert_eq!(report.times_faster, None);
        let [graphs, nonsense] = &report.panels[..] else { panic!("expected two panels") };
        [&graphs.lines[2].name, &graphs.error, &nonsense.setting].map(String::clone)
    };
    assert_eq!(panels("thesis"), ["α = 0.5, r = 7", "Edge error", "100000 translators"]);
    assert_eq!(panels("code"), ["α = 0.8, r = 7", "Node error", "1000000 translators"]);
}

#[test]
fn unproven_searches_are_left_out_and_counted() {
    let fields =
        json!({ "figures": ["agreement"], "alpha": [0, 1], "seeds": 3, "nodeBudget": 20_000 });
    let lines = run(figures, seeded(fields)).unwrap().panels.remove(0).lines;
    assert_eq!((lines[0].left_out, lines[0].curve.runs, lines[1].left_out), (3, 0, 0));
    let hopeless = json!({ "n": 40, "alpha": 0, "nodeBudget": 1_000_000_000_000u64 });
    assert_eq!(watch(dictionary, seeded(hopeless), 2).0.unwrap_err().fault, Fault::Cancelled);
}

#[test]
fn samples_narrow_the_tree_down_to_the_truth() {
    let after = |heard: u32| run(tree, seeded(json!({ "heard": heard }))).unwrap();
    assert_eq!(after(0).ambiguities, 479_001_599.0);
    let end = after(40);
    assert!(end.error == 0.0 && end.heard.iter().all(|sample| sample.path == sample.true_path));
}
