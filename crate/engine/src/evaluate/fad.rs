//! The Fréchet audio distance between two sets, and the thesis's two experiments with it.

use super::clips::{Contents, Embedding, MAX_NUMBERS, Reader, WHOLE};
use super::report::{Evaluation, Provenance, Report, ReportKind, checked_seed};
use super::sound_model::SoundModel;
use crate::{FileRef, JobError, Result, within};
use serde::{Deserialize, Serialize};
use spyhop_audio::fad::{Clip, Comparison, Fad};
use spyhop_audio::{Sound, denoise, frechet};
use ts_rs::TS;

/// What must be said wherever one of these distances is shown.
pub const CAUTION: &str = "Distances compare only within one embedding and one reference. \
                           These are not the thesis's figures, which used CLAP and its own codas.";

const REFERENCE: &str = "reference";
const DENOISED: &str = "denoised";
const NOISE: &str = "noise only";
const IMPORTED: &str = "imported vectors";

/// A source of sounds to be translated.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct SoundSource {
    /// Its name, such as a species.
    pub name: String,
    /// Its clips.
    pub files: Vec<FileRef>,
}

/// Compares sets of audio or `.npy` files with a reference. Each job reads the fields that it needs.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct FadRequest {
    /// The natural codas. If this is one `.npy` file, each of its rows is a clip.
    pub reference: Vec<FileRef>,
    /// The set to compare with them.
    pub other: Vec<FileRef>,
    /// The sources to translate.
    pub sources: Vec<SoundSource>,
    /// The embeddings of audio; the acoustic features if there are none.
    pub embeddings: Vec<Embedding>,
    /// The model's files; with none, the shipped WhAM-mini.
    pub model: Vec<FileRef>,
    /// The files of the model before its fine-tuning. With none, a WhAM-mini is compared with an
    /// untrained one, and the published model with nothing.
    pub base: Vec<FileRef>,
    /// Bootstrap resamples. If absent 200, or 40 where a set's covariance has a rank over 200.
    pub resamples: Option<usize>,
    /// 1 if absent.
    pub seed: Option<u64>,
}

/// The settings of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FadSettings {
    /// Bootstrap resamples.
    pub resamples: usize,
    /// The seed of the resampling, and of any generation.
    pub seed: u64,
    /// The embeddings whose features are put in units of the reference's deviations.
    pub standardised: Vec<String>,
}

/// One clip in one embedding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FadRecord {
    /// The embedding's name.
    pub embedding: String,
    /// The set's name.
    pub set: String,
    /// The clip's name.
    pub name: String,
    /// Its vectors.
    pub vectors: Vec<Vec<f64>>,
}

/// The distance of one set from the reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FadRow {
    /// The figures.
    #[serde(flatten)]
    pub figures: Fad,
    /// The embedding's name.
    pub embedding: String,
    /// The set's name.
    pub set: String,
}

/// The results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FadSummary {
    /// Each set in each embedding.
    pub rows: Vec<FadRow>,
    /// When choosing an embedding: for each, the distance of the noise over that of the denoised
    /// codas. The greater it is, the more the embedding attends to the coda.
    pub ratios: Vec<(String, f64)>,
    /// What the figures are not.
    pub caution: String,
}

/// The report of a run.
pub type FadReport = Report<FadSettings, FadSummary, FadRecord>;

/// Gathers the records of a run.
struct Sets<'a> {
    reader: Reader<'a>,
    embeddings: Vec<Embedding>,
    records: Vec<FadRecord>,
    run: &'a Evaluation<FadReport>,
}

impl<'a> Sets<'a> {
    async fn new(
        request: &FadRequest,
        translates: bool,
        run: &'a Evaluation<FadReport>,
    ) -> Result<Self> {
        within("resamples", request.resamples.unwrap_or(0), 0..=10_000)?;
        let mut embeddings = Vec::new();
        for embedding in request
            .embeddings
            .iter()
            .chain(request.embeddings.is_empty().then_some(&Embedding::Acoustic))
        {
            embeddings.extend((!embeddings.contains(embedding)).then_some(*embedding));
        }
        let needs_model = translates || embeddings.iter().any(|embedding| embedding.is_learned());
        let reader = Reader::new(needs_model.then_some(&request.model), run).await?;
        Ok(Self { reader, embeddings, records: Vec::new(), run })
    }

    fn push(&mut self, embedding: String, set: &str, name: String, vectors: Vec<Vec<f64>>) {
        self.records.push(FadRecord { embedding, set: set.into(), name, vectors });
    }

    async fn add(&mut self, set: &str, name: &str, sounds: &[Sound]) -> Result<()> {
        if sounds.iter().any(Sound::is_silent) {
            self.reader.provenance.skipped.push(format!("{name}: in the set {set:?} it is silent"));
            return Ok(());
        }
        for embedding in self.embeddings.clone() {
            let vectors = self.reader.embed(embedding, sounds).await?;
            self.push(self.reader.name(embedding)?, set, name.into(), vectors);
        }
        Ok(())
    }

    /// Adds files as they are, then hands each one's audio to `derive`, which may add more sets.
    async fn add_files(
        &mut self,
        set: &str,
        files: &[FileRef],
        mut derive: impl AsyncFnMut(&mut Self, &str, &[Sound]) -> Result<()>,
    ) -> Result<()> {
        let (before, mut numbers) = (self.records.len(), 0);
        for (at, file) in files.iter().enumerate() {
            self.run.announce(&format!("Embedding: {set}"), at, files.len());
            let (contents, counted) = (self.reader.read(file, WHOLE), self.records.len());
            match self.reader.or_skip(contents)? {
                Some(Contents::Sounds(sounds)) => {
                    self.add(set, &file.name, &sounds).await?;
                    derive(self, &file.name, &sounds).await?;
                }
                Some(Contents::Vectors(rows)) if files.len() == 1 => {
                    for (row, vector) in (1..).zip(rows) {
                        self.push(IMPORTED.into(), set, format!("row {row}"), vec![vector]);
                    }
                }
                Some(Contents::Vectors(rows)) => {
                    self.push(IMPORTED.into(), set, file.name.clone(), rows)
                }
                None => {}
            }
            numbers += self.records[counted..]
                .iter()
                .flat_map(|it| &it.vectors)
                .map(Vec::len)
                .sum::<usize>();
            within("the count of numbers in a set", numbers, 0..=MAX_NUMBERS / 2)?;
            self.run.breathe().await?;
        }
        match self.records.len() > before {
            true => Ok(()),
            false => Err(self.reader.too_few(format!("the set {set:?} has no clip"))),
        }
    }

    async fn conclude(self, request: &FadRequest) -> Result<FadReport> {
        let fixed = self.embeddings.iter().filter(|embedding| !embedding.is_learned());
        let standardised =
            fixed.map(|&embedding| self.reader.name(embedding)).collect::<Result<_>>()?;
        let vectors = || self.records.iter().flat_map(|record| &record.vectors);
        let rank = vectors().count().min(vectors().map(Vec::len).max().unwrap_or(0));
        let settings = FadSettings {
            resamples: request.resamples.unwrap_or(if rank > 200 { 40 } else { 200 }),
            seed: request.seed.unwrap_or(1),
            standardised,
        };
        summarise(settings, self.reader.provenance, self.records, self.run).await
    }
}

/// The distance of `other` from the reference.
pub async fn compare(request: FadRequest, run: Evaluation<FadReport>) -> Result<FadReport> {
    let mut sets = Sets::new(&request, false, &run).await?;
    sets.add_files(REFERENCE, &request.reference, async |_, _, _| Ok(())).await?;
    sets.add_files("other", &request.other, async |_, _, _| Ok(())).await?;
    sets.conclude(&request).await
}

/// Chooses an embedding as the thesis does: the codas should lie near their denoised selves, and
/// far from the noise that was taken out.
pub async fn choose(request: FadRequest, run: Evaluation<FadReport>) -> Result<FadReport> {
    let mut sets = Sets::new(&request, false, &run).await?;
    let split = async |sets: &mut Sets, name: &str, sounds: &[Sound]| {
        let clean: Vec<Sound> = sounds.iter().map(denoise::subtract_background).collect();
        let rest = |(whole, clean): (&Sound, &Sound)| {
            let samples = whole.samples.iter().zip(&clean.samples).map(|(all, part)| all - part);
            Sound { samples: samples.collect(), rate: whole.rate }
        };
        sets.add(DENOISED, name, &clean).await?;
        sets.add(NOISE, name, &sounds.iter().zip(&clean).map(rest).collect::<Vec<_>>()).await
    };
    sets.add_files(REFERENCE, &request.reference, split).await?;
    sets.conclude(&request).await
}

/// Each source's distance from the reference: as it is, through the codec alone, translated by
/// the model without its fine-tuning, and translated.
pub async fn translate(request: FadRequest, run: Evaluation<FadReport>) -> Result<FadReport> {
    within("the number of sources", request.sources.len(), 1..=100)?;
    let mut sets = Sets::new(&request, true, &run).await?;
    let (ablation, base) = match &request.base[..] {
        [] => ("untrained", sets.reader.model().untrained(&run).await?),
        files => (
            "no fine-tuning",
            Some(SoundModel::load(files, &mut sets.reader.provenance, &run).await?),
        ),
    };
    let mut seeds = checked_seed(request.seed.unwrap_or(1))?..;
    sets.add_files(REFERENCE, &request.reference, async |_, _, _| Ok(())).await?;
    for SoundSource { name: source, files } in &request.sources {
        let translate = async |sets: &mut Sets, name: &str, sounds: &[Sound]| {
            let mut stages =
                [("codec only", Vec::new()), (ablation, Vec::new()), ("translated", Vec::new())];
            for (sound, seed) in sounds.iter().zip(&mut seeds) {
                stages[0].1.push(sets.reader.model().reconstruct(sound, &run).await?);
                if let Some(base) = &base {
                    stages[1].1.push(base.generate(Some(sound), seed, &run).await?);
                }
                stages[2].1.push(sets.reader.model().generate(Some(sound), seed, &run).await?);
            }
            for (stage, sounds) in stages.into_iter().filter(|stage| !stage.1.is_empty()) {
                sets.add(&format!("{source}: {stage}"), name, &sounds).await?;
            }
            Ok(())
        };
        sets.add_files(&format!("{source}: before"), files, translate).await?;
    }
    sets.conclude(&request).await
}

/// Compares every set in `records` with the reference of its embedding.
pub(super) async fn summarise(
    settings: FadSettings,
    provenance: Provenance,
    records: Vec<FadRecord>,
    run: &Evaluation<FadReport>,
) -> Result<FadReport> {
    checked_seed(settings.seed)?;
    within("resamples", settings.resamples, 0..=10_000)?;
    let mut names: Vec<(&str, &str)> = Vec::new();
    for FadRecord { embedding, set, .. } in records.iter().filter(|it| it.set != REFERENCE) {
        let name = (embedding.as_str(), set.as_str());
        names.extend((!names.contains(&name)).then_some(name));
    }
    if names.is_empty()
        || records.iter().any(|it| (it.embedding == IMPORTED) != (names[0].0 == IMPORTED))
    {
        return Err(JobError::input("give audio on both sides, or .npy embeddings on both"));
    }
    let mut rows = Vec::new();
    for &(embedding, set) in &names {
        let sets =
            pair(&records, embedding, set, settings.standardised.iter().any(|it| it == embedding))?;
        let too_few =
            || JobError::input(format!("the reference and {set:?} each need two vectors or more"));
        let mut comparison =
            Comparison::new([&sets[0], &sets[1]], settings.resamples, settings.seed)
                .ok_or_else(too_few)?;
        while comparison.advance() {
            let done = 1000 * rows.len() + (1000.0 * comparison.progress()) as usize;
            run.at("Resampling", done, 1000 * names.len()).await?;
        }
        rows.push(FadRow {
            figures: comparison.finish(),
            embedding: embedding.into(),
            set: set.into(),
        });
    }
    let ratio = |noise: &FadRow| {
        let clean =
            rows.iter().find(|row| row.set == DENOISED && row.embedding == noise.embedding)?;
        Some((noise.embedding.clone(), noise.figures.fad / clean.figures.fad.max(1e-9)))
    };
    let ratios = rows.iter().filter(|row| row.set == NOISE).filter_map(ratio).collect();
    let summary = FadSummary { rows, ratios, caution: CAUTION.into() };
    Ok(Report::new(ReportKind::Fad, provenance, settings, summary, records))
}

/// The clips of the reference and of `set`, whose vectors all have one length.
fn pair(
    records: &[FadRecord],
    embedding: &str,
    set: &str,
    standardise: bool,
) -> Result<[Vec<Clip>; 2]> {
    let of = |set| records.iter().filter(move |it| it.embedding == embedding && it.set == set);
    let width = of(REFERENCE).flat_map(|it| &it.vectors).next().map_or(1, Vec::len);
    within("the number of dimensions", width, 1..=4096)?;
    for record in of(REFERENCE).chain(of(set)) {
        let is_odd =
            |vector: &&Vec<f64>| vector.len() != width || vector.iter().any(|x| x.abs() > 1e30);
        if let Some(odd) = record.vectors.iter().find(is_odd) {
            let (name, found) = (&record.name, odd.len());
            return Err(JobError::input(format!(
                "{name} of {:?} has {found} dimensions, and the reference {width}; all must agree and lie within ±1e30",
                record.set
            )));
        }
    }
    let reference: Vec<Vec<f64>> = of(REFERENCE).flat_map(|it| it.vectors.clone()).collect();
    Ok([REFERENCE, set].map(|set| {
        let all: Vec<Vec<f64>> = of(set).flat_map(|it| it.vectors.clone()).collect();
        let scaled = standardise.then(|| frechet::standardise(&all, &reference)).flatten();
        let mut vectors = scaled.unwrap_or(all).into_iter();
        of(set).map(|record| vectors.by_ref().take(record.vectors.len()).collect()).collect()
    }))
}
