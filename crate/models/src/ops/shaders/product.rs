//! A projection with its bias and residual, by weights of 32 or 8 bits.

use super::{buffer, compute, primitive, vector_size};
use crate::device::upload;
use burn::backend::Cube;
use burn::tensor::{Device, Int, Tensor as BurnTensor, TensorData};
use burn_cubecl::cubecl::{self, prelude::*};
use burn_cubecl::{kernel::into_contiguous, tensor::CubeTensor};
use spyhop_kernels::int8::Quantised;

/// A workgroup's threads along the outputs and along the rows.
const GROUP: [usize; 2] = [16, 8];
/// The most rows that one thread keeps sums for.
const TILE_ROWS: usize = 4;

/// A weight whose neighbouring outputs are adjacent, so that neighbouring threads read it together.
pub struct Matrix {
    /// Floats [inputs, outputs], or words [inputs / 4, outputs] that each hold four levels.
    words: CubeTensor,
    /// For levels, what one of each output stands for.
    scales: Option<BurnTensor<1>>,
    outputs: usize,
}

impl Matrix {
    /// The weight [outputs, inputs].
    pub fn new(weight: BurnTensor<2>) -> Self {
        let [outputs, _] = weight.dims();
        Self { words: into_contiguous(primitive(weight.transpose())), scales: None, outputs }
    }

    /// An 8-bit weight, if both of its sides are multiples of four.
    pub fn compact(weight: &Quantised, device: &Device) -> Option<Self> {
        let outputs = weight.scales.len();
        let inputs = weight.values.len() / outputs;
        (vector_size(&[inputs, outputs]) == 4).then(|| {
            let words: Vec<i32> = bytemuck::pod_collect_to_vec(&weight.values);
            let words = TensorData::new(words, [outputs, inputs / 4]);
            let words = BurnTensor::<2, Int>::from_data(words, device).transpose();
            let words = words.try_into_primitive::<Cube>().expect("the device is a GPU");
            let scales = Some(upload(weight.scales.clone(), [outputs], device));
            Self { words: into_contiguous(words), scales, outputs }
        })
    }

    /// `x` [batch, tokens, inputs] · weightᵀ + `bias` [1, 1, outputs] + `residual`.
    pub fn project(
        &self,
        x: BurnTensor<3>,
        bias: Option<BurnTensor<3>>,
        residual: Option<BurnTensor<3>>,
    ) -> BurnTensor<3> {
        let [batch, tokens, inputs] = x.dims();
        let (rows, lanes) = (batch * tokens, vector_size(&[inputs, self.outputs]));
        let (tiles, columns) = (rows.div_ceil(TILE_ROWS), self.outputs / lanes);
        // Workgroups that run together should share their weights, so rows come first.
        let groups = [tiles.div_ceil(GROUP[1]), columns.div_ceil(GROUP[0])];
        compute(x, [batch, tokens, self.outputs], |client, x, out| {
            product::launch(
                client,
                CubeCount::new_2d(groups[0] as u32, groups[1] as u32),
                CubeDim::new_2d(GROUP[0] as u32, GROUP[1] as u32),
                lanes,
                x,
                self.words.clone().into_buffer_arg(),
                self.scales.clone().map(buffer).into(),
                bias.map(buffer).into(),
                residual.map(buffer).into(),
                out,
                rows,
                inputs / lanes,
                columns,
                rows.div_ceil(tiles),
            );
        })
    }
}

/// Each thread sums `tile_rows` rows by one vector of outputs. `depth` and `columns` count vectors.
#[cube(launch)]
#[expect(clippy::too_many_arguments, reason = "each is a binding of the shader")]
fn product<N: Size>(
    x: &[Vector<f32, N>],
    words: &[Vector<i32, N>],
    scales: ComptimeOption<&[Vector<f32, N>]>,
    bias: ComptimeOption<&[Vector<f32, N>]>,
    residual: ComptimeOption<&[Vector<f32, N>]>,
    out: &mut [Vector<f32, N>],
    rows: usize,
    depth: usize,
    columns: usize,
    #[comptime] tile_rows: usize,
) {
    let column = (CUBE_POS_Y * CUBE_DIM_X + UNIT_POS_X) as usize;
    let first_row = (CUBE_POS_X * CUBE_DIM_Y + UNIT_POS_Y) as usize * tile_rows;
    if column >= columns || first_row >= rows {
        terminate!();
    }
    let lanes = N::value();
    let mut sums = Array::<Vector<f32, N>>::new(tile_rows);
    let mut weights = Array::<Vector<f32, N>>::new(lanes);
    #[unroll]
    for row in 0..tile_rows {
        sums[row] = Vector::new(0.0f32);
    }
    for step in 0..depth {
        if comptime![scales.is_some()] {
            let levels = words[step * columns + column];
            #[unroll]
            for lane in 0..lanes {
                let raised = levels << Vector::new(comptime![24 - 8 * lane as i32]);
                weights[lane] = Vector::cast_from(raised >> Vector::new(24i32));
            }
        } else {
            #[unroll]
            for lane in 0..lanes {
                weights[lane] =
                    Vector::reinterpret(words[(step * lanes + lane) * columns + column]);
            }
        }
        #[unroll]
        for row in 0..tile_rows {
            let values = x[(first_row + row).min(rows - 1) * depth + step];
            #[unroll]
            for lane in 0..lanes {
                sums[row] += Vector::new(values.extract(lane)) * weights[lane];
            }
        }
    }
    let scale = read_or(scales, column, 1.0f32);
    let bias = read_or(bias, column, 0.0f32);
    #[unroll]
    for row in 0..tile_rows {
        if first_row + row < rows {
            let cell = (first_row + row) * columns + column;
            out[cell] = sums[row] * scale + bias + read_or(residual, cell, 0.0f32);
        }
    }
}

#[cube]
fn read_or<N: Size>(
    values: ComptimeOption<&[Vector<f32, N>]>,
    index: usize,
    absent: f32,
) -> Vector<f32, N> {
    let value: ComptimeOption<Vector<f32, N>> = values.as_ref().map(|values| values[index]);
    value.unwrap_or(Vector::new(absent))
}
