/**
 * Each entry is what, by whom, on what terms, and perhaps a link.
 * @type {Record<string, [string, string, string, string?][]>}
 */
// prettier-ignore
export const CREDITS = {
  "Ideas": [
    ["On Proofs and Translation", "Orr Paradise, UC Berkeley, EECS-2025-92", "Implemented anew here"],
    ["Self-proving models", "Chapter 2 of the thesis, and arXiv 2405.15722", "The authors' code is under the MIT licence; none is copied", "https://arxiv.org/abs/2405.15722"],
    ["Two lectures at MIT, March 2026", "Goldwasser and Paradise, on self-proving models; Shafer, on verifying learning", "Implemented anew here"],
  ],
  "Weights": [
    ["The GCD provers", "Trained for Spyhop, on generated examples", "MIT"],
    ["WhAM-mini, which is not the published model", "Trained for Spyhop, on the data below", "MIT, with the data's credits"],
    ["The published WhAM", "Project CETI", "CC BY-NC-ND 4.0. Not hosted here: you bring the files", "https://zenodo.org/records/17633708"],
  ],
  "Data": [
    ["Sperm whale codas (DSWP)", "Dominica Sperm Whale Project; Paradise, Muralikrishnan, Chen, Flores García, Pardo, Diamant, Gruber, Gero and Goldwasser, NeurIPS 2025", "CC BY 4.0", "https://huggingface.co/datasets/orrp/DSWP"],
    ["Coda timings and types", "Sharma, Gero, Payne, Gruber, Rus, Torralba and Andreas, Nature Communications 15:3617 (2024); Dominica Sperm Whale Project", "CC BY 4.0", "https://doi.org/10.5281/zenodo.10817697"],
  ],
  "Software": [
    ["Spyhop", "Its contributors", "MIT"],
    ["burn", "Tracel AI", "MIT or Apache 2.0", "https://github.com/tracel-ai/burn"],
    ["Symphonia", "Its developers", "MPL 2.0", "https://github.com/pdeljanov/Symphonia"],
    ["The Fraunces typeface", "The Fraunces Project Authors", "SIL Open Font License 1.1"],
  ],
};
