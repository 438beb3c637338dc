//! A check that a device computes what the CPU does. Faulty GPU drivers give nonsense, not errors.

use super::{Activation, Block, Linear, Memory, Norm, Quantised, Snake, lookup};
use crate::device::{cpu, download, upload};
use crate::{ModelError, Result};
use burn::tensor::{Device, Tensor};

/// Runs a small transformer block and a Snake on the device and on the CPU, and fails unless they agree.
pub async fn check_against_cpu(device: &Device) -> Result<()> {
    compare(&download(block_output(device, Linear::compact)).await?, &expected().await?)
}

async fn expected() -> Result<Vec<f32>> {
    download(block_output(&cpu(), Linear::widened)).await
}

fn compare(found: &[f32], expected: &[f32]) -> Result<()> {
    if found.len() == expected.len()
        && found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 2e-3)
    {
        return Ok(());
    }
    Err(ModelError::Device("the GPU gave a wrong result in a known-answer check".into()))
}

fn wave_values(count: usize) -> Vec<f32> {
    (0..count).map(|n| 0.3 * ((n * n % 97) as f32).sin()).collect()
}

fn block_output(device: &Device, rounded: fn(&Quantised, &Device) -> Linear) -> Tensor<3> {
    fn wave<const D: usize>(shape: [usize; D], device: &Device) -> Tensor<D> {
        upload(wave_values(shape.iter().product()), shape, device)
    }
    let linear = |outputs, inputs| Linear::new(wave([outputs, inputs], device));
    let block = Block {
        heads: 2,
        attention_norm: Norm::rms(wave([16], device)),
        qkv: linear(48, 16),
        merge: linear(16, 16),
        feed_forward_norm: Norm::rms(wave([16], device)),
        up: linear(32, 16),
        activation: Activation::GatedGelu,
        down: rounded(&Quantised::new(&wave_values(16 * 16), 16), device),
    };
    let output = block.forward(
        lookup(&wave([5, 16], device), &[3, 1, 4, 1], [1, 4]),
        wave([1, 2, 4, 4], device),
        Memory::None,
    );
    let alphas: Vec<f32> = wave_values(16).iter().map(|value| 1.0 + value).collect();
    Snake::new(&alphas, device).forward(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_and_not_a_number_fail_the_check() {
        let expected = futures_lite::future::block_on(expected()).unwrap();
        assert_eq!(compare(&expected, &expected), Ok(()));
        for wrong in [0.0, f32::NAN] {
            assert!(matches!(
                compare(&vec![wrong; expected.len()], &expected),
                Err(ModelError::Device(_))
            ));
        }
    }
}
