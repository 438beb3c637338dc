//! SIMD loops beneath the networks.
