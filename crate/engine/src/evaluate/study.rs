//! Listening tests: building a study, opening it for a listener, and merging the answers.
//!
//! A study file is one line of JSON, then its clips as 16-bit samples in the order of the
//! questions. It holds no names and no answers: those are in a key that the researcher keeps.

use super::clips::Reader;
use super::report::{
    Evaluation, Fingerprint, MAX_FILE_MB, Provenance, Report, ReportKind, VERSION, parse,
};
use crate::{Bytes, FileRef, JobError, Result, Run, within};
use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use spyhop_audio::picture::Picture;
use spyhop_audio::{RATE, Sound, blind, wav};
use spyhop_proofs::evaluation::listening::{
    self, KeyItem, MAX_PLAYS, PartResult, Sheet, StudyPart,
};
use ts_rs::TS;

const STUDY: &str = "spyhop-study";
const KEY: &str = "spyhop-key";
const ANSWERS: &str = "spyhop-answers";
const MAX_QUESTIONS: usize = 300;
/// Every clip is cut to the shortest, so one that is shorter than this is left out.
const SHORTEST_S: f64 = 1.0;

/// Builds a study.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct StudyRequest {
    /// Natural clips.
    pub natural: Vec<FileRef>,
    /// Synthetic clips. One with a natural clip's name is paired with it. With none, the model
    /// makes a variation of each natural clip.
    pub synthetic: Vec<FileRef>,
    /// The model's files; with none, the shipped WhAM-mini.
    pub model: Vec<FileRef>,
    /// What listeners see as its name.
    pub title: Option<String>,
    /// The questions in each part: pairs by ear, single clips, and pairs with spectrograms.
    /// If absent, the clips are shared out evenly.
    pub questions: Option<[u32; 3]>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    title: String,
    /// The samples in every clip, at [`RATE`].
    length: usize,
    parts: Vec<StudyPart>,
}

/// The answers to a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct StudyKey {
    /// Always `spyhop-key`.
    pub format: String,
    /// The version of this form.
    pub version: u32,
    /// The SHA-256 of the study's file.
    pub study: String,
    /// Its name.
    pub title: String,
    /// Where its clips came from.
    pub provenance: Provenance,
    /// Its questions.
    pub items: Vec<KeyItem>,
}

/// A new study.
#[derive(Clone, Debug, Serialize, TS)]
pub struct BuiltStudy {
    /// The file to send out.
    pub study: Bytes,
    /// The file to keep, as JSON.
    pub key: StudyKey,
}

type Named = (String, Sound);

async fn read_clips(
    files: &[FileRef],
    most: usize,
    reader: &mut Reader<'_>,
    run: &Evaluation<()>,
) -> Result<Vec<Named>> {
    let mut clips = Vec::new();
    for (at, file) in files.iter().enumerate() {
        run.at("Reading", at, files.len()).await?;
        match reader.clip(file)? {
            Some(sound) if sound.duration_s() >= SHORTEST_S => {
                clips.push((file.name.clone(), sound))
            }
            Some(_) => {
                reader.provenance.skipped.push(format!("{}: it is under {SHORTEST_S} s", file.name))
            }
            None => {}
        }
        if clips.len() == most {
            break;
        }
    }
    Ok(clips)
}

/// Builds a study with coins that nobody can replay, since a seed would be an answer key.
pub async fn build(mut request: StudyRequest, run: Evaluation<()>) -> Result<BuiltStudy> {
    let asked = request
        .questions
        .map(|counts| counts.iter().fold(0u32, |sum, n| sum.saturating_add(*n)) as usize);
    let most =
        within("the number of questions", asked.unwrap_or(MAX_QUESTIONS), 1..=MAX_QUESTIONS)?;
    let (secret, is_live) = (&mut run.fresh_rng(), request.synthetic.is_empty());
    let mut reader = Reader::new(is_live.then_some(&request.model), &run).await?;
    request.synthetic.shuffle(secret);
    let mut synthetic = read_clips(&request.synthetic, most, &mut reader, &run).await?;
    let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    let partner =
        |clips: &[Named], name: &str| clips.iter().position(|clip| stem(&clip.0) == stem(name));
    // Natural clips with a partner of the same name come first, and take it.
    request.natural.shuffle(secret);
    request.natural.sort_by_key(|file| partner(&synthetic, &file.name).is_none());
    let wanted = if is_live { most } else { synthetic.len().max(1) };
    let natural = read_clips(&request.natural, wanted, &mut reader, &run).await?;
    let (count, mut couples) = (natural.len(), Vec::new());
    for (name, sound) in natural {
        let other = if is_live {
            run.announce("Making synthetic codas", couples.len(), count);
            let seed = secret.random::<u32>().into();
            let made = reader.model().generate(Some(&sound), seed, &run).await?;
            (format!("a variation of {name} with seed {seed}"), made)
        } else if synthetic.is_empty() {
            break;
        } else {
            synthetic.swap_remove(partner(&synthetic, &name).unwrap_or(0))
        };
        couples.push([(name, sound), other]);
    }
    let share = couples.len() as u32 / 3;
    let counts = request.questions.unwrap_or([couples.len() as u32 - 2 * share, share, share]);
    let questions =
        listening::plan(couples, counts, secret).map_err(|error| reader.too_few(error))?;

    let (mut items, mut sounds) = (Vec::new(), Vec::new());
    for (part, answer, clips) in questions {
        let (sources, clips): (_, Vec<Sound>) = clips.into_iter().unzip();
        items.push(KeyItem { part, answer, sources });
        sounds.extend(clips);
    }
    let mut equaliser = blind::Equaliser::new(&sounds);
    for (at, sound) in sounds.iter().enumerate() {
        run.at("Making the clips alike", at, sounds.len()).await?;
        equaliser.add(sound, secret);
    }
    let sounds = equaliser.finish();
    let title = request.title.unwrap_or("Natural or synthetic?".into());
    let header = Header {
        format: STUDY.into(),
        version: VERSION,
        title: title.clone(),
        length: sounds[0].samples.len(),
        parts: items.iter().map(|item| item.part).collect(),
    };
    let mut study = serde_json::to_vec(&header)?;
    study.push(b'\n');
    let samples = sounds.iter().flat_map(|sound| &sound.samples);
    study.extend(samples.flat_map(|sample| ((sample * 32767.0).round() as i16).to_le_bytes()));
    let (id, provenance) = (Fingerprint::of("", &study).sha256, reader.provenance);
    let key =
        StudyKey { format: KEY.into(), version: VERSION, study: id, title, provenance, items };
    Ok(BuiltStudy { study: Bytes(study), key })
}

/// Opens a study.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ListenRequest {
    /// Its file.
    pub study: FileRef,
}

/// One question as a listener meets it.
#[derive(Clone, Debug, Serialize, TS)]
pub struct StudyQuestion {
    /// Its part.
    pub part: StudyPart,
    /// Its one or two clips, as WAV files.
    pub clips: Vec<Bytes>,
    /// Their pictures, in the part that shows them.
    pub pictures: Vec<Picture>,
}

/// A study as a listener meets it.
#[derive(Clone, Debug, Serialize, TS)]
pub struct OpenStudy {
    /// The SHA-256 of its file, which an answer sheet must state.
    pub id: String,
    /// Its name.
    pub title: String,
    /// How often each clip may be played.
    pub max_plays: u32,
    /// Its questions.
    pub questions: Vec<StudyQuestion>,
    /// An order for this listener: part by part, and shuffled within each.
    pub order: Vec<usize>,
}

/// Decodes a study, and draws an order for one listener.
pub async fn open(request: ListenRequest, run: Run<()>) -> Result<OpenStudy> {
    let bytes = run.read(&request.study, MAX_FILE_MB)?;
    let in_file = |error: JobError| error.within(&request.study.name);
    let (line, samples) =
        bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
    let Header { title, length, parts, .. } = parse(line, STUDY).map_err(in_file)?;
    within("the number of questions", parts.len(), 1..=MAX_QUESTIONS).map_err(in_file)?;
    within("the samples in a clip", length, 1..=10 * RATE as usize).map_err(in_file)?;
    let count = |part: &StudyPart| if *part == StudyPart::Mixed { 1 } else { 2 };
    if samples.len() != 1 + 2 * length * parts.iter().map(count).sum::<usize>() {
        return Err(in_file(JobError::input("the study is cut short or has been changed")));
    }
    let mut sounds = samples[1..].chunks(2 * length).map(|clip| {
        let samples =
            clip.as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32767.0);
        Sound { samples: samples.collect(), rate: RATE }
    });
    let mut questions = Vec::new();
    for &part in &parts {
        run.breathe().await?;
        let sounds: Vec<Sound> = sounds.by_ref().take(count(&part)).collect();
        let shown = sounds.iter().filter(|_| part == StudyPart::Spectrograms);
        questions.push(StudyQuestion {
            part,
            clips: sounds.iter().map(|sound| Bytes(wav::write(sound, &[]))).collect(),
            pictures: shown.map(|sound| Picture::of(sound, 400)).collect(),
        });
    }
    let mut order: Vec<usize> = (0..parts.len()).collect();
    order.shuffle(&mut run.fresh_rng());
    order.sort_by_key(|&at| parts[at]);
    Ok(OpenStudy {
        id: Fingerprint::of("", &bytes).sha256,
        title,
        max_plays: MAX_PLAYS,
        questions,
        order,
    })
}

/// Merges listeners' answers.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct MergeRequest {
    /// The study's key and the listeners' answer sheets, in any order.
    pub files: Vec<FileRef>,
}

/// The report of a study: its key, each part's result, and the sheets.
pub type ListeningReport = Report<Vec<KeyItem>, Vec<PartResult>, Sheet>;

/// Scores the sheets against the key.
pub async fn merge(request: MergeRequest, run: Run<()>) -> Result<ListeningReport> {
    #[derive(Deserialize)]
    struct Answers {
        study: String,
        #[serde(flatten)]
        sheet: Sheet,
    }
    let files = request.files.iter().map(|file| Ok((&file.name, run.read(file, 10)?)));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    let found =
        files.iter().enumerate().find_map(|(at, file)| Some((at, parse(&file.1, KEY).ok()?)));
    let (at, StudyKey { study, mut provenance, items, .. }) =
        found.ok_or_else(|| JobError::input("none of these files is a study's key"))?;
    files.remove(at);
    within("the number of answer sheets", files.len(), 1..=10_000)?;
    let mut sheets = Vec::new();
    for (name, bytes) in files {
        let answers: Answers = parse(&bytes, ANSWERS).map_err(|error| error.within(name))?;
        if answers.study != study {
            return Err(JobError::input(format!("{name}: these answers are to another study")));
        }
        provenance.data.push(Fingerprint::of(name, &bytes));
        sheets.push(answers.sheet);
    }
    let results = listening::merge(&items, &sheets)?;
    Ok(Report::new(ReportKind::Listening, provenance, items, results, sheets))
}
