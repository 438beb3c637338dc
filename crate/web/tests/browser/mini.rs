//! The shipped WhAM-mini.

use crate::{assert_close, gpu};
use spyhop_engine::models::file::ModelFile;
use spyhop_engine::models::masked::{Sampling, Tokens};
use spyhop_engine::models::mini::{Generation, Mini, Plan};
use spyhop_engine::models::{Device, device};
use spyhop_engine::proofs::random::seeded;
use wasm_bindgen_test::wasm_bindgen_test;

/// A coda from nothing, in two passes of each network, and its embedding after the last layer.
async fn generate(device: &Device) -> (Tokens, Vec<f32>) {
    let bytes = include_bytes!("../../../models/weights/wham-mini.safetensors");
    let mini = Mini::load(ModelFile::from_bytes(bytes).unwrap(), device).unwrap();
    let sampling = Sampling { steps: 2, ..Sampling::default() };
    let mut generation = Generation::new(&mini, Plan::from_nothing(), sampling);
    let rng = &mut seeded(1, 0);
    while !generation.is_done() {
        generation.step(rng).await.unwrap();
    }
    let tokens = generation.encoded().tokens.clone();
    let embedding = mini.embed(&tokens, Some(mini.layers() - 1)).await.unwrap();
    (tokens, embedding)
}

#[wasm_bindgen_test]
async fn wham_mini_writes_the_same_coda_on_webgpu() {
    let (on_cpu, on_gpu) = (generate(&device::cpu()).await, generate(&gpu().await).await);
    assert_eq!(on_gpu.0, on_cpu.0);
    assert_close(&on_gpu.1, &on_cpu.1, 5e-3);
}
