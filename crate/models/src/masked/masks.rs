//! Which tokens of a prompt are kept, after `vampnet/mask.py` of github.com/Project-CETI/wham.
//!
//! Everything here counts positions, whatever a position is. `true` means "generate".

use super::{Grid, Mask};

/// How a mask is made. The names are those of WhAM's app; the default generates everything.
#[derive(Clone, Debug, PartialEq)]
pub struct MaskRecipe {
    /// Each cell is kept with probability 1 − this.
    pub rand_mask_intensity: f32,
    /// Positions kept at the start.
    pub prefix: usize,
    /// Positions kept at the end.
    pub suffix: usize,
    /// Every this many positions some are kept; 0 for none.
    pub periodic_p: usize,
    /// How many are kept each time. An even width acts as the next odd one.
    pub periodic_w: usize,
    /// The periodic prompt's shift to the right, which WhAM draws from `0..periodic_p`.
    pub roll: usize,
    /// If not 0, a kept position must also lie this near an onset.
    pub onset_mask_width: usize,
    /// Imitates the reference, in which an onset nearer the start than the width protects nothing.
    pub early_onsets_wrap: bool,
    /// The probability that a kept cell is generated after all.
    pub dropout: f32,
    /// The first rows, which are kept whole.
    pub n_conditioning_codebooks: usize,
    /// The row from which on everything is generated.
    pub n_mask_codebooks: usize,
}

impl Default for MaskRecipe {
    fn default() -> Self {
        Self {
            rand_mask_intensity: 1.0,
            prefix: 0,
            suffix: 0,
            periodic_p: 0,
            periodic_w: 1,
            roll: 0,
            onset_mask_width: 0,
            early_onsets_wrap: false,
            dropout: 0.0,
            n_conditioning_codebooks: 0,
            n_mask_codebooks: usize::MAX,
        }
    }
}

impl MaskRecipe {
    /// Builds a mask. `uniforms` is called once a cell, row by row, for two draws from [0, 1):
    /// the random mask's and dropout's.
    pub fn build(
        &self,
        rows: usize,
        positions: usize,
        onsets: &[usize],
        mut uniforms: impl FnMut() -> [f32; 2],
    ) -> Mask {
        let ends = ends(positions, self.prefix, self.suffix);
        let periodic = periodic(positions, self.periodic_p, self.periodic_w, self.roll);
        let far_from_onsets = (self.onset_mask_width > 0)
            .then(|| onset(positions, onsets, self.onset_mask_width, self.early_onsets_wrap));
        Grid::from_fn(rows, positions, |row, at| {
            let [random, dropout] = uniforms();
            let generated = (random < self.rand_mask_intensity && ends[at] && periodic[at])
                || far_from_onsets.as_ref().is_some_and(|far| far[at])
                || dropout >= 1.0 - self.dropout;
            row >= self.n_mask_codebooks || (row >= self.n_conditioning_codebooks && generated)
        })
    }
}

/// Keeps the first `prefix` and the last `suffix` positions.
pub fn ends(positions: usize, prefix: usize, suffix: usize) -> Vec<bool> {
    (0..positions).map(|at| at >= prefix && positions - at > suffix).collect()
}

/// Keeps `width` positions around each multiple of `period`, then rotates right by `roll`.
pub fn periodic(positions: usize, period: usize, width: usize, roll: usize) -> Vec<bool> {
    let mut mask = vec![true; positions];
    if period > 0 && positions > 0 {
        for centre in (0..positions).step_by(period) {
            let end = (centre + width / 2 + 1).min(positions);
            mask[centre.saturating_sub(width / 2)..end].fill(false);
        }
        mask.rotate_right(roll % positions);
    }
    mask
}

/// Keeps `width` positions to either side of each onset, or all if there is no onset.
///
/// With `wrap`, a range that would start before 0 starts that far from the end, as a negative
/// index does in Python, and so is usually empty.
pub fn onset(positions: usize, onsets: &[usize], width: usize, wrap: bool) -> Vec<bool> {
    let mut mask = vec![!onsets.is_empty(); positions];
    for onset in onsets.iter().map(|&onset| onset.min(positions.saturating_sub(1))) {
        let start = match onset.checked_sub(width) {
            Some(start) => start,
            None if wrap => (positions + onset).saturating_sub(width),
            None => 0,
        };
        if let Some(kept) = mask.get_mut(start..onset.saturating_add(width).min(positions)) {
            kept.fill(false);
        }
    }
    mask
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_early_onset_protects_the_start_unless_the_reference_is_imitated() {
        assert_eq!(onset(6, &[1], 2, false), [false, false, false, true, true, true]);
        assert_eq!(onset(6, &[1], 2, true), [true; 6]);
    }

    #[test]
    fn prompts_longer_than_the_grid_are_cut() {
        assert_eq!(ends(3, 9, 9), [false; 3]);
        assert_eq!(periodic(3, 128, 1, 100), [true, false, true]);
        assert_eq!(MaskRecipe::default().build(2, 3, &[], || [0.5; 2]).cells(), [true; 6]);
    }
}
