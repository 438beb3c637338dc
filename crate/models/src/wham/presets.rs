//! The reference's settings for each kind of prompt. Where its code and the thesis's Table 5.4
//! differ, these follow the code.

use crate::masked::Settings;

/// A name, and how its settings differ from the app's defaults.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// In lower case, with hyphens.
    pub name: &'static str,
    /// `periodic_p`, `onset_mask_width` and `num_steps`.
    counts: [u32; 3],
    sample_cutoff: f64,
    prefix_s: f64,
}

const fn preset(name: &'static str, counts: [u32; 3], sample_cutoff: f64) -> Preset {
    Preset { name, counts, sample_cutoff, prefix_s: 0.0 }
}

/// Those of the experiments, by source of sound, then those of the app. The first is for codas.
pub const PRESETS: [Preset; 24] = [
    preset("sperm-whale", [12, 21, 50], 0.17),
    Preset { prefix_s: 2.0, ..preset("impulses", [12, 21, 50], 0.17) },
    preset("atlantic-spotted-dolphin", [16, 5, 74], 0.39),
    preset("bearded-seal", [7, 14, 70], 0.44),
    preset("beluga", [13, 13, 85], 0.39),
    preset("bowhead-whale", [7, 14, 70], 0.44),
    preset("clymene-dolphin", [12, 14, 72], 0.25),
    preset("false-killer-whale", [13, 2, 46], 0.39),
    preset("frasers-dolphin", [12, 14, 72], 0.25),
    preset("harp-seal", [12, 14, 74], 0.45),
    preset("killer-whale", [13, 13, 85], 0.39),
    preset("leopard-seal", [6, 4, 46], 0.39),
    preset("long-finned-pilot-whale", [15, 19, 57], 0.42),
    preset("narwhal", [6, 4, 39], 0.21),
    preset("rissos-dolphin", [13, 13, 85], 0.39),
    preset("ross-seal", [18, 3, 66], 0.49),
    preset("spinner-dolphin", [12, 14, 39], 0.45),
    preset("striped-dolphin", [12, 14, 39], 0.45),
    preset("walrus", [18, 5, 107], 0.33),
    preset("unconditional", [0, 0, 36], 0.5),
    preset("slight-variation", [5, 5, 36], 0.5),
    preset("moderate-variation", [13, 5, 36], 0.5),
    preset("strong-variation", [17, 5, 36], 0.5),
    preset("very-strong-variation", [21, 5, 36], 0.5),
];

impl Preset {
    /// Its settings.
    pub fn settings(&self) -> Settings {
        let Self {
            counts: [periodic_p, onset_mask_width, num_steps], sample_cutoff, prefix_s, ..
        } = *self;
        Settings {
            periodic_p,
            onset_mask_width,
            num_steps,
            sample_cutoff,
            prefix_s,
            ..Settings::default()
        }
    }
}
