//! The shipped GCD model.

use crate::{assert_close, gpu};
use spyhop_engine::models::file::ModelFile;
use spyhop_engine::models::prover::{Attempt, Attempts, Prover};
use spyhop_engine::models::rows::RowTransformer;
use spyhop_engine::models::{Device, device};
use spyhop_engine::proofs::bezout::Claim;
use wasm_bindgen_test::wasm_bindgen_test;

/// Every logit of two proofs of unequal length, made in one batch, and their claims.
async fn prove(device: &Device) -> (Vec<f32>, Vec<Option<Claim>>) {
    let file =
        ModelFile::from_bytes(include_bytes!("../../../models/weights/gcd-default.safetensors"))
            .unwrap();
    let model = RowTransformer::load(&file, device).unwrap();
    let prompts = [(8, 4), (9, 6)].map(|pair| model.prompt(pair));
    let mut attempts =
        Attempts::new(&model, prompts.iter().cloned().map(Attempt::greedy).collect());
    let mut logits = Vec::new();
    while !attempts.are_finished() {
        logits.extend(attempts.step().await.unwrap());
    }
    (
        logits,
        attempts
            .all()
            .iter()
            .map(|attempt| model.read(prompts[0].len(), &attempt.tokens).claim)
            .collect(),
    )
}

#[wasm_bindgen_test]
async fn the_prover_writes_the_same_proofs_on_webgpu() {
    let (on_cpu, on_gpu) = (prove(&device::cpu()).await, prove(&gpu().await).await);
    assert_close(&on_gpu.0, &on_cpu.0, 5e-3);
    assert_eq!(on_gpu.1, on_cpu.1);
    assert_eq!(on_cpu.1, [Some(Claim::new(4, 0, 1)), Some(Claim::new(3, 1, -1))]);
}
