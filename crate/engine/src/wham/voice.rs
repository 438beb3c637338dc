//! The published WhAM as a voice of the Codas room.

use super::Published;
use crate::codas::{Brief, Prompt, Take, Unmasking};
use crate::{Context, Result};
use spyhop_audio::{RATE, Sound, rhythm};
use spyhop_models::masked::Tokens;
use std::cell::RefCell;

/// Gives a coda from nothing its length, 2 s, and its loudness. None of its tokens is kept.
const BLANK_RHYTHM: [f64; 4] = [0.3; 4];

impl Published {
    /// The `preset` by name, or else the one that suits `prompt`.
    pub(crate) fn brief(prompt: &Prompt, preset: Option<&str>) -> Result<Brief> {
        let suitable = (*prompt == Prompt::Nothing).then_some("unconditional");
        let preset = Self::preset(preset.or(suitable))?;
        Ok(Brief { preset: preset.name.into(), settings: preset.settings() })
    }

    /// What the model hears of `prompt`.
    pub(crate) fn sound(prompt: &Prompt) -> Sound {
        prompt.sound().unwrap_or_else(|| rhythm::beeps(&BLANK_RHYTHM, RATE))
    }

    pub(crate) async fn answer(
        &self,
        prompt: &Prompt,
        brief: &Brief,
        seed: u64,
        context: &Context,
        watch: impl Fn(&Unmasking),
    ) -> Result<Take> {
        let mut settings = brief.settings.clone();
        if *prompt == Prompt::Nothing {
            settings.n_mask_codebooks = 0;
        }
        let sound = Self::sound(prompt);
        // There is no grid until the prompt is encoded.
        let blank = Unmasking::new(&Tokens::new(1, Vec::new()));
        let (so_far, has_grid) = (RefCell::new(blank), std::cell::Cell::new(false));
        let grid = |tokens: &Tokens| match has_grid.replace(true) {
            true => so_far.borrow_mut().observe(tokens),
            false => drop(so_far.replace(Unmasking::new(tokens))),
        };
        let status = |status| {
            so_far.borrow_mut().status = Some(status);
            watch(&so_far.borrow());
        };
        let take = self.take(&sound, (&settings, seed), context, &status, &grid).await?;
        Ok(Take { sound: take.sound, roll: take.roll, grid: so_far.into_inner().grid() })
    }
}
