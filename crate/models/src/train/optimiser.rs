//! One parameter's optimiser state, over burn's Muon and AdamW.

use super::Optimiser;
use crate::device::{cpu, upload};
use crate::file::Array;
use crate::ops::host::Host;
use crate::weights::Init;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::momentum::MomentumState;
use burn::optim::{
    AdamWConfig, AdamWState, AdaptiveMomentumState, MuonConfig, MuonState, Optimizer, RecordState,
    StateSink,
};
use burn::tensor::Tensor;

/// What an optimiser remembers of one parameter.
#[derive(Clone, Default)]
pub(super) enum Moments {
    #[default]
    Fresh,
    Muon(MuonState<2>),
    Adam(AdamWState<2>),
}

impl Moments {
    /// Updates `array` against `gradient`, at `factor` times the peak rate.
    pub fn update(
        &mut self,
        optimiser: Optimiser,
        factor: f64,
        init: Init,
        array: &mut Array,
        gradient: Vec<f32>,
    ) {
        let value = as_matrix(&array.shape, std::mem::take(&mut array.values));
        let gradient = as_matrix(&array.shape, gradient);
        let before = std::mem::take(self);
        let updated = if let (Optimiser::Muon { rate, weight_decay, .. }, Init::Hidden(_)) =
            (optimiser, init)
        {
            let muon = MuonConfig::new()
                .with_weight_decay(Some(WeightDecayConfig::new(weight_decay)))
                .build();
            let state = if let Self::Muon(state) = before { Some(state) } else { None };
            let (updated, state) = muon.step(factor * rate, value, gradient, state);
            *self = state.map_or(Self::Fresh, Self::Muon);
            updated
        } else {
            let (rate, (beta_1, beta_2), weight_decay) = match (optimiser, init) {
                (Optimiser::Muon { adam_rate, .. }, _) => (adam_rate, (0.9, 0.98), 0.0),
                (Optimiser::AdamW { rate, betas, .. }, Init::Constant(_)) => (rate, betas, 0.0),
                (Optimiser::AdamW { rate, betas, weight_decay }, _) => (rate, betas, weight_decay),
            };
            let config =
                AdamWConfig::new().with_beta_1(beta_1).with_beta_2(beta_2).with_epsilon(1e-8);
            let state = if let Self::Adam(state) = before { Some(state) } else { None };
            let (updated, state) = config.with_weight_decay(weight_decay).build().step(
                factor * rate,
                value,
                gradient,
                state,
            );
            *self = state.map_or(Self::Fresh, Self::Adam);
            updated
        };
        array.values = Host::new(updated).values().to_vec();
    }

    /// The state as arrays of the parameter's size: Muon's velocity, or Adam's two moments.
    pub fn save(&self) -> Vec<Vec<f32>> {
        let mut sink = StateSink::default();
        match self {
            Self::Fresh => {}
            Self::Muon(state) => state.state_flatten("", &mut sink),
            Self::Adam(state) => state.state_flatten("", &mut sink),
        }
        sink.tensors
            .into_iter()
            .map(|(_, data)| data.try_into_vec().expect("state is f32"))
            .collect()
    }

    /// The inverse of [`Self::save`], after `steps` updates.
    pub fn restore(saved: &[&Array], steps: u32) -> Self {
        let matrix = |array: &Array| as_matrix(&array.shape, array.values.clone());
        match saved {
            [velocity] => Self::Muon(MuonState::new(MomentumState::new(matrix(velocity)))),
            [first, second] => Self::Adam(AdamWState::new(AdaptiveMomentumState::new(
                steps as usize,
                matrix(first),
                matrix(second),
            ))),
            _ => Self::Fresh,
        }
    }
}

/// The first axis against all the others.
fn as_matrix(shape: &[usize], values: Vec<f32>) -> Tensor<2> {
    let shape = [shape[0], values.len() / shape[0]];
    upload(values, shape, &cpu())
}
