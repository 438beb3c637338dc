//! The games, played as the page and the command line play them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::labs::colouring::auction::Auction;
use crate::labs::colouring::game::Colouring;
use crate::labs::isomorphism::game::NonIsomorphism;
use crate::labs::sumcheck::game::Sumcheck;
use crate::labs::wire::serialise;
use crate::random::seeded;

trait Json:
    Protocol<Setup: DeserializeOwned, Move: DeserializeOwned, Table: Serialize, Check: Serialize>
{
    fn of(setup: Value) -> Self {
        Self::new(serde_json::from_value(setup).unwrap()).unwrap()
    }

    /// The table and the transcript. A move may be written as its bare name.
    fn attempt(&self, moves: Value) -> Result<(Value, Recording), LabError> {
        let rng = &mut seeded(1, 0);
        let moves = moves.as_array().unwrap().iter().map(|chosen| {
            let chosen = if chosen.is_string() { json!({"do": chosen}) } else { chosen.clone() };
            (serde_json::from_value(chosen).unwrap(), Bytes32::random(rng))
        });
        let (table, recording) = self.play(&moves.collect::<Vec<_>>())?;
        Ok((serialise(&table), recording))
    }

    fn table(&self, moves: Value) -> Value {
        self.attempt(moves).unwrap().0
    }

    /// Asserts that a batch wins at `chance`, and gives the checks that ended the other games.
    fn caught(setup: Value, chance: f64) -> Value {
        let (lab, rng) = (Self::of(setup.clone()), &mut seeded(2, 0));
        let mut tally = Tally::new(&lab);
        (0..2_000).for_each(|_| tally.play(rng));
        let batch = tally.finish().unwrap();
        assert!((batch.wins.predicted - chance).abs() < 5e-6, "{setup}: {:?}", batch.wins);
        let on_course = |at: &Survivors| agrees(at.measured.successes, 2_000, at.predicted);
        assert!(batch.agrees && batch.curve.iter().all(on_course), "{setup}");
        batch.caught.iter().map(|caught| serialise(&caught.check)).collect()
    }
}

impl Json for Colouring {}
impl Json for Auction {}
impl Json for NonIsomorphism {}
impl Json for Sumcheck {}

/// The outcome of a recording that has been through a file.
fn judged(recording: &Recording) -> Value {
    serialise(&Recording::read(&recording.save(Some(1))).unwrap().judge().unwrap().outcome)
}

#[test]
fn every_named_cheater_is_caught_at_its_rate_by_its_check() {
    assert_eq!(Colouring::caught(json!({"rounds": 10}), 0.16151), json!(["differ"]));
    assert_eq!(Colouring::caught(json!({"strategy": "switch"}), 0.02608), json!(["hash"]));
    let extra = json!({"strategy": "extra-colours", "rounds": 2});
    assert_eq!(Colouring::caught(extra, 0.25), json!(["range"]));
    assert_eq!(Colouring::caught(json!({"simulator": "guess", "rounds": 5}), 1.0), json!([]));
    let capped = json!({"simulator": "scatter", "cap": 1, "rounds": 2});
    assert_eq!(Colouring::caught(capped, 4.0 / 9.0), json!(["cap"]));

    let bid = |bid: u32, swap: Value| json!({"bits": 1, "price": 0, "bid": bid, "swap": swap, "rounds": 3});
    assert_eq!(Auction::caught(bid(1, json!(null)), 1.0), json!([]));
    assert_eq!(Auction::caught(bid(0, json!(null)), 0.512), json!(["differ"]));
    assert_eq!(Auction::caught(bid(0, json!(1)), 0.0), json!(["seal"]));

    let alike = json!({"second": "hexagon-tangled", "rounds": 3});
    assert_eq!(NonIsomorphism::caught(alike, 0.125), json!(["answer"]));
    assert_eq!(NonIsomorphism::caught(json!({"spy": "prism", "pairs": 2}), 0.25), json!(["pair"]));

    assert_eq!(Sumcheck::caught(json!({}), 1.0), json!([]));
    assert_eq!(Sumcheck::caught(json!({"lie": true}), 0.09962), json!(["final"]));
    assert_eq!(
        Sumcheck::caught(json!({"claim": 5, "strategy": "honest"}), 0.0),
        json!(["equation"])
    );
}

#[test]
fn a_rewound_verifier_asks_again_and_the_forgery_passes() {
    let lab = Colouring::of(json!({"graph": "k5", "colours": [0, 0, 0, 0, 0]}));
    let mut moves = Vec::new();
    for round in 1..=5 {
        moves.extend(["next", "next", "next"].map(Value::from));
        let caught = lab.table(moves.clone().into());
        assert_eq!(caught["outcome"]["check"], "differ");
        moves.extend([json!("rewind"), json!({"do": "bet", "edge": caught["laid"]["edge"]})]);
        moves.extend(["next", "next"].map(Value::from));
        let (table, recording) = lab.attempt(moves.clone().into()).unwrap();
        assert_eq!((&table["passed"], &table["rewinds"]), (&json!(round), &json!(round)));
        assert_eq!(judged(&recording)["verdict"], "accept");
    }
    assert!(lab.attempt(json!(["rewind"])).is_err());
}

#[test]
fn a_missing_rule_gives_the_painting_away() {
    let with = |rules: Value| Colouring::of(json!({"graph": "petersen", "rules": rules}));
    let long = json!([{"do": "rounds", "count": 100}]);
    assert_eq!(with(json!({})).table(long.clone())["stolen"], false);
    let leaked = with(json!({"renaming": false})).table(long);
    assert_eq!((&leaked["stolen"], &leaked["notebook"]), (&json!(true), &leaked["colours"]));
    assert_eq!(with(json!({"nonces": false})).table(json!(["next"]))["stolen"], true);
}

#[test]
fn a_transcript_cannot_switch_the_range_check_off() {
    let lab = Colouring::of(json!({"strategy": "extra-colours", "rules": {"range": false}}));
    let (table, recording) = lab.attempt(json!([{"do": "rounds", "count": 40}])).unwrap();
    assert_eq!(table["outcome"]["verdict"], "accept");
    assert_eq!(judged(&recording)["check"], "range");
}

#[test]
fn the_player_may_be_the_verifier() {
    let ask = |edge| json!(["next", {"do": "ask", "edge": edge}, "next"]);
    let lab = Colouring::of(json!({"graph": "petersen"}));
    assert_eq!(lab.table(ask([1, 0]))["passed"], 1);
    assert_eq!(lab.table(ask([0, 2]))["outcome"]["check"], "edge");

    let table = NonIsomorphism::of(json!({})).table(json!([{"do": "ask", "second": true}, "next"]));
    assert_eq!(table["exchange"]["answer"], "second");
}

#[test]
fn a_bid_is_opened_only_after_its_proof() {
    let lab = Auction::of(json!({}));
    assert!(lab.attempt(json!(["next", "next", "reveal"])).is_err());
    let (table, mut recording) = lab.attempt(json!(["next", "next", "finish", "reveal"])).unwrap();
    assert_eq!((&table["revealed"], &table["passed"]), (&json!(12), &table["rounds"]));
    assert!(table["bound"].as_f64().unwrap() <= 0.5f64.powi(40));
    assert_eq!(judged(&recording)["verdict"], "accept");
    if let Recording::Bid { seal, .. } = &mut recording {
        *seal = Bytes32::default();
    }
    assert_eq!(judged(&recording)["check"], "seal");
}

#[test]
fn a_saved_round_needs_the_verifiers_coins() {
    let whole = json!([{"do": "rounds", "count": 3}]);
    let (_, recording) = NonIsomorphism::of(json!({"pairs": 2})).attempt(whole.clone()).unwrap();
    assert_eq!(judged(&recording)["verdict"], "accept");
    let (table, recording) = NonIsomorphism::of(json!({"spy": "prism"})).attempt(whole).unwrap();
    assert_eq!(table["exchange"]["answer"], "neither");
    assert_eq!(judged(&recording)["check"], "origin");
}

#[test]
fn a_challenge_on_a_root_makes_the_lie_true() {
    let lab = Sumcheck::of(json!({"claim": 3}));
    let game = |challenge: u64| {
        let roots = json!({"do": "roots", "roots": [10, 20, 30]});
        lab.attempt(json!([roots, "next", {"do": "challenge", "value": challenge}, "finish"]))
    };
    let (table, recording) = game(20).unwrap();
    assert_eq!(table["exchanges"][1]["claim"], table["exchanges"][1]["truth"]);
    assert_eq!(judged(&recording)["verdict"], "accept");
    let (table, _) = game(21).unwrap();
    assert_ne!(table["exchanges"][1]["claim"], table["exchanges"][1]["truth"]);

    let drawn = lab.table(json!([{"do": "roots", "roots": [10, 20, 30]}]));
    let meetings = drawn["plot"].as_array().unwrap().iter().filter(|dot| dot["meets"] == true);
    assert!(meetings.map(|dot| &dot["x"]).eq(["10", "20", "30"]));
    let greedy = lab.table(json!([{"do": "roots", "roots": [10, 20, 30, 40]}, "next"]));
    assert_eq!(greedy["outcome"]["check"], "degree");
}

#[test]
fn the_ladder_starts_where_the_formula_allows() {
    let table = Sumcheck::of(json!({"formula": "(x1 | x16)"})).table(json!(["finish"]));
    assert_eq!(
        (&table["prime"], &table["exchanges"][0]["claim"]),
        (&json!("131071"), &json!("49152"))
    );
    assert_eq!(table["ladder"].as_array().unwrap().last().unwrap()["prime"], "2305843009213693951");
    assert_eq!(table["outcome"]["verdict"], "accept");
}

#[test]
fn what_is_no_transcript_is_refused_with_its_cause() {
    for (text, cause) in [
        ("0-1 1-2", "not a transcript"),
        ("{}", "has no version"),
        (r#"{"version": 2}"#, "version 2"),
        (r#"{"version": 1, "lab": "chess"}"#, "unknown variant"),
    ] {
        assert!(Recording::read(text).unwrap_err().to_string().contains(cause), "{text}");
    }
}
