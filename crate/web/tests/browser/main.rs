//! WebGPU against the CPU, in a real browser. One binary, because each would link burn again.
#![cfg(all(target_family = "wasm", feature = "gpu"))]

mod mini;
mod ops;
mod prover;

use spyhop_engine::models::{Device, device};
use std::cell::OnceCell;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);

/// The browser's GPU. Without an adapter a test fails; it never passes by skipping.
async fn gpu() -> Device {
    thread_local!(static OPENED: OnceCell<Device> = const { OnceCell::new() });
    if let Some(device) = OPENED.with(|opened| opened.get().cloned()) {
        return device;
    }
    spyhop_web::start();
    let (device, _) = device::gpu().await.expect("these tests need a WebGPU adapter");
    assert!(!device::is_cpu(&device));
    OPENED.with(|opened| opened.get_or_init(|| device).clone())
}

/// Fails unless every value is within `tolerance` of the expected one.
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert!(!expected.is_empty() && found.len() == expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "value {index} is {found}, not {expected}");
    }
}

#[wasm_bindgen_test::wasm_bindgen_test]
async fn the_adapter_passes_the_known_answer_check() {
    assert_eq!(spyhop_engine::models::ops::check_against_cpu(&gpu().await).await, Ok(()));
}
