//! The one seeded generator.
//!
//! Draw only fixed-width numbers from it, never `usize`: one seed must give one result on 32-bit
//! WebAssembly and on a 64-bit machine.

use rand::{RngExt, SeedableRng};

/// The generator behind every seeded run.
pub type Rng = rand_chacha::ChaCha8Rng;

/// The generator for `seed`. Different `stream`s of one seed are independent.
pub fn seeded(seed: u64, stream: u64) -> Rng {
    let mut rng = Rng::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}

/// A uniform index below `length`, which must be positive.
pub fn index(rng: &mut Rng, length: usize) -> usize {
    rng.random_range(0..length as u64) as usize
}
