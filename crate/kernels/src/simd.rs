//! The choice of instruction set. pulp knows relaxed SIMD only through a feature of its own, which
//! would compile burn once more for that one module, so its fused multiply-add is reached here.

pub use chosen::{dispatch, multiply_add};

/// Compiles `work`, which must be marked `inline(always)`, for the best instruction set.
///
/// The bound matters: a closure that is not known to be `FnOnce` is called through a shim,
/// which is not inlined and so keeps the baseline's instructions.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    dispatch(work)
}

#[cfg(not(all(target_family = "wasm", feature = "relaxed")))]
mod chosen {
    use pulp::{Arch, Simd, WithSimd};

    /// Runs `work` with the best instruction set.
    #[inline(always)]
    pub fn dispatch<W: WithSimd>(work: W) -> W::Output {
        Arch::new().dispatch(work)
    }

    /// a · b + c, in one instruction where there is one.
    #[inline(always)]
    pub fn multiply_add<S: Simd>(simd: S, a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
        simd.mul_add_e_f32s(a, b, c)
    }
}

#[cfg(all(target_family = "wasm", feature = "relaxed"))]
mod chosen {
    use bytemuck::cast;
    use pulp::{Simd, WithSimd, wasm::Simd128};

    #[target_feature(enable = "relaxed-simd")]
    pub fn dispatch<W: WithSimd>(work: W) -> W::Output {
        work.with_simd(Simd128::try_new().expect("every module is built with SIMD"))
    }

    #[inline(always)]
    pub fn multiply_add<S: Simd>(_: S, a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
        cast(std::arch::wasm32::f32x4_relaxed_madd(cast(a), cast(b), cast(c)))
    }
}
