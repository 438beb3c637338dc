use super::*;
use rand::RngExt;

fn clips(describe: impl Fn(usize) -> [usize; 3]) -> Vec<ProbeRecord> {
    let clip = |at| {
        let [label, group, recorder] = describe(at).map(|value| value.to_string());
        ProbeRecord { label, group, recorder, ..ProbeRecord::default() }
    };
    (0..240).map(clip).collect()
}

fn probe(mut clips: Vec<ProbeRecord>, vectors: &[Vec<f64>]) -> Vec<ProbeScore> {
    let split = Split::new(&clips, 1);
    for fold in 0..split.folds {
        let mut fit = split.start(fold, vectors);
        (0..25).for_each(|_| fit.epoch());
        for (at, label) in fit.predictions {
            assert!(clips[at].predictions.insert("head".into(), vec![label]).is_none());
        }
    }
    for (clip, label) in clips.iter_mut().zip(split.majority()) {
        clip.predictions.insert("majority".into(), vec![label]);
    }
    scores(&clips)
}

#[test]
fn the_head_learns_what_no_line_can_separate() {
    let rng = &mut seeded(1, 0);
    let corner =
        |at: usize| [at & 1, at >> 1 & 1].map(|bit| bit as f64 + 0.3 * rng.random::<f64>());
    let vectors: Vec<Vec<f64>> = (0..240).map(corner).map(Vec::from).collect();
    let found = probe(clips(|at| [(at ^ at >> 1) & 1, at / 20, 0]), &vectors);
    assert!(found[0].accuracy > 0.97 && found[0].interval.low > 0.9, "{found:?}");
    assert_eq!((found[1].accuracy, found[1].balanced_accuracy), (0.5, 0.5));
}

#[test]
fn an_embedding_that_knows_only_the_group_scores_only_when_groups_are_ignored() {
    let one_hot = |at: usize| (0..24).map(|group| f64::from(group == at / 10)).collect();
    let vectors: Vec<Vec<f64>> = (0..240).map(one_hot).collect();
    assert!(probe(clips(|at| [at / 10 % 2, at, 0]), &vectors)[0].accuracy > 0.95);
    assert!(probe(clips(|at| [at / 10 % 2, at / 10, 0]), &vectors)[0].accuracy < 0.75);
}

#[test]
fn confounded_labels_get_no_score() {
    let refusal = |clips: Vec<_>| usable_labels(&clips, 5).unwrap_err().to_string();
    assert!(refusal(clips(|at| [at % 2, at % 2, 0])).starts_with("label and group are confounded"));
    assert!(refusal(clips(|at| [at % 2, at % 24, at % 2])).starts_with("label and recorder are"));
    assert!(refusal(clips(|at| [at % 2, at % 24, at % 4])).starts_with("label and recorder are"));
    assert!(refusal(clips(|at| [at, at, 0])).contains("two labels"));
    assert_eq!(usable_labels(&clips(|at| [at % 2, at / 9, at % 3]), 5).unwrap(), ["0", "1"]);
    // A rare label is dropped, and a common one is no sign of a confound.
    let lopsided = clips(|at| [usize::from(at < 8) + usize::from(at < 2), at, 0]);
    assert_eq!(usable_labels(&lopsided, 5).unwrap(), ["0", "1"]);
}
