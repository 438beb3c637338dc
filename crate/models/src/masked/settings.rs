//! The controls of a generation, under the names and ranges of WhAM's own app.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{MaskRecipe, Sampling};

/// Controls of WhAM's app that are absent here, and why.
const NOT_IMPLEMENTED: [(&str, &str); 5] = [
    ("beat_", "it needs a music beat tracker, which no preset of WhAM uses"),
    ("downbeat", "it needs a music beat tracker, which no preset of WhAM uses"),
    ("pitch_shift", "no preset of WhAM uses it"),
    ("typical_", "it has no effect in WhAM either"),
    ("stretch", "it has no effect in WhAM either"),
];

/// A setting that cannot be used; the message names it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(String);

/// What to keep of a prompt and how to draw the rest. The default is that of WhAM's app.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Every this many positions some of the prompt is kept; 0 for none.
    pub periodic_p: u32,
    /// How many positions are kept each time.
    pub periodic_w: u32,
    /// The periodic prompt's shift to the right; drawn from the seed if absent.
    pub roll: Option<u32>,
    /// If not 0, a kept position must also lie this near an onset.
    pub onset_mask_width: u32,
    /// Places onsets as the published code does: 1.74 times too late, and none near the start.
    pub reference_onsets: bool,
    /// The codebook from which on everything is generated.
    pub n_mask_codebooks: u32,
    /// The first codebooks, which are kept whole.
    pub n_conditioning_codebooks: u32,
    /// Each token is kept with probability 1 − this.
    pub rand_mask_intensity: f64,
    /// Seconds kept at the start.
    pub prefix_s: f64,
    /// Seconds kept at the end.
    pub suffix_s: f64,
    /// The probability that a kept token is generated after all.
    pub dropout: f64,
    /// Noise in the order in which tokens are fixed.
    pub masktemp: f64,
    /// The temperature at which tokens are drawn.
    pub sampletemp: f64,
    /// Draws only among the likeliest tokens that make up this probability; 0 for all.
    pub top_p: f64,
    /// The share of the steps that draw; later ones take the likeliest token. Negative for none.
    pub sample_cutoff: f64,
    /// Passes of each network.
    pub num_steps: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            periodic_p: 3,
            periodic_w: 1,
            roll: None,
            onset_mask_width: 5,
            reference_onsets: false,
            n_mask_codebooks: 9,
            n_conditioning_codebooks: 0,
            rand_mask_intensity: 1.0,
            prefix_s: 0.0,
            suffix_s: 0.0,
            dropout: 0.0,
            masktemp: 1.5,
            sampletemp: 1.0,
            top_p: 0.0,
            sample_cutoff: 0.5,
            num_steps: 36,
        }
    }
}

impl Settings {
    /// Changes one setting, given as text. On an error nothing changes.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), SettingError> {
        let (name, value) = (name.trim().to_lowercase(), value.trim());
        let Ok(serde_json::Value::Object(mut fields)) = serde_json::to_value(&*self) else {
            unreachable!("settings serialise as an object")
        };
        if !fields.contains_key(&name) {
            let absent = NOT_IMPLEMENTED.iter().find(|(start, _)| name.starts_with(start));
            let known = fields.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(SettingError(match absent {
                Some((_, reason)) => format!("the setting {name} is not implemented: {reason}"),
                None => format!("there is no setting {name:?}; there are {known}"),
            }));
        }
        let expected = match &fields[&name] {
            serde_json::Value::Bool(_) => "true or false",
            current if current.is_f64() => "a number, such as 0.5",
            _ => "a whole number, 0 or more",
        };
        let wrong = || SettingError(format!("{name} must be {expected}, not {value:?}"));
        fields[&name] = match (value.parse::<f64>(), value.to_lowercase().parse::<bool>()) {
            (Ok(number), _) if number.fract() == 0.0 => (number as i64).into(),
            (Ok(number), _) if number.is_finite() => number.into(),
            (_, Ok(flag)) => flag.into(),
            _ => return Err(wrong()),
        };
        let changed: Self = serde_json::from_value(fields.into()).map_err(|_| wrong())?;
        changed.check()?;
        *self = changed;
        Ok(())
    }

    /// Refuses a value outside its range.
    pub fn check(&self) -> Result<(), SettingError> {
        let ranges = [
            ("periodic_p", self.periodic_p.into(), 0.0..=128.0),
            ("periodic_w", self.periodic_w.into(), 1.0..=20.0),
            ("roll", self.roll.unwrap_or(0).into(), 0.0..=128.0),
            ("onset_mask_width", self.onset_mask_width.into(), 0.0..=100.0),
            ("n_mask_codebooks", self.n_mask_codebooks.into(), 0.0..=64.0),
            ("n_conditioning_codebooks", self.n_conditioning_codebooks.into(), 0.0..=64.0),
            ("rand_mask_intensity", self.rand_mask_intensity, 0.0..=1.0),
            ("prefix_s", self.prefix_s, 0.0..=10.0),
            ("suffix_s", self.suffix_s, 0.0..=10.0),
            ("dropout", self.dropout, 0.0..=1.0),
            ("masktemp", self.masktemp, 0.0..=100.0),
            ("sampletemp", self.sampletemp, 0.1..=10.0),
            ("top_p", self.top_p, 0.0..=1.0),
            ("sample_cutoff", self.sample_cutoff, -1.0..=1.0),
            ("num_steps", self.num_steps.into(), 1.0..=128.0),
        ];
        match ranges.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, value, range)) => Err(SettingError(format!(
                "{name} must be from {} to {}, not {value}",
                range.start(),
                range.end()
            ))),
            None => Ok(()),
        }
    }

    /// The mask's recipe, given `prefix_s` and `suffix_s` as positions. Draws `roll` if absent.
    pub fn recipe(&self, prefix: usize, suffix: usize, rng: &mut impl Rng) -> MaskRecipe {
        // Drawn in either case, so that giving the reported roll repeats a run.
        let drawn = rng.random_range(0..self.periodic_p.max(1));
        MaskRecipe {
            rand_mask_intensity: self.rand_mask_intensity as f32,
            prefix,
            suffix,
            periodic_p: self.periodic_p as usize,
            periodic_w: self.periodic_w as usize,
            roll: self.roll.unwrap_or(drawn) as usize,
            onset_mask_width: self.onset_mask_width as usize,
            early_onsets_wrap: self.reference_onsets,
            dropout: self.dropout as f32,
            n_conditioning_codebooks: self.n_conditioning_codebooks as usize,
            n_mask_codebooks: self.n_mask_codebooks as usize,
        }
    }

    /// How the coarse network samples. The fine one does likewise, without `top_p`.
    pub fn sampling(&self) -> Sampling {
        Sampling {
            steps: self.num_steps as usize,
            temperature: self.sampletemp as f32,
            mask_temperature: (10.0 * self.masktemp) as f32,
            top_p: (self.top_p > 0.0).then_some(self.top_p as f32),
            sample_cutoff: self.sample_cutoff,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_values_as_people_type_them() {
        let mut settings = Settings::default();
        let changes = [("roll", "4"), (" Num_Steps", "8.0 "), ("top_p", ".9"), ("masktemp", "0")];
        for (name, value) in changes.into_iter().chain([("reference_onsets", "True")]) {
            settings.set(name, value).unwrap();
        }
        let Settings { roll, num_steps, top_p, masktemp, reference_onsets, .. } = settings;
        assert_eq!(
            (roll, num_steps, top_p, masktemp, reference_onsets),
            (Some(4), 8, 0.9, 0.0, true)
        );
    }

    #[test]
    fn refuses_by_name_and_changes_nothing() {
        let mut settings = Settings::default();
        for (name, value, cause) in [
            ("beat_mask_width", "50", "beat_mask_width is not implemented"),
            ("pitch_shift_amt", "2", "pitch_shift_amt is not implemented"),
            ("steps", "2", "no setting \"steps\"; there are"),
            ("num_steps", "0", "num_steps must be from 1 to 128, not 0"),
            ("num_steps", "2.5", "num_steps must be a whole number"),
            ("roll", "-1", "roll must be a whole number"),
            ("top_p", "0,5", "top_p must be a number"),
            ("top_p", "nan", "top_p must be a number"),
        ] {
            let message = settings.set(name, value).unwrap_err().to_string();
            assert!(message.contains(cause), "{message:?} should say {cause:?}");
        }
        assert_eq!(settings, Settings::default());
    }
}
