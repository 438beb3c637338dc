//! Work on every core, where there are threads.

/// Maps `work` over the items, keeping their order.
pub fn in_parallel<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    #[cfg(target_family = "wasm")]
    return items.into_iter().map(work).collect();
    #[cfg(not(target_family = "wasm"))]
    {
        use rayon::prelude::*;
        items.into_par_iter().map(work).collect()
    }
}

/// How many items [`in_parallel`] works on at once.
pub fn threads() -> usize {
    #[cfg(target_family = "wasm")]
    return 1;
    #[cfg(not(target_family = "wasm"))]
    rayon::current_num_threads()
}
