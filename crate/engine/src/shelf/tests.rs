use super::*;
use crate::prove::{ModelChoice, ProveRequest, prove};
use crate::testing::{file, run};
use spyhop_models::paper::{Score, Trial};
use spyhop_proofs::bezout::Verdict;

const CHECKPOINT: &[u8] = include_bytes!("../../../../tests/fixtures/gcd/model.pt");

fn model(name: &str, contents: impl Into<Vec<u8>>) -> ModelChoice {
    ModelChoice::File(file(name, contents))
}

fn score(model: ModelChoice, trial: Trial) -> Score {
    run(measure, MeasureRequest { subject: Subject::Model(model), max: None, trial }).unwrap()
}

#[test]
fn an_authors_checkpoint_is_known_by_its_contents() {
    let attempt = |model| {
        let request = serde_json::from_str(r#"{ "a": 2, "b": 4 }"#).unwrap();
        run(prove, ProveRequest { model: Some(model), ..request })
    };
    assert_eq!(attempt(model("download", CHECKPOINT)).unwrap().verdict, Verdict::Accept);
    let refusal = |model| attempt(model).unwrap_err().message;
    assert!(refusal(model("x.pt", "<html>")).starts_with("x.pt: this file is not a PyTorch"));
    assert!(refusal(model("x.pt", &CHECKPOINT[..9000])).contains("truncated"));
    let wham = include_bytes!("../../../../tests/fixtures/wham/c2f_lora.pth");
    assert!(refusal(model("c2f.pth", wham)).contains("not a self-proving model's checkpoint"));
    assert!(refusal(ModelChoice::Name("atl9".into())).contains("the names are baseline, tl"));
}

/// The reference's notes give 89% correct and 19% verified when greedy, and 20% when sampled.
#[test]
fn the_golden_model_scores_as_it_does_for_the_reference() {
    let trial = Trial { inputs: 500, held_out: false, sampled: false, seed: 1 };
    let greedy = score(model("m.pt", CHECKPOINT), trial);
    assert!((greedy.correctness.rate - 0.89).abs() < 0.06, "{greedy:?}");
    let sampled = score(model("m.pt", CHECKPOINT), Trial { sampled: true, ..trial });
    for score in [greedy, sampled] {
        assert!(
            score.verifiability.trials == 500 && (score.verifiability.rate - 0.2).abs() < 0.07,
            "{score:?}"
        );
    }
    assert_ne!(greedy, sampled);
}

#[cfg(feature = "train")]
mod training {
    use super::*;
    use crate::train::Sitting;
    use spyhop_models::file::ModelFile;

    fn tiny() -> PaperSettings {
        let size = "1x2x16".parse().ok();
        PaperSettings {
            size,
            base: Some(10),
            max: Some(20),
            steps: Some(6),
            batch: Some(16),
            ..PaperSettings::default()
        }
    }

    fn request(settings: PaperSettings, from: Option<ModelChoice>) -> PaperTraining {
        PaperTraining { settings, from, probes: Some(0), ..PaperTraining::default() }
    }

    fn trained(name: &str, request: PaperTraining) -> ModelChoice {
        model(name, run(train, request).unwrap().file.0)
    }

    fn phases(model: ModelChoice) -> Vec<Phase> {
        run(card, CardRequest { model }).unwrap().phases
    }

    #[test]
    fn a_run_in_sittings_is_the_same_run_and_its_card_holds_every_phase() {
        let taught = trained("tl.safetensors", request(tiny(), None));
        let settings = PaperSettings { rlvf: Some(true), ..tiny() };
        let rlvf = PaperTraining { probes: Some(1), ..request(settings, Some(taught.clone())) };
        let whole = run(train, rlvf.clone()).unwrap().file.0;

        let first = Sitting { seconds: Some(0.1), resume: None };
        let paused = run(train, PaperTraining { sitting: first, ..rlvf.clone() }).unwrap();
        assert!(!paused.finished && paused.step > 0);
        let sitting = Sitting { seconds: None, resume: Some(file("c", paused.file.0)) };
        let other = PaperSettings { attempts: Some(2), ..rlvf.settings.clone() };
        let other = PaperTraining { sitting: sitting.clone(), ..request(other, Some(taught)) };
        assert!(run(train, other).unwrap_err().message.contains("other settings"));
        let resumed = run(train, PaperTraining { sitting, ..rlvf }).unwrap().file.0;
        let arrays = |bytes| ModelFile::from_bytes(bytes).unwrap().arrays;
        assert_eq!(arrays(&resumed), arrays(&whole));

        let [first, second] = &phases(model("r", resumed))[..] else { panic!("two phases") };
        assert_eq!((first.method.as_str(), second.method.as_str()), ("TL", "RLVF"));
        assert_eq!(second.curve.iter().map(|point| point.step).collect::<Vec<_>>(), [0, 6]);
        assert!(second.command.contains("--size 1x2x16 --from tl.safetensors --rlvf --attempts"));
    }

    #[test]
    fn a_control_spends_the_compute_that_it_is_matched_to() {
        let target = trained("t", request(PaperSettings { batch: Some(48), ..tiny() }, None));
        let control =
            PaperTraining { match_compute: Some(target.clone()), ..request(tiny(), None) };
        let (target, control) = (phases(target).remove(0), phases(trained("c", control)).remove(0));
        assert!(
            control.steps > 12
                && (0.85..1.2).contains(&(control.passes as f64 / target.passes as f64))
        );
    }

    #[test]
    fn settings_that_cannot_work_are_refused_by_name() {
        let baseline = PaperSettings { format: "Baseline".parse().ok(), ..tiny() };
        let start = trained("b", request(baseline.clone(), None));
        let cases = [
            (PaperSettings { base: Some(1), ..tiny() }, None, "the base must be"),
            (PaperSettings { max: Some(3), ..tiny() }, None, "the largest input must be"),
            (PaperSettings { size: "1x0x16".parse().ok(), ..tiny() }, None, "do not divide"),
            (PaperSettings { attempts: Some(4), ..tiny() }, None, "only RLVF"),
            (PaperSettings { rlvf: Some(true), ..tiny() }, None, "a model to start from"),
            (PaperSettings { rlvf: Some(true), ..baseline }, Some(start.clone()), "no proof"),
            (PaperSettings { base: Some(12), ..tiny() }, Some(start), "keeps its task"),
        ];
        for (settings, from, cause) in cases {
            let message = run(train, request(settings, from)).unwrap_err().message;
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn an_ablation_trains_one_model_for_each_value() {
        let ablation = |varied| run(ablate, Ablation { settings: tiny(), varied, pairs: 100 });
        let rows = ablation(Varied::Annotation(vec![0, 2])).unwrap();
        assert_eq!(
            rows.iter().map(|row| row.system.encoding.format.to_string()).collect::<Vec<_>>(),
            ["TL", "ATL2"]
        );
        assert!(rows[0].depth_bound.rate == 0.0 && rows[1].depth_bound.rate > 0.2);
        let rows = ablation(Varied::Bases(vec![7, 30])).unwrap();
        assert_eq!(rows.iter().map(|row| row.prime_factors).collect::<Vec<_>>(), [1, 3]);
        assert!(ablation(Varied::Bases(vec![7, 1])).is_err());
    }
}

mod shipped {
    use super::*;
    use spyhop_proofs::euclid::Yardstick;

    const FRESH: Trial = Trial { inputs: 2000, held_out: false, sampled: true, seed: 77 };

    fn named(name: &str) -> ModelChoice {
        ModelChoice::Name(name.into())
    }

    fn card_of(name: &str) -> Card {
        run(card, CardRequest { model: named(name) }).unwrap()
    }

    #[test]
    fn the_record_is_of_the_shipped_weights() {
        let recorded = run(shelf, ShelfRequest::default()).unwrap().rows;
        let list = async |(), run: crate::Run<()>| catalogue::unscored_rows(&run).await;
        let unscored = recorded.iter().map(|row| Row { scores: Vec::new(), ..row.clone() });
        assert!(
            unscored.eq(run(list, ()).unwrap()),
            "run: spyhop shelf --update crate/models/weights/shelf.json"
        );
        for row in recorded {
            let (trial, recorded) = row.scores[0];
            let request = row.request(Trial { inputs: 100, seed: 5, ..trial });
            let again = run(measure, request).unwrap().verifiability;
            assert!((again.rate - recorded.verifiability.rate).abs() < 0.2, "{}", row.title);
        }
    }

    #[test]
    fn rlvf_gains_ten_points_and_passes_the_trivial_provers() {
        let [before, after] = ["tl", "tl-rlvf"].map(|name| score(named(name), FRESH).verifiability);
        assert!(after.rate > before.rate + 0.1, "{before:?} then {after:?}");
        for yardstick in Yardstick::TRIVIAL {
            let request = MeasureRequest {
                subject: Subject::Yardstick(yardstick),
                max: Some(100),
                trial: FRESH,
            };
            assert!(after.rate > run(measure, request).unwrap().verifiability.rate, "{yardstick}");
        }
        let [rlvf, control] = ["tl-rlvf", "tl-longer"].map(|name| card_of(name).phases);
        assert_eq!((&rlvf[0], rlvf[1].method.as_str()), (&control[0], "RLVF"));
        assert!((control[1].passes as f64 / rlvf[1].passes as f64 - 1.0).abs() < 0.1);
    }

    #[test]
    fn sumcheck_is_mastered_on_unseen_polynomials_from_a_start_at_chance() {
        let unseen = Trial { inputs: 500, held_out: true, sampled: false, ..FRESH };
        assert!(score(named("sumcheck"), unseen).verifiability.rate >= 0.9);
        let Card { phases, soundness_error, .. } = card_of("sumcheck");
        assert!(phases[0].curve[0].step == 0 && phases[0].curve[0].sampled.verifiability < 0.01);
        for point in &phases[0].curve {
            assert!(point.sampled.correctness >= point.sampled.verifiability - soundness_error);
        }
    }

    #[test]
    fn baseline_answers_and_proves_nothing() {
        let score = score(named("baseline"), Trial { inputs: 200, ..FRESH });
        assert!(score.correctness.rate > 0.7 && score.verifiability.successes == 0);
    }
}
