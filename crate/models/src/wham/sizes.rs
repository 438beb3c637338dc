//! The sizes of the three networks, as their files state them.

use serde::{Deserialize, Serialize};
use spyhop_audio::preprocess::RATE;
use ts_rs::TS;

use crate::checkpoint::Value;
use crate::masked::Shape;
use crate::{ModelError, Result};

/// One of the three networks, each of which has a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// `codec.pth`
    Codec,
    /// `coarse.pth`
    Coarse,
    /// `c2f.pth`
    Fine,
}

impl Stage {
    /// The name of its published file, without `.pth`.
    pub fn name(self) -> &'static str {
        ["codec", "coarse", "c2f"][self as usize]
    }

    /// The stage that a checkpoint with these settings is of.
    pub(super) fn of(kwargs: Value) -> Option<Self> {
        let conditioning = kwargs.get("n_conditioning_codebooks").and_then(Value::as_usize);
        match (kwargs.get("encoder_dim"), kwargs.get("n_heads"), conditioning) {
            (Some(_), ..) => Some(Self::Codec),
            (_, Some(_), Some(1..)) => Some(Self::Fine),
            (_, Some(_), _) => Some(Self::Coarse),
            _ => None,
        }
    }
}

/// How the transformers' matrices are held. The codec is always f32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "WhamPrecision")]
pub enum Precision {
    /// As published.
    #[default]
    F32,
    /// Eight bits a weight and one scale an output, rounded after LoRA is added.
    Compact,
}

/// The sizes of a codec, under the names of its file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodecShape {
    /// The encoder's first channels, which each of its stages doubles.
    pub encoder_dim: usize,
    /// The stride of each encoder stage.
    pub encoder_rates: Vec<usize>,
    /// The decoder's first channels, which each of its stages halves.
    pub decoder_dim: usize,
    /// The stride of each decoder stage.
    pub decoder_rates: Vec<usize>,
    /// The rows of a grid.
    pub n_codebooks: usize,
    /// The tokens of a row.
    pub codebook_size: usize,
    /// The length of a token's vector.
    pub codebook_dim: usize,
}

impl CodecShape {
    /// The samples of one frame.
    pub fn hop(&self) -> usize {
        self.decoder_rates.iter().product()
    }

    /// The channels between encoder and decoder, Z.
    pub fn latent_channels(&self) -> usize {
        self.encoder_dim << self.encoder_rates.len()
    }

    /// The frames that cover `seconds`.
    pub fn frames(&self, seconds: f64) -> usize {
        (seconds * f64::from(RATE) / self.hop() as f64).ceil() as usize
    }

    pub(super) fn read(kwargs: Value) -> Result<Self> {
        let rate = whole(kwargs, "sample_rate")?;
        if rate != RATE as usize {
            return Err(ModelError::File(format!(
                "its sample_rate is {rate}, and WhAM's is {RATE}"
            )));
        }
        let list = |name| kwargs.get(name).and_then(Value::as_usizes).ok_or_else(|| unusable(name));
        // The transformers give every codebook one length, so a list of lengths must be level.
        let codebook_dim = match list("codebook_dim").as_deref() {
            Ok([first, rest @ ..]) if rest.iter().all(|other| other == first) => *first,
            _ => whole(kwargs, "codebook_dim")?,
        };
        let shape = Self {
            encoder_dim: whole(kwargs, "encoder_dim")?,
            encoder_rates: list("encoder_rates")?,
            decoder_dim: whole(kwargs, "decoder_dim")?,
            decoder_rates: list("decoder_rates")?,
            n_codebooks: whole(kwargs, "n_codebooks")?,
            codebook_size: whole(kwargs, "codebook_size")?,
            codebook_dim,
        };
        shape.check().map(|()| shape)
    }

    fn check(&self) -> Result<()> {
        let hop = |rates: &[usize]| {
            let are_even = rates.iter().all(|rate| (2..=64).contains(rate) && rate % 2 == 0);
            (are_even && rates.len() <= 10)
                .then(|| rates.iter().map(|&rate| rate as u64).product::<u64>())
        };
        let (down, up) = (hop(&self.encoder_rates), hop(&self.decoder_rates));
        let fault = if down != up || !up.is_some_and(|hop| (256..=4096).contains(&hop)) {
            "encoder_rates and decoder_rates must be even, with one product from 256 to 4096"
        } else if !(1..=4096 >> self.encoder_rates.len()).contains(&self.encoder_dim) {
            "encoder_dim must give the encoder from 1 to 4096 channels"
        } else if !(1 << self.decoder_rates.len()..=4096).contains(&self.decoder_dim) {
            "decoder_dim must give the decoder from 1 to 4096 channels"
        } else {
            return Ok(());
        };
        Err(ModelError::File(format!("its {fault}")))
    }
}

/// A transformer's sizes, from its file's settings.
pub(super) fn read_network(kwargs: Value) -> Result<Shape> {
    let is_supported = |name, test: fn(Value) -> bool| kwargs.get(name).is_none_or(test);
    let options = [
        (
            "flash_attn other than false",
            is_supported("flash_attn", |on| on.as_bool() == Some(false)),
        ),
        ("r_cond_dim other than 0", is_supported("r_cond_dim", |dim| dim.as_usize() == Some(0))),
        (
            "noise_mode other than mask",
            is_supported("noise_mode", |mode| mode.as_str() == Some("mask")),
        ),
    ];
    if let Some((option, _)) = options.iter().find(|(_, is_supported)| !is_supported) {
        return Err(ModelError::File(format!("it has a {option}, which WhAM does not use")));
    }
    let shape = Shape {
        rows: whole(kwargs, "n_codebooks")?,
        conditioning: whole(kwargs, "n_conditioning_codebooks").unwrap_or(0),
        vocabulary: whole(kwargs, "vocab_size")?,
        latent_dim: whole(kwargs, "latent_dim")?,
        width: whole(kwargs, "embedding_dim")?,
        heads: whole(kwargs, "n_heads")?,
        layers: whole(kwargs, "n_layers")?,
    };
    shape.check().map(|()| shape)
}

fn whole(kwargs: Value, name: &str) -> Result<usize> {
    kwargs.get(name).and_then(Value::as_usize).ok_or_else(|| unusable(name))
}

fn unusable(name: &str) -> ModelError {
    ModelError::File(format!("its setting {name} is missing or not in whole numbers"))
}

/// The sizes of a whole model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "one for each stage")]
pub struct Sizes {
    pub codec: CodecShape,
    pub coarse: Shape,
    pub fine: Shape,
}

impl Sizes {
    /// The bytes that the weights take, on a device or in a copy.
    pub fn bytes(&self, precision: Precision) -> Result<u64> {
        Ok(super::parts::list(self)?.iter().map(|part| part.bytes(precision) as u64).sum())
    }

    /// Refuses networks that do not fit each other.
    pub(super) fn check(&self) -> Result<()> {
        let Self { codec, coarse, fine } = self;
        codec.check().and(coarse.check()).and(fine.check())?;
        let pairs = [
            (
                "coarse's vocab_size",
                coarse.vocabulary,
                "the codec's codebook_size",
                codec.codebook_size,
            ),
            ("c2f's vocab_size", fine.vocabulary, "the codec's codebook_size", codec.codebook_size),
            (
                "coarse's latent_dim",
                coarse.latent_dim,
                "the codec's codebook_dim",
                codec.codebook_dim,
            ),
            ("c2f's latent_dim", fine.latent_dim, "the codec's codebook_dim", codec.codebook_dim),
            ("c2f's n_codebooks", fine.rows, "the codec's", codec.n_codebooks),
            (
                "c2f's n_conditioning_codebooks",
                fine.conditioning,
                "coarse's n_codebooks",
                coarse.rows,
            ),
        ];
        match pairs.iter().find(|(_, one, _, other)| one != other) {
            Some((this, one, that, other)) => Err(ModelError::File(format!(
                "the files are not of one model: {this} is {one}, and {that} is {other}"
            ))),
            None => Ok(()),
        }
    }
}
