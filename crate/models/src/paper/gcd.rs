//! The paper's proof system: one message, no questions, and the Bézout verifier.

use super::format::{Encoding, Format, MAX_BASE};
use super::gpt::Gpt;
use super::system::{ProofSystem, Turn};
use super::{PaperConfig, Task};
use crate::file::ModelFile;
use crate::prover::{Decoder, Line, LineContent, Prover, TokenMeaning, Transcript};
use crate::{ModelError, Result};
use burn::tensor::Device;
use serde::{Deserialize, Serialize};
use spyhop_proofs::bezout::{Claim, Input, Integer, Verdict, verify};
use spyhop_proofs::inputs::{Inputs, Pair, Spread, is_held_out, true_gcd};
use spyhop_proofs::random::Rng;
use ts_rs::TS;

/// Greatest common divisors of log-uniform pairs, in one of the paper's formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct GcdSystem {
    /// How transcripts are written.
    pub encoding: Encoding,
    /// The largest input.
    pub max_input: u64,
}

impl GcdSystem {
    /// The ranges that can be set. The smallest has pairs both to train on and to hold out.
    pub const MAX_INPUTS: std::ops::RangeInclusive<u64> = 10..=1_000_000_000;

    /// The paper's TL format in base 210, on this range.
    pub fn up_to(max_input: u64) -> Self {
        Self { encoding: Encoding { format: Format::Tl, base: 210 }, max_input }
    }

    /// The distribution of its inputs.
    pub fn inputs(&self) -> Inputs {
        Inputs { spread: Spread::LogUniform, max: self.max_input }
    }
}

impl ProofSystem for GcdSystem {
    type Input = Pair;
    type Exchange = (Option<Integer>, Option<Claim>);

    fn check(&self) -> Result<()> {
        let fault = if !(2..=MAX_BASE).contains(&self.encoding.base) {
            format!("the base must be from 2 to {MAX_BASE}")
        } else if !Self::MAX_INPUTS.contains(&self.max_input) {
            format!(
                "the largest input must be from {} to {}",
                Self::MAX_INPUTS.start(),
                Self::MAX_INPUTS.end()
            )
        } else {
            return Ok(());
        };
        Err(ModelError::Setting(fault))
    }

    fn vocabulary(&self) -> usize {
        self.encoding.vocabulary()
    }

    fn context(&self) -> usize {
        self.encoding.format.fields() * self.encoding.field_length(self.max_input) - 1
    }

    fn soundness_error(&self) -> f64 {
        0.0
    }

    fn sample_input(&self, rng: &mut Rng) -> Pair {
        self.inputs().pair(rng)
    }

    fn is_held_out(&self, &pair: &Pair) -> bool {
        is_held_out(pair)
    }

    fn prompt(&self, &pair: &Pair) -> Vec<u32> {
        self.encoding.prompt(pair)
    }

    fn turn(&self, row: &[u32]) -> Turn {
        if self.encoding.is_finished(row, usize::MAX) { Turn::Over } else { Turn::Prover }
    }

    fn question(&self, _: &mut Rng) -> u32 {
        unreachable!("the Bézout verifier never takes a turn")
    }

    fn honest_transcript(&self, &pair: &Pair, _: &mut Rng) -> Vec<u32> {
        self.encoding.write(&self.encoding.format.honest_values(pair))
    }

    /// The authors' code also trains on b's delimiter, the prompt's last token.
    fn is_target(&self, prompt_length: usize, before: &[u32]) -> bool {
        before.len() + 1 >= prompt_length
    }

    fn extract(&self, row: &[u32]) -> Self::Exchange {
        self.encoding.extract(&self.encoding.read(row))
    }

    fn verify(&self, &(a, b): &Pair, (_, claim): &Self::Exchange) -> bool {
        Input::new(a, b).is_ok_and(|input| verify(&input, claim.as_ref()) == Verdict::Accept)
    }

    fn is_correct(&self, &pair: &Pair, (answer, _): &Self::Exchange) -> bool {
        answer.as_ref().and_then(Integer::to_u64) == Some(true_gcd(pair))
    }
}

/// A nanoGPT that writes one of the paper's formats.
pub struct PaperProver {
    system: GcdSystem,
    network: Gpt,
}

impl PaperProver {
    /// Loads a model file onto a device.
    pub fn load(file: &ModelFile, device: &Device) -> Result<Self> {
        let (PaperConfig { task, context, .. }, network) = PaperConfig::load(file, device)?;
        let Task::Gcd(system) = task else {
            return Err(ModelError::File("this model proves sums of polynomials, not GCDs".into()));
        };
        if context < 2 * system.encoding.field_length(system.max_input) {
            return Err(ModelError::File(format!(
                "a context of {context} tokens cannot hold the inputs"
            )));
        }
        Ok(Self { system, network })
    }
}

impl Prover for PaperProver {
    fn max_input(&self) -> u64 {
        self.system.max_input
    }

    fn vocabulary(&self) -> usize {
        self.system.vocabulary()
    }

    fn prompt(&self, pair: Pair) -> Vec<u32> {
        self.system.encoding.prompt(pair)
    }

    fn decoder(&self, _: usize) -> Box<dyn Decoder + '_> {
        Box::new(self.network.decoder())
    }

    fn is_finished(&self, _: usize, tokens: &[u32]) -> bool {
        self.system.encoding.is_finished(tokens, self.network.context())
    }

    fn read(&self, _: usize, tokens: &[u32]) -> Transcript {
        let encoding = self.system.encoding;
        let fields = encoding.read(tokens);
        let (gcd, claim) = encoding.extract(&fields);
        let lines = fields.into_iter().enumerate().map(|(index, field)| Line {
            end: field.end,
            content: LineContent::Field {
                name: encoding.format.field_name(index),
                value: field.value,
            },
        });
        Transcript { lines: lines.collect(), gcd, claim }
    }

    fn describe(&self, _: usize, _: usize, token: u32) -> TokenMeaning {
        self.system.encoding.describe(token)
    }
}
