//! Sharing a product between the cores, by panels of neighbouring outputs.

/// Multiply-adds below which waking other threads costs more than it saves.
#[cfg(feature = "threads")]
const SHARED_COST: usize = 1 << 22;

/// Adds each panel's products to `sums` [rows, outputs]. `panel(index)` gives [rows, width], or
/// more rows, which are dropped. Each product takes `depth` multiply-adds.
pub fn add_panels(
    sums: &mut [f32],
    [outputs, width, depth]: [usize; 3],
    panel: impl Fn(usize) -> Vec<f32> + Sync,
) {
    #[cfg_attr(not(feature = "threads"), expect(unused_variables))]
    let cost = sums.len().saturating_mul(depth);
    let panels = 0..outputs.div_ceil(width);
    let add = |(index, products): (usize, Vec<f32>)| {
        for (row, products) in sums.chunks_mut(outputs).zip(products.chunks(width)) {
            row[index * width..].iter_mut().zip(products).for_each(|(sum, term)| *sum += term);
        }
    };
    #[cfg(feature = "threads")]
    if cost > SHARED_COST && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        let products: Vec<_> = panels.into_par_iter().map(&panel).collect();
        return products.into_iter().enumerate().for_each(add);
    }
    panels.map(panel).enumerate().for_each(add);
}

/// Calls `work(index, chunk)` for each chunk of `size` values, on every core.
pub fn each_chunk(values: &mut [f32], size: usize, work: impl Fn(usize, &mut [f32]) + Sync) {
    #[cfg(feature = "threads")]
    if values.len() > size {
        use rayon::prelude::*;
        return values.par_chunks_mut(size).enumerate().for_each(|(at, chunk)| work(at, chunk));
    }
    values.chunks_mut(size).enumerate().for_each(|(at, chunk)| work(at, chunk));
}
