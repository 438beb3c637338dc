//! How WhAM-mini hears a prompt, and its presets.

use super::Unmasking;
use super::voice::{Brief, PEAK, Prompt, Take};
use crate::{Context, JobError, Result};
use spyhop_audio::clicks::Envelope;
use spyhop_audio::scan::{Findings, analyse};
use spyhop_audio::{Sound, features, onsets, rhythm};
use spyhop_models::masked::Settings;
use spyhop_models::mini::{Cast, Encoded, Generation, Mini, Plan, RHYTHM_ROWS, ROWS, Scene};
use spyhop_proofs::random::seeded;

/// The silence around a bare rhythm, in seconds.
const MARGIN_S: f64 = 0.4;
/// A shorter prompt is lengthened to this, so that its last click can die away.
const SHORTEST_S: f64 = 0.1;

/// Each preset's name, the first rows that it keeps of every click, and the period of the clicks
/// of which it keeps all but the waveform.
const PRESETS: [(&str, usize, u32); 6] = [
    ("variation", 5, 3),
    ("slight", 10, 0),
    ("strong", 3, 0),
    ("translation", RHYTHM_ROWS, 0),
    ("continuation", ROWS, 0),
    ("unconditional", 0, 0),
];

pub fn brief(prompt: &Prompt, preset: Option<&str>) -> Result<Brief> {
    let wanted = preset.unwrap_or_else(|| match prompt {
        Prompt::Nothing => "unconditional",
        Prompt::Sound(sound) if holds_codas(sound, &analyse(sound)) => "variation",
        _ => "translation",
    });
    let Some(&(name, kept, periodic_p)) =
        PRESETS.iter().find(|it| it.0.eq_ignore_ascii_case(wanted))
    else {
        let names = PRESETS.map(|preset| preset.0).join(", ");
        return Err(JobError::input(format!("WhAM-mini has no preset {wanted:?}; it has {names}")));
    };
    let settings = Settings {
        periodic_p,
        onset_mask_width: 0,
        n_conditioning_codebooks: kept as u32,
        n_mask_codebooks: kept.max(10) as u32,
        // Taking the likeliest token would make every click the average click.
        sample_cutoff: 1.0,
        ..Settings::default()
    };
    Ok(Brief { preset: name.into(), settings })
}

pub fn remarks(settings: &Settings) -> Vec<String> {
    let remark =
        "The onset settings change nothing in WhAM-mini, where every position is an onset.";
    let is_idle = settings.onset_mask_width > 0 || settings.reference_onsets;
    is_idle.then(|| remark.into()).into_iter().collect()
}

/// Whether a coda's clicks, or all clicks together, could be a sperm whale's: neither bare impulses
/// nor tones, with inner pulses, and with most of their power between 3 and 12 kHz.
fn holds_codas(sound: &Sound, findings: &Findings) -> bool {
    let every: Vec<f64> = findings.clicks.iter().map(|click| click.time_s).collect();
    let codas = findings.codas.iter().take(4).map(|coda| (&coda.clicks, true));
    let mut runs = codas.chain([(&every, false)]).filter(|(times_s, _)| times_s.len() >= 3);
    runs.any(|(times_s, is_coda)| {
        let described = features::describe(sound, times_s);
        let feature = |name| {
            let at = features::NAMES.iter().position(|known| *known == name);
            described[at.expect("a feature's name")]
        };
        let second_pulse = feature("energy from 2.5 to 5 ms");
        // In a coda, a faint click's pulses may show only as energy that trails its peak.
        let trails = is_coda && second_pulse > feature("energy from -4 to -1 ms") + 1.0;
        (trails || feature("clarity of the inner pulses") > 0.3)
            && second_pulse > -32.0
            && feature("energy from 20 to 40 ms") < -9.0
            && feature("click at 1 to 3 kHz") < -4.0
            && feature("click at 12 to 20 kHz") < -4.0
    })
}

/// The moments of `sound` that become clicks under `preset`.
fn moments(sound: &Sound, preset: Option<&str>) -> Vec<f64> {
    let findings = analyse(sound);
    let translates =
        preset.map_or_else(|| !holds_codas(sound, &findings), |it| it == "translation");
    let last_coda = findings.codas.last().filter(|_| preset == Some("continuation"));
    if let Some(coda) = last_coda {
        return coda.clicks.clone();
    }
    if !translates && !findings.clicks.is_empty() {
        return findings.clicks.iter().map(|click| click.time_s).collect();
    }
    // Onsets are at least 45 ms apart, and the clicks of a fast coda are nearer than that.
    let mut times_s = onsets::onsets(sound);
    times_s.extend(findings.codas.into_iter().flat_map(|coda| coda.clicks));
    times_s.sort_by(f64::total_cmp);
    times_s.dedup_by(|later, earlier| *later - *earlier < 0.012);
    times_s
}

/// The tokens of a sound at 44.1 kHz, as `preset` or else the default one hears it.
pub fn encode(model: &Mini, sound: &Sound, preset: Option<&str>) -> Encoded {
    let envelope = Envelope::of(&sound.samples);
    let mut scene = Scene::measure(&sound.samples, &envelope, &moments(sound, preset));
    scene.duration_s = scene.duration_s.max(SHORTEST_S);
    model.codec.encode(&scene, Cast::Everyone)
}

pub fn reconstruct(model: &Mini, sound: &Sound, preset: Option<&str>) -> Sound {
    model.codec.decode(&encode(model, sound, preset)).render(PEAK, &mut seeded(0, 0))
}

pub async fn answer(
    model: &Mini,
    prompt: &Prompt,
    Brief { preset, settings }: &Brief,
    seed: u64,
    context: &Context,
    watch: impl Fn(&Unmasking),
) -> Result<Take> {
    let rng = &mut seeded(seed, 0);
    let (plan, roll) = match prompt {
        Prompt::Nothing => (Plan::from_nothing(), 0),
        Prompt::Rhythm(intervals_s) => {
            let times_s = rhythm::click_times(MARGIN_S, intervals_s);
            let duration_s = 2.0 * MARGIN_S + intervals_s.iter().sum::<f64>();
            Plan::masking(&Encoded::rhythm(&times_s, duration_s, Cast::Solo), false, settings, rng)
        }
        Prompt::Sound(sound) if sound.is_silent() => return Err(spyhop_audio::Error::Silent.into()),
        Prompt::Sound(sound) => {
            Plan::masking(&encode(model, sound, Some(preset)), true, settings, rng)
        }
    };
    let plan = if preset == "continuation" { plan.continued() } else { plan };
    let mut generation = Generation::new(model, plan, settings.sampling());
    let mut unmasking = Unmasking::new(&generation.encoded().tokens);
    while !generation.is_done() {
        generation.step(rng).await?;
        unmasking.observe(&generation.encoded().tokens);
        if context.breathe().await? {
            watch(&unmasking);
        }
    }
    let sound = model.codec.decode(generation.encoded()).render(PEAK, &mut seeded(seed, 1));
    Ok(Take { sound, roll, grid: unmasking.grid() })
}
