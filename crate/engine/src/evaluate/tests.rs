use super::fad::{self, FadRequest};
use super::recheck::{Recheck, ReportRequest, recheck};
use super::report::ReportStatus;
use super::{codas, contests, export, probe, study, task};
use crate::testing::{file, run, watch};
use crate::{Fault, FileRef};
use rand::RngExt;
use serde::Serialize;
use serde_json::{Value, json};
use spyhop_audio::{Recording, clicks::test_signal, npy, wav};
use spyhop_proofs::evaluation::distinction::Finding;
use spyhop_proofs::evaluation::listening::StudyPart;
use spyhop_proofs::random::seeded;

fn saved(report: &impl Serialize, edit: impl FnOnce(&mut Value)) -> ReportRequest {
    let mut report = serde_json::to_value(report).unwrap();
    edit(&mut report);
    ReportRequest { report: file("report.json", report.to_string()) }
}

/// The report is consistent and exports, and is not once `pointer` is set to `value`.
fn assert_rechecks(report: &impl Serialize, pointer: &str, value: Value) -> Recheck {
    assert_eq!(run(recheck, saved(report, |_| {})).unwrap().disagreements, []);
    let exports = run(export::export, saved(report, |_| {})).unwrap();
    assert_eq!(exports.svg.matches("<circle").count() + 1, exports.csv.lines().count());
    assert!(exports.cells.iter().all(|row| row.len() == exports.cells[0].len()));
    let edited = saved(report, |report| *report.pointer_mut(pointer).unwrap() = value);
    let found = run(recheck, edited).unwrap();
    assert!(!found.consistent, "{pointer}");
    found
}

fn from_json<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

#[test]
fn a_game_rechecks_and_so_does_one_that_was_cancelled() {
    let settings = || from_json(json!({ "rules": { "trials": 300 } }));
    let report = run(contests::game, settings()).unwrap();
    let found =
        assert_rechecks(&report, "/records/7/accepted", (!report.records[7].accepted).into());
    assert_eq!(
        (found.disagreeing, found.disagreements[0].path.as_str()),
        (1, "records[7].accepted")
    );

    let (result, mut progress) = watch(contests::game, settings(), 2);
    let cancelled = progress.pop().unwrap().report.unwrap();
    assert_eq!(
        (result.unwrap_err().fault, cancelled.status),
        (Fault::Cancelled, ReportStatus::Cancelled)
    );
    assert!(!cancelled.records.is_empty() && report.records.starts_with(&cancelled.records));
    assert_rechecks(&cancelled, "/status", "complete".into());
}

#[test]
fn a_grid_rechecks() {
    let settings = json!({ "toy": { "capability": "threshold" }, "samples": [5], "repeats": 80 });
    assert_rechecks(&run(contests::grid, from_json(settings)).unwrap(), "/records/0/3", 0.5.into());
}

#[test]
fn what_is_no_report_of_ours_is_refused_by_name() {
    for (text, cause) in [
        ("a,b", "not a spyhop-report"),
        (r#"{"format":"spyhop-key","version":1}"#, "but \"spyhop-key\""),
        (r#"{"format":"spyhop-report","version":2}"#, "version 2"),
    ] {
        let refusal = run(recheck, ReportRequest { report: file("r.json", text) }).unwrap_err();
        assert!(
            refusal.message.starts_with("r.json: ") && refusal.message.contains(cause),
            "{refusal}"
        );
    }
}

#[cfg(feature = "prove")]
#[test]
fn a_real_models_report_has_each_proof_verified_again() {
    use crate::prove::ModelChoice;
    let model = include_bytes!("../../../../tests/fixtures/gcd/model.pt");
    let request = super::gcd::GcdRequest {
        model: Some(ModelChoice::File(file("model.pt", &model[..]))),
        rules: from_json(
            json!({ "trials": 60, "samples": 40, "evaluators": ["learned", "verifier"] }),
        ),
        ..Default::default()
    };
    let report = run(super::gcd::evaluate, request).unwrap();
    assert_eq!(report.summary[1].verdict, Some(Finding::Distinguishes));
    assert!(
        report.summary[1].budget.model_steps > 600
            && report.provenance.weights[0].sha256.len() == 64
    );
    let proved =
        report.records.iter().rposition(|it| it.accepted && it.evaluator.to_string() == "verifier");
    let place = format!("/records/{}/exchanges/0/answer/proof/0", proved.unwrap());
    let found = assert_rechecks(&report, &place, 777.into());
    assert!(
        found.proofs > 60
            && found.disagreements.iter().any(|it| it.recomputed == "\"bad_identity\"")
    );
}

fn task(answers: Option<&str>) -> task::TaskRequest {
    let table = "Capitals\r\n\r\nQuestion;Answer\r\n\"Of\nPeru?\";Lima\r\n=Chad?;N'Djamena\r\nMali?;Bamako\r\nLaos?;Vientiane";
    task::TaskRequest {
        table: file("table.csv", table),
        answers: answers.map(|text| file("answers", text)),
        given: None,
        model: Some("<mine>".into()),
        ignore_case: Some(true),
        rules: Some(from_json(json!({ "trials": 200 }))),
    }
}

#[test]
fn exported_queries_come_back_as_csv_or_json_lines_and_gaps_fail() {
    let export = |json_lines| {
        run(task::queries, task::QueriesRequest { table: task(None).table, json_lines }).unwrap()
    };
    assert!(!export(None).contains("Lima") && export(None).contains("\"'=Chad?\""));
    let csv = export(None).replace("u?\",", "u?\",LIMA").replace("d?\",", "d?\",N'Djamena");
    let lines =
        export(Some(true)).replacen("null", "\"lima\"", 1).replacen("null", "\"n'djamena\"", 1);
    let [report, same] = [csv, lines].map(|text| run(task::evaluate, task(Some(&text))).unwrap());
    assert_eq!(report.summary, same.summary);
    let list = r#"[{"Query": "Of\nPeru?", "Answer": "Lima"}, {"id": 2, "answer": "N'Djamena"}]"#;
    assert_eq!(report.summary, run(task::evaluate, task(Some(list))).unwrap().summary);
    assert!((report.summary[0].model.rate - 0.5).abs() < 0.12);
    assert_eq!(
        report.provenance.skipped,
        ["2 of the 4 queries have no answer, and count as failures"]
    );
    assert_rechecks(&report, "/records/0/exchanges/0/query", "Togo?".into());
    assert!(run(export::export, saved(&report, |_| {})).unwrap().svg.contains("&lt;mine&gt;"));
    let refusal = run(task::evaluate, task(Some("id,answer\n1,a\n1,b"))).unwrap_err();
    assert_eq!(refusal.message, "answers: line 3: this query already has another answer");
}

#[test]
fn a_live_model_is_asked_until_the_adaptive_evaluator_is_content() {
    let (mut given, mut rounds) = (Vec::new(), 0);
    let request = |given: &Vec<_>| task::TaskRequest { given: Some(given.clone()), ..task(None) };
    while let open @ [_, ..] = &run(task::unanswered, request(&given)).unwrap()[..] {
        let answer = |query: &str| ["Lima", "Bamako"][usize::from(query == "Mali?")].to_owned();
        given.extend(open.iter().map(|(place, query)| (*place, Some(answer(query)))));
        rounds += 1;
    }
    let report = run(task::evaluate, request(&given)).unwrap();
    let asked: u64 = report.summary.iter().map(|outcome| outcome.budget.queries).sum();
    assert_eq!((rounds, asked, report.summary[3].model.successes), (4, given.len() as u64, 0));
    assert!(run(task::evaluate, task(None)).unwrap_err().message.contains("file of answers"));
}

fn vectors(name: &str, rows: &[Vec<f64>]) -> Vec<FileRef> {
    vec![file(name, npy::write(rows))]
}

#[test]
fn the_golden_distance_holds_through_npy_files() {
    let golden = include_bytes!("../../../../tests/fixtures/wham/vectors.safetensors");
    let (length, rest) = golden.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let header: Value = serde_json::from_slice(header).unwrap();
    let tensor = |name: &str| -> Vec<Vec<f64>> {
        let [start, end]: [usize; 2] = from_json(header[name]["data_offsets"].clone());
        let values: Vec<f64> = match header[name]["dtype"].as_str() {
            Some("F64") => {
                data[start..end].as_chunks().0.iter().map(|&it| f64::from_le_bytes(it)).collect()
            }
            _ => data[start..end]
                .as_chunks()
                .0
                .iter()
                .map(|&it| f32::from_le_bytes(it).into())
                .collect(),
        };
        values.chunks(12).map(Vec::from).collect()
    };
    let (reference, other) =
        (vectors("a.npy", &tensor("fad.a")), vectors("b.npy", &tensor("fad.b")));
    let report = run(fad::compare, FadRequest { reference, other, ..Default::default() }).unwrap();
    let found = &report.summary.rows[0].figures;
    assert!((found.fad - tensor("fad.value")[0][0]).abs() < 1e-6);
    assert_eq!((found.counts[0].clips, found.counts[1].clips, found.equal_clips), (60, 45, 30));
    assert_rechecks(&report, "/records/3/vectors/0/0", 9.0.into());
}

/// Clips of four clicks, about `interval_s` apart.
fn clips(folder: &str, count: u64, interval_s: f64, rate: u32) -> Vec<FileRef> {
    let clip = |at| {
        let rng = &mut seeded(at, 0);
        let times =
            [0.0, 1.0, 2.0, 3.0].map(|step| 0.2 + interval_s * (step + 0.1 * rng.random::<f64>()));
        let mut sound = test_signal(&times, 1.2 + at as f64 / 500.0, rate);
        sound.samples.iter_mut().for_each(|sample| *sample += 0.002 * rng.random::<f32>());
        file(&format!("{folder}{at}.wav"), wav::write(&sound, &[]))
    };
    (0..count).map(clip).collect()
}

#[test]
fn audio_is_compared_without_the_files_that_cannot_be_read() {
    let mut other = clips("", 4, 0.1, 44_100);
    other.push(file("notes.wav", "no audio"));
    let request = FadRequest { reference: clips("", 6, 0.25, 44_100), other, ..Default::default() };
    let report = run(fad::compare, request.clone()).unwrap();
    assert!(report.provenance.skipped[0].starts_with("notes.wav: "));
    assert!(report.summary.rows[0].figures.warnings[0].contains("4 vectors of 20 dimensions"));
    let chosen = run(fad::choose, request.clone()).unwrap().summary;
    assert_eq!((chosen.rows.len(), chosen.ratios[0].0.as_str()), (2, "acoustic features"));

    let refusal = |reference, other| {
        run(fad::compare, FadRequest { reference, other, ..Default::default() })
            .unwrap_err()
            .message
    };
    let wide = |width| vectors("x.npy", &[vec![0.0; width], vec![1.0; width]]);
    assert!(refusal(request.reference, wide(20)).contains("both sides"));
    assert!(refusal(wide(2), wide(3)).contains("3 dimensions, and the reference 2"));
    assert!(refusal(wide(2), vectors("y.npy", &[vec![0.0; 2]])).contains("two vectors"));
}

#[test]
fn a_wrong_rhythm_is_caught_and_the_controls_behave() {
    let (natural, generated) = (clips("", 90, 0.25, 44_100), clips("", 30, 0.1, 44_100));
    let report =
        run(codas::evaluate, codas::CodasRequest { natural, generated, ..Default::default() })
            .unwrap();
    let rhythm = report.summary.iter().rfind(|point| point.aspect == "rhythm").unwrap();
    assert_eq!((rhythm.samples, rhythm.model.verdict), (30, Finding::Distinguishes));
    assert_eq!(
        (rhythm.fake.verdict, rhythm.real.verdict),
        (Finding::Distinguishes, Finding::Undecided)
    );
    assert_rechecks(&report, "/records/1/decisions", "".into());
}

#[test]
fn a_probe_reads_rhythm_and_refuses_a_label_that_is_the_recorder() {
    let request = |rate| {
        let day = |day| {
            [("slow", 0.25, 44_100), ("fast", 0.1, rate)].map(|(label, interval_s, rate)| {
                clips(&format!("{label}/{day}/"), 4, interval_s, rate)
            })
        };
        let files = (0..4).flat_map(day).flatten().collect();
        probe::ProbeRequest { files, embedding: from_json("rhythm".into()), ..Default::default() }
    };
    let report = run(probe::probe, request(44_100)).unwrap();
    let scores: Vec<_> =
        report.summary.iter().map(|it| (it.embedding.as_str(), it.accuracy > 0.9)).collect();
    assert_eq!(scores, [("majority", false), ("random vectors", false), ("rhythm features", true)]);
    assert_rechecks(&report, "/records/0/predictions/rhythm features/0", "other".into());
    assert!(
        run(probe::probe, request(48_000)).unwrap_err().message.contains("recorder are confounded")
    );

    let rows = (0..12).map(|at| format!("{at}.WAV;{};{}\n", at % 2, at / 4));
    let labels = Some(file(
        "labels.csv",
        ["File;Kind;Day\n".into()].into_iter().chain(rows).collect::<String>(),
    ));
    let files =
        (0..12).flat_map(|at| vectors(&format!("{at}.npy"), &[vec![f64::from(at % 2)]])).collect();
    let request =
        probe::ProbeRequest { files, labels, label: Some("kind".into()), ..Default::default() };
    assert!(run(probe::probe, request.clone()).unwrap_err().message.contains("has no group"));
    let report =
        run(probe::probe, probe::ProbeRequest { group: Some("day".into()), ..request }).unwrap();
    assert_eq!(
        (report.summary[0].embedding.as_str(), report.summary[0].accuracy),
        ("imported vectors", 1.0)
    );
}

#[test]
fn a_study_holds_no_key_and_a_listener_who_hears_the_difference_scores_full_marks() {
    let (natural, synthetic) = (clips("whale", 9, 0.25, 48_000), clips("robot", 9, 0.1, 32_000));
    let built = run(study::build, study::StudyRequest { natural, synthetic, ..Default::default() })
        .unwrap();
    let header =
        String::from_utf8_lossy(built.study.0.split(|&byte| byte == b'\n').next().unwrap());
    assert!(["whale", "robot", "answer", "seed"].iter().all(|word| !header.contains(word)));
    let open = |bytes: &[u8]| run(study::open, study::ListenRequest { study: file("s", bytes) });
    assert!(open(&built.study.0[..9999]).unwrap_err().message.contains("cut short"));
    let opened = open(&built.study.0).unwrap();

    let is_fast = |clip: &crate::Bytes| {
        let sound =
            Recording::open(std::io::Cursor::new(clip.0.clone())).unwrap().read_all().unwrap();
        spyhop_audio::embedding::profile(&sound)[1] < -0.8
    };
    let choose = |question: &study::StudyQuestion| {
        assert_eq!(question.pictures.is_empty(), question.part != StudyPart::Spectrograms);
        u8::from(is_fast(question.clips.last().unwrap()))
    };
    let choices: Vec<u8> = opened.questions.iter().map(choose).collect();
    let sheet = |listener: &str, study: &str| {
        let sheet = json!({ "format": "spyhop-answers", "version": 1, "study": study, "listener": listener, "choices": choices });
        file("answers.json", sheet.to_string())
    };
    let key = file("key.json", serde_json::to_vec(&built.key).unwrap());
    let merge = |files| run(study::merge, study::MergeRequest { files });
    let report = merge(vec![sheet("a", &opened.id), key.clone(), sheet("b", &opened.id)]).unwrap();
    assert!(
        report.summary.iter().all(|part| (part.accuracy.successes, part.accuracy.trials) == (6, 6))
    );
    assert_rechecks(&report, "/records/0/choices/0", (1 - choices[0]).into());
    assert!(merge(vec![key, sheet("a", "another")]).unwrap_err().message.contains("another study"));
}
