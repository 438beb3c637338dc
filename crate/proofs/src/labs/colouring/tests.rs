use proptest::prelude::*;
use serde_json::{Value, json};

use super::Strategy;
use super::bid::{Bidder, Comparison};
use super::exact::*;
use super::*;
use crate::labs::agrees;
use crate::labs::wire::{damage, serialise};
use crate::random::{Rng, seeded};

/// Plays up to `rounds` rounds. The verifier then knows how many the prover survived.
fn play(
    prover: &Prover,
    verifier: &mut Verifier,
    picker: Picker,
    rounds: u32,
    rng: &mut Rng,
    mut record: impl FnMut(&Message),
) -> Result<(), Rejection<Check>> {
    let mut challenger = Challenger::new(picker, rng);
    (0..rounds).try_for_each(|_| {
        let envelopes = prover.seal(verifier.round(), rng);
        play_round(&envelopes, &mut challenger, verifier, &mut record)
    })
}

fn best(graph: &Graph, strategy: Strategy, rules: Rules) -> Prover {
    Prover::new(graph, best_colouring(graph), strategy, rules).unwrap()
}

/// Of `trials` games, how many are won. Every other must fail `check`.
fn wins(name: &str, strategy: Strategy, rules: Rules, rounds: u32, check: Check) -> u64 {
    let (graph, rng) = (read_graph(name).unwrap(), &mut seeded(1, rounds.into()));
    let prover = best(&graph, strategy, rules);
    let games = (0..4_000).filter(|_| {
        let verifier = &mut Verifier::new(&graph, rules);
        let game = play(&prover, verifier, Picker::Honest, rounds, rng, |_| ());
        game.map_err(|no| assert_eq!(no.check, check)).is_ok()
    });
    games.count() as u64
}

fn assert_uniform_pairs(opened: &[Opened]) {
    for pair in [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]] {
        let seen = opened.iter().filter(|opened| opened.colours == pair).count();
        assert!(agrees(seen as u64, opened.len() as u64, 1.0 / 6.0), "{pair:?}");
    }
}

#[test]
fn the_reference_commitments() {
    let zero = Opening { colour: 0, nonce: Bytes32::default() }.commitment(0, 0);
    assert_eq!(
        zero.to_string(),
        "a5eec9162a4b0c8965a94a6e961b21166015ac19512dcffd96abc1bb1ec751a1"
    );
    let nonce = Bytes32(std::array::from_fn(|i| i as u8));
    let other = Opening { colour: 2, nonce }.commitment(1, 7);
    assert_eq!(
        other.to_string(),
        "f28c286076337b2caf580628093d5844141b54b3796b64ef29adb41794926194"
    );
}

#[test]
fn the_reference_table_exactly_and_by_trial() {
    let rules = Rules::default();
    for (name, edges, bad, chances, rounds) in [
        ("petersen", 15, 0, [1.0, 1.0], 402),
        ("k4", 6, 1, [0.16151, 0.02608], 153),
        ("k5", 10, 2, [0.10737, 0.01153], 264),
        ("Grötzsch", 20, 1, [0.59874, 0.35849], 541),
    ] {
        let graph = read_graph(name).unwrap();
        assert_eq!(graph.edges().len(), edges);
        assert_eq!(best(&graph, Strategy::Bluff, rules).bad_edges(&graph).len(), bad);
        assert_eq!(proper_colourings(&graph), if bad == 0 { 120 } else { 0 });
        assert_eq!(rounds_for_40_bits(edges), rounds);
        for (k, chance) in [10, 20].into_iter().zip(chances) {
            assert!((survival(bad, edges, k) - chance).abs() < 5e-6);
            assert!(agrees(wins(name, Strategy::Bluff, rules, k, Check::Differ), 4_000, chance));
        }
    }
    assert_eq!((rounds_for_40_bits(1), rounds_for_40_bits(2)), (1, 40));
}

#[test]
fn the_other_cheaters_fail_their_own_checks() {
    let rules = Rules::default();
    assert!(agrees(wins("k4", Strategy::Switch, rules, 10, Check::Hash), 4_000, 0.16151));
    assert!(agrees(wins("k4", Strategy::ExtraColours, rules, 2, Check::Range), 4_000, 0.25));
}

#[test]
fn without_the_range_check_any_graph_passes() {
    let rules = Rules { range: false, ..Rules::default() };
    for name in ["k4", "k5"] {
        assert_eq!(wins(name, Strategy::ExtraColours, rules, 10, Check::Range), 4_000);
    }
}

#[test]
fn without_nonces_three_hashes_open_any_envelope() {
    let graph = read_graph("petersen").unwrap();
    for nonces in [false, true] {
        let prover = best(&graph, Strategy::Bluff, Rules { nonces, ..Rules::default() });
        let envelopes = prover.seal(5, &mut seeded(2, 0));
        for ((&hash, opening), v) in
            envelopes.commitments().iter().zip(envelopes.openings()).zip(0..)
        {
            assert_eq!(crack(5, v, hash), (!nonces).then_some(opening.colour));
        }
    }
}

#[test]
fn without_renaming_the_colouring_leaks_in_the_predicted_time() {
    let (graph, rng) = (read_graph("petersen").unwrap(), &mut seeded(3, 0));
    assert!((rounds_to_leak(&graph) - 13.923).abs() < 5e-4);
    let rules = Rules { renaming: false, ..Rules::default() };
    let prover = best(&graph, Strategy::Bluff, rules);
    let times: Vec<f64> = (0..4_000)
        .map(|_| {
            let (mut verifier, mut known) = (Verifier::new(&graph, rules), [u8::MAX; 10]);
            while known != prover.colours() {
                play(&prover, &mut verifier, Picker::Honest, 1, rng, |_| ()).unwrap();
                let Opened { edge, colours } = *verifier.opened().last().unwrap();
                (known[edge[0] as usize], known[edge[1] as usize]) = colours.into();
            }
            f64::from(verifier.round())
        })
        .collect();
    assert_mean(&times, 13.923);
}

fn assert_mean(samples: &[f64], predicted: f64) {
    use statrs::statistics::Statistics;
    let standard_error = samples.std_dev() / (samples.len() as f64).sqrt();
    assert!((samples.mean() - predicted).abs() < 4.0 * standard_error, "{}", samples.mean());
}

#[test]
fn real_and_forged_transcripts_show_the_same() {
    let (rules, rng) = (Rules::default(), &mut seeded(4, 0));
    let (colourable, not) = (read_graph("petersen").unwrap(), read_graph("k5").unwrap());
    for picker in [Picker::Honest, Picker::Hashing] {
        let mut verifier = Verifier::new(&colourable, rules);
        let prover = best(&colourable, Strategy::Bluff, rules);
        play(&prover, &mut verifier, picker, 6_000, rng, |_| ()).unwrap();
        assert_uniform_pairs(verifier.opened());

        for (simulator, mean) in [(Simulator::Guess, 10.0), (Simulator::Scatter, 1.5)] {
            let (mut verifier, mut challenger) =
                (Verifier::new(&not, rules), Challenger::new(picker, rng));
            let forge = |round| {
                let forgery = simulator.forge(&not, &challenger, round, rules, 1_000, rng).unwrap();
                play_round(&forgery.envelopes, &mut challenger, &mut verifier, |_| ()).unwrap();
                f64::from(forgery.tries)
            };
            assert_mean(&(0..3_000).map(forge).collect::<Vec<_>>(), mean);
            assert_eq!(simulator.expected_tries(&not), mean);
            assert_uniform_pairs(verifier.opened());
            let first = verifier.opened().iter().filter(|opened| opened.edge == [0, 1]).count();
            assert!(agrees(first as u64, 3_000, 0.1));
        }
    }
}

#[test]
fn the_simulator_stops_at_its_cap() {
    let (graph, rng) = (read_graph("grotzsch").unwrap(), &mut seeded(5, 0));
    let challenger = Challenger::new(Picker::Hashing, rng);
    let forge = |_: &u32| {
        Simulator::Guess.forge(&graph, &challenger, 0, Rules::default(), 3, rng).is_none()
    };
    assert!(agrees((0..2_000).filter(forge).count() as u64, 2_000, 0.95f64.powi(3)));
}

/// Whether `colours` can be extended to a proper colouring, by plain backtracking.
fn extends(graph: &Graph, colours: &mut Vec<u8>) -> bool {
    let colour = |v: u32| colours.get(v as usize);
    if graph.edges().iter().any(|&[u, v]| colour(v).is_some() && colour(u) == colour(v)) {
        return false;
    }
    colours.len() == graph.vertices() as usize
        || (0..3).any(|colour| {
            colours.push(colour);
            let extended = extends(graph, colours);
            colours.pop();
            extended
        })
}

#[test]
fn the_comparison_is_colourable_exactly_by_a_winning_bid() {
    for bits in 1..=8 {
        for price in 0..(1 << bits) - 1 {
            let comparison = Comparison::new(bits, price).unwrap();
            for bid in 0..1 << bits {
                let (graph, prover) = (comparison.graph(), comparison.prover(bid).unwrap());
                assert_eq!(prover.bad_edges(graph).is_empty(), bid > price);
                if bits <= 5 {
                    let mut sealed = prover.colours()[..3 + bits as usize].to_vec();
                    assert_eq!(extends(graph, &mut sealed), bid > price, "{bid} > {price}");
                }
            }
        }
    }
}

#[test]
fn a_bid_is_bound_to_its_seal() {
    let (comparison, rng) = (Comparison::new(4, 9).unwrap(), &mut seeded(6, 0));
    let graph = comparison.graph();
    let verifier = || Verifier::new(graph, Rules::default());
    let [high, low] = [12, 8].map(|bid| Bidder::new(&comparison, bid, 50, rng).unwrap());
    assert_eq!(high.prove(&high.seal(), &mut verifier(), rng), Ok(()));
    assert_eq!(high.seal().open(&high.reveal()), Ok(12));
    assert_eq!(high.prove(&low.seal(), &mut verifier(), rng).unwrap_err().check, Check::Seal);
    assert_eq!(high.seal().open(&low.reveal()).unwrap_err().check, Check::Hash);
    assert_eq!(high.seal().open(&high.reveal()[1..]).unwrap_err().check, Check::Length);

    let passed = (0..2_000).filter(|_| {
        let low = Bidder::new(&comparison, 8, 10, rng).unwrap();
        low.prove(&low.seal(), &mut verifier(), rng).is_ok()
    });
    assert!(agrees(passed.count() as u64, 2_000, survival(1, graph.edges().len(), 10)));
}

#[test]
fn a_seal_does_not_depend_on_the_price() {
    let [one, other] = [3, 10].map(|price| {
        let comparison = Comparison::new(4, price).unwrap();
        Bidder::new(&comparison, 12, 5, &mut seeded(7, 0)).unwrap().seal().digest()
    });
    assert_eq!(one, other);
}

fn transcript(graph: &Graph) -> Vec<Value> {
    let (rules, mut transcript) = (Rules::default(), Vec::new());
    let (prover, verifier) =
        (best(graph, Strategy::Bluff, rules), &mut Verifier::new(graph, rules));
    play(&prover, verifier, Picker::Honest, 2, &mut seeded(8, 0), |m| {
        transcript.push(serialise(m))
    })
    .unwrap();
    transcript
}

#[test]
fn each_malformed_message_names_its_check() {
    let graph = read_graph("petersen").unwrap();
    let sound = transcript(&graph);
    for (kept, message, check) in [
        (0, json!({"kind": "commit", "commitments": []}), Check::Length),
        (0, json!({"kind": "commit", "commitments": ["00"]}), Check::Format),
        (0, sound[1].clone(), Check::Order),
        (1, json!({"kind": "challenge", "edge": [0, 2]}), Check::Edge),
        (1, json!({"kind": "challenge", "edge": [0, 99]}), Check::Edge),
        (1, sound[2].clone(), Check::Order),
        (2, sound[5].clone(), Check::Hash),
    ] {
        let damaged = [&sound[..kept], &[message]].concat();
        let verdict = Verifier::new(&graph, Rules::default()).replay(&damaged);
        assert_eq!(verdict.unwrap_err().check, check);
    }
}

proptest! {
    #![proptest_config(damage::config())]

    #[test]
    fn a_damaged_transcript_is_rejected(edit in damage::edits()) {
        let graph = read_graph("petersen").unwrap();
        let sound = transcript(&graph);
        let (damaged, place) = damage::apply(&sound, edit);
        let mut verifier = Verifier::new(&graph, Rules::default());
        if verifier.replay(&damaged).and_then(|()| verifier.finish()).is_ok() {
            // Only an envelope that stays shut may have changed unseen.
            prop_assert!(damaged == sound || place.contains("/commitments/"), "{}", place);
        }
    }

    #[test]
    fn the_search_agrees_with_enumeration(chosen in 1..1u32 << 15) {
        let mut graph = Graph::empty(vec![String::new(); 6]);
        let pairs = (0..6).flat_map(|v| (0..v).map(move |u| (u, v)));
        pairs.zip(0..).filter(|(_, i)| chosen >> i & 1 == 1).for_each(|((u, v), _)| graph.join(u, v));
        let bad = |code: u32| graph.edges().iter().filter(|e| code / 3u32.pow(e[0]) % 3 == code / 3u32.pow(e[1]) % 3).count();
        let least = best(&graph, Strategy::Bluff, Rules::default()).bad_edges(&graph).len();
        prop_assert_eq!(Some(least), (0..729).map(bad).min());
        prop_assert_eq!(proper_colourings(&graph) as usize, (0..729).filter(|&code| bad(code) == 0).count());
    }
}
