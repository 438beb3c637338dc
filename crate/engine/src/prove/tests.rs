//! The Prove room's jobs, on the shipped model.

use super::*;
use crate::testing::{file, run, watch};
use spyhop_proofs::bezout::Verdict;
use spyhop_proofs::inputs::Spread;

#[test]
fn claims_are_verified_row_by_row_and_a_bad_row_stops_nothing() {
    let table = "Claims\nA;B;GCD;U;V\n212;159;53;1;-1\n212;159;1;1;-1\n=1+1;2;1;1;1\n4;6;two;1;1\n0;6;6;0;1\n";
    let request =
        BatchRequest { file: file("claims.csv", table), claims: None, model: None, format: None };
    let (report, pieces) = watch(batch, request, u32::MAX);
    let text: String = pieces.into_iter().map(|piece| piece.text).collect();
    let expected = [
        "line,a,b,gcd,u,v,verdict,error",
        "3,212,159,53,1,-1,accept,",
        "4,212,159,1,1,-1,bad_identity,",
        r#"5,,,,,,,"a: ""=1+1"" is not a whole number written in digits""#,
        "6,4,6,,1,1,malformed,",
        "7,0,6,6,0,1,,a must be at least 1",
    ];
    assert_eq!(text.lines().collect::<Vec<_>>(), expected);
    let report = report.unwrap();
    assert_eq!((report.bad_rows, report.verdicts[&Verdict::Accept]), (2, 1));
}

#[test]
fn the_verifier_lists_its_checks_up_to_the_first_that_fails() {
    let request = VerifyRequest {
        a: 212.into(),
        b: 159.into(),
        gcd: 106.into(),
        u: 2.into(),
        v: (-2).into(),
    };
    let Examination { verdict, checks } = run(verify, request).unwrap();
    assert_eq!((verdict, checks.len()), (Verdict::NotDivisor, 4));
}

fn request(a: u64, b: u64) -> ProveRequest {
    let (a, b) = (a.into(), b.into());
    ProveRequest { a, b, model: None, temperature: None, seed: None, attempts: None, forced: None }
}

#[test]
fn the_shipped_model_proves_small_large_and_deep_pairs() {
    for (a, b, gcd) in [
        (212, 159, 53),
        (1, 1, 1),
        (10_000, 10_000, 10_000),
        (1_000_000, 6, 2),
        (832_040, 317_811, 1),
    ] {
        let proof = run(prove, request(a, b)).unwrap();
        assert_eq!(
            (proof.verdict, proof.gcd, proof.attempts, proof.seed),
            (Verdict::Accept, Some(gcd.into()), 1, None)
        );
    }
}

#[test]
fn the_shipped_model_keeps_its_score() {
    for (held_out, spread, max, least) in
        [(false, Spread::LogUniform, 10_000, 0.99), (true, Spread::Uniform, 1_000_000, 0.95)]
    {
        let request = ScoreRequest {
            spread: Some(spread),
            max: Some(max),
            held_out: Some(held_out),
            count: Some(300),
            seed: Some(7),
            model: None,
        };
        let Score { verified, correct, .. } = run(score, request).unwrap();
        assert!(
            verified.trials == 300 && verified.rate >= least && correct.rate >= verified.rate,
            "{verified:?}"
        );
    }
}

#[test]
fn outside_its_range_the_model_does_not_guess() {
    assert_eq!(
        run(prove, request(5, 1_000_001)).unwrap_err().message,
        "b is beyond this model, which was trained on numbers up to 1000000"
    );
    assert_eq!(run(prove, request(0, 5)).unwrap_err().message, "a must be at least 1");
}

#[test]
fn a_corrupted_answer_is_rejected_and_nothing_repairs_it() {
    let honest = run(prove, request(212, 159)).unwrap();
    let mut forced = honest.tokens[honest.prompt_length..].to_vec();
    *forced.last_mut().unwrap() += 1;
    let proof = run(prove, ProveRequest { forced: Some(forced), ..request(212, 159) }).unwrap();
    assert_eq!((proof.verdict, proof.gcd), (Verdict::BadIdentity, Some(53.into())));
}

#[test]
fn sampling_follows_its_seed_and_retrying_is_counted() {
    let sample = |seed, attempts| {
        run(prove, ProveRequest { temperature: Some(10.0), seed, attempts, ..request(46, 39) })
            .unwrap()
    };
    let first = sample(None, None);
    assert_eq!(sample(first.seed, None).tokens, first.tokens);
    assert_ne!(sample(Some(1), None).tokens, sample(Some(2), None).tokens);
    let retried = sample(Some(1), Some(3));
    assert!(retried.attempts == 3 && retried.verdict != Verdict::Accept);
}

#[test]
fn a_batch_gives_what_single_proofs_give() {
    let pairs = [(999_983, 7), (6, 4), (212, 159), (46, 39), (9, 6)];
    let table: String = pairs.iter().map(|(a, b)| format!("{a}\t{b}\n")).collect();
    let request_all = BatchRequest {
        file: file("pairs.tsv", table + "2000000\t3\n"),
        claims: None,
        model: None,
        format: Some(Format::Jsonl),
    };
    let text: String =
        watch(batch, request_all, u32::MAX).1.into_iter().map(|piece| piece.text).collect();
    let rows: Vec<serde_json::Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (row, (a, b)) in rows.iter().zip(pairs) {
        let single = serde_json::to_value(run(prove, request(a, b)).unwrap()).unwrap();
        assert!(
            ["a", "b", "gcd", "u", "v", "verdict"].iter().all(|key| row[key] == single[key]),
            "{row}"
        );
    }
    assert!(rows[5]["error"].as_str().unwrap().contains("beyond this model"));
}

#[test]
fn attention_is_a_distribution_over_the_last_three_rows() {
    let proof = run(prove, request(46, 39)).unwrap();
    let (written, focus) = (proof.tokens[proof.prompt_length..].to_vec(), 54);
    let seen = run(
        inside,
        InsideRequest { a: 46.into(), b: 39.into(), model: None, written, focus: Some(focus) },
    )
    .unwrap();
    assert_eq!(
        (seen.tokens.len(), seen.candidates[0].token),
        (proof.tokens.len(), proof.tokens[focus])
    );
    assert!(!seen.attention.is_empty());
    for paid in seen.attention.iter().flatten() {
        assert!((paid[30..focus].iter().sum::<f32>() - 1.0).abs() < 1e-4);
    }
}

#[test]
fn a_long_job_hears_its_cancel() {
    let (result, _) =
        watch(score, ScoreRequest { count: Some(100_000_000), ..ScoreRequest::default() }, 2);
    assert_eq!(result.unwrap_err().fault, crate::Fault::Cancelled);
}

#[test]
fn an_untrained_model_fails_all_over_the_map() {
    use spyhop_models::{rows::RowConfig, train::*};
    let optimiser = Optimiser::Muon { rate: 0.01, adam_rate: 0.01, weight_decay: 0.0 };
    let recipe = Recipe {
        seed: 1,
        steps: 1,
        batch: 4,
        shards: 1,
        optimiser,
        warm_up: 0,
        decay: Decay::Linear { share: 0.5 },
        clip: 1.0,
    };
    let config = RowConfig { layers: 1, heads: 1, width: 8, max_input: 9 };
    let trained = run(train, RowTraining { config, recipe, sitting: Default::default() }).unwrap();
    let model = Some(ModelChoice::File(file("untrained.safetensors", trained.file.0)));
    let map =
        run(map, MapRequest { model, cells: Some(2), rounds: Some(3), seed: Some(1) }).unwrap();
    assert!(map.cells.iter().all(|cell| cell.rejected == 3));
    assert!(map.cells[1].example.is_some_and(|(a, b)| a >= 3 && b <= 3));
}
