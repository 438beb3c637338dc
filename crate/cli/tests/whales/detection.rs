//! Finding clicks and naming rhythms.

use crate::data::{self, COMMONEST, numbers, share, spyhop};
use serde_json::{Value, json};
use spyhop_engine::audio::split::Part;
use spyhop_engine::audio::{dsp, rhythm};

fn within(times_s: &[f64], time_s: f64, reach_s: f64) -> usize {
    times_s.iter().filter(|other_s| (*other_s - time_s).abs() <= reach_s).count()
}

#[test]
#[ignore = "needs the recordings"]
fn annotated_clicks_are_found_once_and_their_rhythms_named() {
    let clips = data::clips(|clip| clip.part == data::part());
    let reports = spyhop("clicks", clips.iter().map(|clip| &clip.path));
    let (mut hits, mut ratios, mut named) = (Vec::new(), Vec::new(), Vec::new());
    for (clip, report) in clips.iter().zip(&reports) {
        let found_s = numbers(&report["clicks"]);
        let near = |&at_s: &f64| [0.005, 0.015].map(|reach_s| within(&found_s, at_s, reach_s));
        hits.extend(clip.clicks_s.iter().map(near));
        ratios.push(found_s.len() as f32 / clip.clicks_s.len() as f32);
        // A clip holds other whales too: the coda that counts shares most clicks with the experts'.
        let shared = |coda: &&Value| {
            let own_s = numbers(&coda["clicks"]);
            clip.clicks_s.iter().filter(|&&at_s| within(&own_s, at_s, 0.016) > 0).count()
        };
        let coda = report["codas"].as_array().unwrap().iter().max_by_key(shared);
        if COMMONEST.contains(&clip.kind.as_str()) {
            named.push((
                &clip.kind,
                coda.is_some_and(|it| shared(&it) > 0 && it["type"] == *clip.kind),
            ));
        }
    }
    let found = share(hits.iter().map(|hit| hit[0] > 0));
    let [twice, echoed] = [0, 1].map(|reach| share(hits.iter().map(|hit| hit[reach] > 1)));
    let (ratio, accuracy) = (dsp::median(ratios), share(named.iter().map(|it| it.1)));
    let of_type = |kind| share(named.iter().filter(|it| it.0 == kind).map(|it| it.1));
    let by_type: Vec<f64> =
        COMMONEST.into_iter().map(of_type).filter(|it| it.is_finite()).collect();
    let balanced = by_type.iter().sum::<f64>() / by_type.len() as f64;
    println!(
        "{} clicks in {} clips: {found:.4} found, {twice:.4} twice ({echoed:.4} within 15 ms), \
         {ratio} detections each\n{} codas: {accuracy:.4} named, {balanced:.4} balanced {by_type:.2?}",
        hits.len(),
        clips.len(),
        named.len()
    );
    assert!(found >= 0.98 && twice <= 0.02 && ratio <= 2.0);
    assert!(accuracy >= 0.92);
}

#[test]
#[ignore = "needs the recordings"]
fn echolocation_and_noise_give_fewer_codas_than_codas_do() {
    let a_minute = |name: &str, files: Vec<std::path::PathBuf>| {
        let reports = spyhop("clicks", files);
        let codas: Vec<_> = reports.iter().flat_map(|it| it["codas"].as_array().unwrap()).collect();
        let seconds: f64 =
            reports.iter().map(|it| it["info"]["duration_s"].as_f64().unwrap()).sum();
        let typed = codas.iter().filter(|coda| coda["type"] != "unclassified").count();
        let rate = 60.0 * codas.len() as f64 / seconds;
        println!(
            "{name}: {} codas ({typed} typed) in {seconds:.0} s, {rate:.1} a minute",
            codas.len()
        );
        rate
    };
    let clips = data::clips(|clip| clip.part == data::part()).into_iter().map(|clip| clip.path);
    let real = a_minute("codas", clips.collect());
    assert!(a_minute("clicks", data::files_below("clicks")) < real);
    assert!(a_minute("noise", data::files_below("noise")) < real / 4.0);
}

#[test]
#[ignore = "needs the recordings"]
fn the_rhythm_types_are_the_training_dates_statistics() {
    let rows = data::rhythms(Part::Training);
    let (mut refitted, mut differs) = (Vec::new(), false);
    for kind in rhythm::types() {
        let size = kind.mean.len();
        let own = rows.iter().filter(|row| row.kind == kind.name && row.intervals_s.len() == size);
        let logs: Vec<Vec<f64>> =
            own.map(|row| row.intervals_s.iter().map(|s| s.ln()).collect()).collect();
        let count = logs.len() as f64;
        let mean: Vec<f64> =
            (0..size).map(|at| logs.iter().map(|it| it[at] / count).sum()).collect();
        let product = |it: &[f64], a: usize, b: usize| (it[a] - mean[a]) * (it[b] - mean[b]);
        let cell =
            |at| logs.iter().map(|it| product(it, at / size, at % size) / (count - 1.0)).sum();
        let covariance: Vec<f64> = (0..size * size).map(cell).collect();
        let mut pairs = mean.iter().zip(&kind.mean).chain(covariance.iter().zip(&kind.covariance));
        differs |= logs.len() != kind.codas as usize || pairs.any(|(a, b)| (a - b).abs() > 1e-4);
        refitted.push(json!({ "name": kind.name, "codas": logs.len(), "mean": mean, "covariance": covariance }));
    }
    assert!(!differs, "types.json should be {}", json!(refitted));
}

/// Runs `spyhop clicks` on so many minutes of clips. Gives its peak memory in kB, and its codas.
#[cfg(target_os = "linux")]
fn scan(minutes: usize) -> (u64, usize) {
    use spyhop_engine::audio::{RATE, Sound, wav};
    use std::io::Write;
    let clips = data::clips(|clip| clip.part == data::part());
    let samples = clips.iter().flat_map(|clip| data::read(&clip.path).samples);
    let samples: Vec<f32> = samples.take(30 * RATE as usize).collect();
    let half_minute = spyhop_engine::Bytes::from_floats(&samples).0;
    // A header that states no length, as a recorder leaves it when its battery dies.
    let (mut file, report) =
        (tempfile::NamedTempFile::new().unwrap(), tempfile::NamedTempFile::new().unwrap());
    file.write_all(&wav::write(&Sound { samples: vec![], rate: RATE }, &[])).unwrap();
    (0..2 * minutes).for_each(|_| file.write_all(&half_minute).unwrap());

    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_spyhop"));
    command.args(["--json", "clicks"]).arg(file.path()).stdout(report.reopen().unwrap());
    let (mut child, mut peak_kb, mut ticks) = (command.spawn().unwrap(), 0, 0);
    while child.try_wait().unwrap().is_none() {
        let read = |name| {
            std::fs::read_to_string(format!("/proc/{}/{name}", child.id())).unwrap_or_default()
        };
        let number = |text: &str, at| text.split_whitespace().nth(at)?.parse::<u64>().ok();
        peak_kb =
            read("status").split_once("VmHWM:").and_then(|it| number(it.1, 0)).unwrap_or(peak_kb);
        ticks = number(&read("stat"), 13).unwrap_or(ticks);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let codas =
        serde_json::from_slice::<Value>(&std::fs::read(report.path()).unwrap()).unwrap()["codas"]
            .take();
    let codas = codas.as_array().unwrap().len();
    println!(
        "{minutes} minutes: {peak_kb} kB, {:.1} s of the CPU, {codas} codas",
        ticks as f64 / 100.0
    );
    (peak_kb, codas)
}

#[test]
#[ignore = "needs the recordings"]
#[cfg(target_os = "linux")]
fn an_hour_needs_no_more_memory_than_six_minutes() {
    let (short, long) = (scan(6), scan(60));
    // The report itself grows, and the allocator keeps some room; the hour's samples would be 635.
    assert!(long.0 < short.0 + 40_000 && long.1 > 9 * short.1);
}
