//! The reference implementation's vectors, and the learners.

use super::*;
use crate::device::{cpu, download};
use crate::file::ModelFile;
use crate::prover::{Attempt, Attempts, Prover, probabilities};
use futures_lite::future::block_on;
use serde::de::DeserializeOwned;
use serde_json::Value;
use spyhop_proofs::bezout::{Input, verify};
use spyhop_proofs::inputs::Pair;
use spyhop_proofs::random::seeded;
use std::io::Cursor;

macro_rules! fixture {
    ($name:literal) => {
        include_bytes!(concat!("../../../../tests/fixtures/gcd/", $name))
    };
}

fn golden_model() -> ModelFile {
    read_checkpoint(Cursor::new(fixture!("model.pt")), "").unwrap()
}

fn get<T: DeserializeOwned>(case: &Value, key: &str) -> T {
    T::deserialize(&case[key]).unwrap()
}

fn pair(case: &Value) -> Pair {
    (get(case, "a"), get(case, "b"))
}

#[test]
fn tokens_and_targets_are_the_references() {
    let sets: Vec<Value> = serde_json::from_slice(fixture!("tokens.json")).unwrap();
    assert_eq!(sets.len(), 8);
    for set in sets {
        let encoding = Encoding { format: get(&set, "format"), base: get(&set, "base") };
        let system = GcdSystem { encoding, max_input: 10_000 };
        assert_eq!(encoding.vocabulary(), get::<usize>(&set, "vocab_size"));
        let names = (0..encoding.format.fields()).map(|field| encoding.format.field_name(field));
        assert_eq!(names.collect::<Vec<_>>(), get::<Vec<String>>(&set, "fields"));
        for case in get::<Vec<Value>>(&set, "cases") {
            assert_eq!(
                encoding.format.honest_values(pair(&case)),
                get::<Vec<i64>>(&case, "values")
            );
            let mut row = system.honest_transcript(&pair(&case), &mut seeded(0, 0));
            assert_eq!(row, get::<Vec<u32>>(&case, "tokens"));
            let prompt_length = system.prompt(&pair(&case)).len();
            assert_eq!(prompt_length, get::<usize>(&case, "prompt_len"));

            let block: usize = get(&set, "block_size");
            let target = |end: usize| match row.get(end) {
                Some(&token) if system.is_target(prompt_length, &row[..end]) => token.into(),
                _ => -1,
            };
            assert_eq!((1..=block).map(target).collect::<Vec<i64>>(), get::<Vec<i64>>(&case, "y"));
            row.resize(block, encoding.token(format::Symbol::Pad));
            assert_eq!(row, get::<Vec<u32>>(&case, "x"));
        }
    }
}

#[test]
fn logits_and_losses_are_the_references() {
    let vectors = safetensors::SafeTensors::deserialize(fixture!("logits.safetensors")).unwrap();
    let devices = [
        cpu(),
        #[cfg(feature = "train")]
        cpu().autodiff(),
    ];
    for device in devices {
        let (_, network) = PaperConfig::load(&golden_model(), &device).unwrap();
        for case in 0..3 {
            let bytes = |name| vectors.tensor(&format!("{case}.{name}")).unwrap().data();
            let floats = |name| bytemuck::pod_collect_to_vec::<u8, f32>(bytes(name));
            let tokens: Vec<u32> = bytemuck::pod_collect_to_vec(bytes("x"));
            let logits = block_on(download(network.logits(&tokens, 1, 0))).unwrap();
            assert_eq!(logits.len(), floats("logits").len());
            assert!(
                logits
                    .iter()
                    .zip(floats("logits"))
                    .all(|(ours, theirs)| (ours - theirs).abs() < 2e-4)
            );

            let targets: Vec<i32> = bytemuck::pod_collect_to_vec(bytes("y"));
            let scored = logits.chunks(226).zip(targets).filter(|(_, target)| *target >= 0);
            let losses: Vec<f32> = scored
                .map(|(logits, target)| -probabilities(logits, 1.0)[target as usize].ln())
                .collect();
            assert!(
                (losses.iter().sum::<f32>() / losses.len() as f32 - floats("loss")[0]).abs() < 2e-4
            );
        }
    }
}

#[test]
fn greedy_completions_and_verdicts_are_the_references() {
    let golden: Value = serde_json::from_slice(fixture!("greedy.json")).unwrap();
    let cases: Vec<Value> = get(&golden, "cases");
    let prover = PaperProver::load(&golden_model(), &cpu()).unwrap();
    let (config, network) = PaperConfig::load(&golden_model(), &cpu()).unwrap();
    let Task::Gcd(system) = config.task else { unreachable!() };
    let pairs: Vec<Pair> = cases.iter().map(pair).collect();
    let (played, _) = block_on(play(&system, &network, &pairs, None, &mut seeded(0, 0))).unwrap();
    assert_eq!(played.len(), 40);
    for (case, played) in cases.iter().zip(played) {
        let prompt = prover.prompt(pair(case));
        assert_eq!(prompt, get::<Vec<u32>>(case, "prompt"));
        let mut attempts = Attempts::new(&prover, vec![Attempt::greedy(prompt.clone())]);
        while !attempts.are_finished() {
            block_on(attempts.step()).unwrap();
        }
        let row = &attempts.all()[0].tokens;
        assert_eq!(row[prompt.len()..], get::<Vec<u32>>(case, "completion"));
        assert_eq!(*row, played, "prompts of different lengths in one batch");

        let values = system.encoding.read(row).into_iter().skip(2).map(|field| field.value);
        assert_eq!(serde_json::json!(values.collect::<Vec<_>>()), case["values"]);
        let (input, claim) =
            (Input::new(pair(case).0, pair(case).1), prover.read(prompt.len(), row).claim);
        assert_eq!(verify(&input.unwrap(), claim.as_ref()), get(case, "verdict"));
        assert_eq!(
            system.is_correct(&pair(case), &system.extract(row)),
            get::<bool>(case, "correct")
        );
    }
}

#[test]
fn a_wrong_or_damaged_checkpoint_is_refused_with_its_cause() {
    let whole = fixture!("model.pt");
    let refusal = |bytes: &[u8]| read_checkpoint(Cursor::new(bytes), "").unwrap_err().to_string();
    assert!(refusal(b"a,b\n212,159\n").contains("not a PyTorch checkpoint"));
    assert!(refusal(&whole[..whole.len() / 2]).contains("truncated"));
    let mut flipped = whole.to_vec();
    flipped[whole.len() / 8] ^= 1;
    assert!(refusal(&flipped).contains("checksum"));

    let mut model = golden_model();
    model.arrays.remove("transformer.ln_f.weight");
    let error = PaperProver::load(&model, &cpu()).err().unwrap();
    assert_eq!(error.to_string(), "the tensor transformer.ln_f.weight is missing");
}

#[cfg(feature = "train")]
mod learning {
    use super::super::lesson::Lesson;
    use super::*;
    use crate::train::Shard;
    use spyhop_proofs::random::Rng;

    fn shard(examples: usize) -> Shard {
        Shard { index: 0, examples, rng: seeded(1, 0) }
    }

    fn train(plan: &Plan, start: Option<&ModelFile>) -> ModelFile {
        let (learner, mut trainer) = Learner::start(plan, start).unwrap();
        while !trainer.is_finished() {
            block_on(learner.step(&mut trainer, &cpu())).unwrap();
        }
        trainer.model().clone()
    }

    fn verifiability(model: &ModelFile) -> f64 {
        let (config, network) = PaperConfig::load(model, &cpu()).unwrap();
        let trial = Trial { inputs: 1000, held_out: false, sampled: true, seed: 9 };
        block_on(config.task.tally(&network, trial, 0)).unwrap().accepted.share()
    }

    fn tiny(is_rlvf: bool, steps: u32, batch: u32) -> Plan {
        let mut plan = Preset::Small.plan(is_rlvf);
        let encoding = Encoding { format: Format::Tl, base: 30 };
        plan.task = Task::Gcd(GcdSystem { encoding, max_input: 12 });
        plan.size = GptSize { layers: 1, heads: 4, width: 32 };
        (plan.recipe.steps, plan.recipe.batch, plan.recipe.shards) = (steps, batch, 2);
        plan
    }

    #[test]
    fn transcripts_teach_proofs_and_the_verifier_alone_improves_them() {
        let taught = train(&tiny(false, 100, 32), None);
        let reinforced = train(&tiny(true, 100, 512), Some(&taught));
        let (before, after) = (verifiability(&taught), verifiability(&reinforced));
        assert!(before > 0.1 && after > before + 0.1, "{before} then {after}");
    }

    /// The prover must repeat the verifier's question. There is no honest prover to ask.
    struct Echo;

    impl ProofSystem for Echo {
        type Input = u32;
        type Exchange = Vec<u32>;

        fn check(&self) -> crate::Result<()> {
            Ok(())
        }
        fn vocabulary(&self) -> usize {
            4
        }
        fn context(&self) -> usize {
            3
        }
        fn soundness_error(&self) -> f64 {
            0.0
        }
        fn sample_input(&self, rng: &mut Rng) -> u32 {
            self.question(rng)
        }
        fn is_held_out(&self, &input: &u32) -> bool {
            input == 3
        }
        fn prompt(&self, &input: &u32) -> Vec<u32> {
            vec![input]
        }
        fn turn(&self, row: &[u32]) -> Turn {
            [Turn::Prover, Turn::Verifier, Turn::Prover, Turn::Over][row.len() - 1]
        }
        fn question(&self, rng: &mut Rng) -> u32 {
            spyhop_proofs::random::index(rng, 4) as u32
        }
        fn honest_transcript(&self, _: &u32, _: &mut Rng) -> Vec<u32> {
            panic!("RLVF asked for an honest transcript")
        }
        fn extract(&self, row: &[u32]) -> Vec<u32> {
            row.into()
        }
        fn verify(&self, _: &u32, row: &Vec<u32>) -> bool {
            row[2] == row[3]
        }
        fn is_correct(&self, _: &u32, _: &Vec<u32>) -> bool {
            panic!("RLVF asked for the true answer")
        }
    }

    #[test]
    fn rlvf_weighs_only_the_provers_tokens_by_only_the_verdict() {
        let Plan { size, recipe, .. } = tiny(true, 1, 8);
        let build = |weights: &mut dyn crate::weights::Weights| Gpt::new(size, 4, 3, weights);
        let trainer = crate::train::Trainer::new(ModelFile::new(KIND, &()), recipe, build).unwrap();
        let network = build(&mut trainer.model().on(&cpu())).unwrap();
        for weighing in [(1, false), (4, false), (4, true)] {
            let lesson =
                block_on(Lesson::from_verifier(&Echo, &network, weighing, shard(400))).unwrap();
            assert!(lesson.rows.len() > 10);
            for (row, weights) in &lesson.rows {
                assert!(row[0] != 3 && weights[1] == 0.0 && weights[0] == weights[2]);
                assert_eq!(weights[2] > 0.0, row[2] == row[3]);
            }
            let total: f32 = lesson.rows.values().map(|weights| weights[2]).sum();
            assert_eq!(
                total.abs() < 1e-5,
                weighing == (4, false),
                "only a baseline centres the rewards"
            );
        }
    }

    #[test]
    fn a_lessons_loss_is_the_mean_over_its_targets() {
        let (config, network) = PaperConfig::load(&golden_model(), &cpu()).unwrap();
        let Task::Gcd(system) = config.task else { unreachable!() };
        let lesson = Lesson::from_teacher(&system, shard(20));
        let mut expected = 0.0;
        for (row, weights) in &lesson.rows {
            let logits = block_on(download(network.logits(&row[..weights.len()], 1, 0))).unwrap();
            for ((logits, &target), weight) in logits.chunks(226).zip(&row[1..]).zip(weights) {
                expected -= weight * probabilities(logits, 1.0)[target as usize].max(1e-30).ln();
            }
        }
        assert!((lesson.rows.values().flatten().sum::<f32>() - 1.0).abs() < 1e-4);
        for granule in [1, 64] {
            let loss = block_on(download(lesson.loss(&network, granule))).unwrap()[0];
            assert!((loss - expected).abs() < 1e-4, "{loss} against {expected}");
        }
    }

    #[test]
    fn the_papers_preset_has_the_papers_size() {
        let mut plan = Preset::Paper.plan(false);
        let encoding = Encoding { format: Format::Atl(7), base: 210 };
        plan.task = Task::Gcd(GcdSystem { encoding, max_input: 10_000 });
        let (_, trainer) = Learner::start(&plan, None).unwrap();
        let weights: usize = trainer.model().arrays.values().map(|a| a.values.len()).sum();
        assert_eq!((weights as f64 / 1e4).round(), 638.0);
    }
}
