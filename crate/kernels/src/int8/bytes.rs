//! Products of 8-bit weights with 8-bit inputs, by relaxed SIMD's dot product.
//!
//! Inputs are rounded in short blocks, each with its own scale, so that an outlier coarsens only
//! its neighbours.

use super::{Quantised, round};
use bytemuck::{Zeroable, cast, cast_slice_mut};
use std::arch::wasm32::*;
use std::hint::black_box;

/// A tile of the product is this many rows by this many registers.
const ROWS: usize = 2;
const VECTORS: usize = 4;
const WIDTH: usize = 4 * VECTORS;
/// The inputs that share a scale. A lane takes four at a time.
const BLOCK: usize = 128;
const QUADS: usize = BLOCK / 4;
/// Rows of input that pass over the weights together, as in [`crate::packed`].
const ROW_BLOCK: usize = 192;

/// One block of the weights of `WIDTH` neighbouring outputs.
type Weights = [[v128; VECTORS]; QUADS];

/// One block of the inputs of `ROWS` rows.
#[derive(Clone, Copy, Zeroable)]
struct Inputs {
    quads: [[i32; ROWS]; QUADS],
    /// What cancels the weights' offset.
    starts: [i32; ROWS],
    scales: [f32; ROWS],
}

/// A [`Quantised`] weight, stored as panels of blocks, with `offset` added to every level.
#[derive(Clone)]
pub struct ByBytes {
    panels: Vec<Weights>,
    scales: Vec<f32>,
    inputs: usize,
    offset: u8,
}

/// The instruction's second operand is only promised 7 bits. Arm reads all 8 as signed, and x86 as
/// unsigned, but without VNNI it saturates. This is the offset under which sums are exact, if any.
fn exact_offset() -> Option<u8> {
    let extremes = [[127, 127], [127, -127], [-127, 127], [-127i8, -127]];
    [0, 128].into_iter().find(|&offset| {
        extremes.into_iter().all(|[input, weight]| {
            let operands = [i8x16_splat(input), u8x16_splat((weight as u8).wrapping_add(offset))];
            let [inputs, weights] = black_box(operands);
            let sums = i32x4_relaxed_dot_i8x16_i7x16_add(inputs, weights, i32x4_splat(0));
            i32x4_extract_lane::<0>(sums)
                == 4 * i32::from(input) * (i32::from(weight) + i32::from(offset))
        })
    })
}

impl ByBytes {
    /// Packs a weight, unless this machine's dot product would be inexact.
    pub fn new(weight: &Quantised) -> Option<Self> {
        let (offset, outputs) = (exact_offset()?, weight.scales.len());
        let inputs = weight.values.len() / outputs;
        let blocks = inputs.div_ceil(BLOCK);
        let mut panels = vec![Weights::zeroed(); outputs.div_ceil(WIDTH) * blocks];
        let mut levels = vec![0u32; blocks * QUADS];
        for (output, row) in weight.values.chunks(inputs).enumerate() {
            for (level, &value) in cast_slice_mut(&mut levels).iter_mut().zip(row) {
                *level = (value as u8).wrapping_add(offset);
            }
            let panel: &mut [[u32; WIDTH]] = cast_slice_mut(&mut panels[output / WIDTH * blocks..]);
            panel.iter_mut().zip(&levels).for_each(|(quads, &quad)| quads[output % WIDTH] = quad);
        }
        Some(Self { panels, scales: weight.scales.clone(), inputs, offset })
    }

    pub fn add_product(&self, x: &[f32], sums: &mut [f32]) {
        let (outputs, blocks) = (self.scales.len(), self.inputs.div_ceil(BLOCK));
        let shares = x.chunks(ROW_BLOCK * self.inputs).zip(sums.chunks_mut(ROW_BLOCK * outputs));
        for (x, sums) in shares {
            let tiles = self.round_rows(x);
            let panels = self.panels.chunks(blocks).zip(self.scales.chunks(WIDTH));
            for (index, (panel, scales)) in panels.enumerate() {
                for (rows, sums) in tiles.chunks(blocks).zip(sums.chunks_mut(ROWS * outputs)) {
                    let mut products = Zeroable::zeroed();
                    add_tile(rows, panel, &mut products);
                    for (sums, products) in sums.chunks_mut(outputs).zip(&products) {
                        add_scaled(
                            &mut sums[index * WIDTH..],
                            bytemuck::cast_ref(products),
                            scales,
                        );
                    }
                }
            }
        }
    }

    /// `x` as [tiles, blocks].
    fn round_rows(&self, x: &[f32]) -> Vec<Inputs> {
        let (rows, blocks) = (x.len() / self.inputs, self.inputs.div_ceil(BLOCK));
        let mut tiles = vec![Inputs::zeroed(); rows.div_ceil(ROWS) * blocks];
        for (index, row) in x.chunks(self.inputs).enumerate() {
            let (tile, row_in_tile) = (&mut tiles[index / ROWS * blocks..], index % ROWS);
            for (block, values) in tile.iter_mut().zip(row.chunks(BLOCK)) {
                let mut levels = [0; BLOCK];
                block.scales[row_in_tile] = round(values, 127.0, &mut levels, |level| level as i8);
                let total: i32 = levels.iter().map(|&level| i32::from(level)).sum();
                block.starts[row_in_tile] = -total * i32::from(self.offset);
                for (quads, quad) in block.quads.iter_mut().zip(cast::<_, [i32; QUADS]>(levels)) {
                    quads[row_in_tile] = quad;
                }
            }
        }
        tiles
    }
}

#[target_feature(enable = "relaxed-simd")]
fn add_tile(rows: &[Inputs], panel: &[Weights], products: &mut [[v128; VECTORS]; ROWS]) {
    for (inputs, weights) in rows.iter().zip(panel) {
        let mut sums = inputs.starts.map(|start| [i32x4_splat(start); VECTORS]);
        for (quads, weights) in inputs.quads.iter().zip(weights) {
            for (sums, &quad) in sums.iter_mut().zip(quads) {
                for (sum, &weights) in sums.iter_mut().zip(weights) {
                    *sum = i32x4_relaxed_dot_i8x16_i7x16_add(i32x4_splat(quad), weights, *sum);
                }
            }
        }
        // The float sums must stay in memory, and leave the registers to the integer ones.
        let products = black_box(&mut *products);
        for ((products, sums), &scale) in products.iter_mut().zip(sums).zip(&inputs.scales) {
            for (product, sum) in products.iter_mut().zip(sums) {
                let term = f32x4_mul(f32x4_convert_i32x4(sum), f32x4_splat(scale));
                *product = f32x4_add(*product, term);
            }
        }
    }
}

#[inline(always)]
fn add_scaled(sums: &mut [f32], products: &[f32; WIDTH], scales: &[f32]) {
    for ((sum, product), scale) in sums.iter_mut().zip(products).zip(scales) {
        *sum += product * scale;
    }
}
