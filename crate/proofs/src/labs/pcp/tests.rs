use proptest::prelude::*;

use super::cut::Cut;
use super::matrix::parity;
use super::properties::{self, Fault, Finding};
use super::rigidity::Small;
use super::wheel::{self, Claim};
use super::*;
use crate::labs::wire::damage;

fn accepted(verifier: &Verifier, proof: &Matrix) -> u32 {
    verifier.grade(proof).unwrap().unwrap().accepted
}

fn fault(finding: Finding) -> Option<Fault> {
    finding.err().map(|counterexample| counterexample.fault)
}

/// The faults found by the checkers of rectangularity, smoothness, ROP and RNL.
fn faults(verifier: &Verifier) -> [Option<Fault>; 4] {
    [
        fault(properties::rectangular(verifier)),
        fault(properties::smooth(verifier)),
        properties::oblivious(verifier).and_then(fault),
        fault(properties::neighbour_listing(verifier)),
    ]
}

#[test]
fn the_linearity_test_meets_its_table() {
    let verifier = linearity(3, Split::Halves).unwrap();
    let score = |f: fn(u32) -> u8| {
        let proof = Matrix::from_fn([8, 8], |[row, column]| f(row * 8 + column));
        (accepted(&verifier, &proof), proof.differences(&nearest_linear(&proof)).len())
    };
    assert_eq!(score(|x| parity(x & 0b101_011)), (4096, 0));
    assert_eq!(score(|x| parity(x & 0b101_011) ^ u8::from(x == 29)), (3910, 1));
    assert_eq!(score(|x| parity(x & 0b101_011) ^ u8::from(x == 0)), (3906, 1));
    assert_eq!(score(|x| u8::from(x.count_ones() > 3)), (2416, 22));
    assert_eq!(score(|x| parity((x / 8) & (x % 8))), (2080, 28));
    assert_eq!(score(|x| 1 - parity(x & 0b101_011)), (0, 32));
    assert_eq!(faults(&verifier), [None, None, None, Some(Fault::Twins)]);
    assert_eq!(verifier.shape().tau(), 0.0);
}

#[test]
fn splitting_the_coins_by_point_is_not_rectangular() {
    let found = properties::rectangular(&linearity(2, Split::Points).unwrap()).unwrap_err();
    let [a, b] = found.configurations[..] else { panic!("expected a pair") };
    assert_eq!((found.fault, a.coins.row, a.query), (Fault::Row, b.coins.row, b.query));
    assert_ne!(a.cell[0], b.cell[0]);
}

#[test]
fn the_low_degree_test_meets_its_values() {
    let verifier = low_degree(7, 2).unwrap();
    let score = |f: fn(u32, u32) -> u32| {
        accepted(&verifier, &Matrix::from_fn([7, 7], |[u, v]| (f(u, v) % 7) as u8))
    };
    assert_eq!(score(|u, v| u * v + 3 * u + 1), 2401);
    assert_eq!(score(|u, v| u * v + 3 * u + 1 + u32::from((u, v) == (2, 3))), 2209);
    assert_eq!(score(|u, v| u * u * v), 637);
    assert_eq!(faults(&verifier), [None, None, None, Some(Fault::Twins)]);
}

#[test]
fn every_low_degree_test_tells_its_degree_from_the_next() {
    for p in [2, 3, 5, 7, 11, 13u32] {
        for degree in 0..=p - 2 {
            let verifier = low_degree(p, degree).unwrap();
            let power = |exponent| {
                let entry = |[u, v]: Cell| (u64::from((u + v) % p).pow(exponent) % p as u64) as u8;
                accepted(&verifier, &Matrix::from_fn([p, p], entry))
            };
            // One degree higher passes only on the lines along which u + v is constant.
            assert_eq!((power(degree), power(degree + 1)), (p.pow(4), p.pow(3)));
        }
    }
}

#[test]
fn the_chapters_pattern_is_rectangular_smooth_and_listable() {
    let verifier = chapter_pattern();
    assert_eq!(verifier.heat(), vec![16; 16_384]);
    assert_eq!(faults(&verifier), [None; 4]);
    assert_eq!(properties::oblivious(&verifier), None);
    assert_eq!(verifier.shape().tau(), 5.0 / 7.0);
}

#[test]
fn the_wheel_has_hot_hubs_until_it_is_smoothed() {
    let verifier = wheel::verifier(Claim::Equal);
    assert_eq!(faults(&verifier), [None, Some(Fault::Uneven), None, None]);
    assert_eq!(verifier.heat()[..3], [512 / 64, 3, 3]);
    let vandalised = Matrix::from_fn([12, 12], |[i, j]| u8::from(i % 3 == 0 && j % 3 == 0));
    assert_eq!(accepted(&verifier, &vandalised), 128);
    assert_eq!(vandalised.differences(&wheel::nearest_perfect(None, &vandalised)).len(), 144 / 9);

    for window in 1..=8 {
        let smoothing = Smoothing::new(&verifier, window).unwrap();
        assert_eq!(smoothing.verifier.heat(), vec![window; 512]);
        assert_eq!(smoothing.verifier.shape().queries, 2 * window);
        assert_eq!(faults(&smoothing.verifier)[..3], [None; 3]);
        assert_eq!(accepted(&smoothing.verifier, &smoothing.lift(&vandalised)), 128);
    }
}

#[test]
fn the_forger_wins_at_a_window_of_one_and_no_other() {
    let verifier = wheel::verifier(Claim::Different);
    assert_eq!(accepted(&verifier, &wheel::best_proof(&verifier, None)), 12 * 16);
    for window in 1..=8 {
        let smoothing = Smoothing::new(&verifier, window).unwrap();
        let forgery = wheel::best_proof(&verifier, Some(&smoothing));
        let expected = if window == 1 { 16 * 16 } else { 12 * 16 };
        assert_eq!(accepted(&smoothing.verifier, &forgery), expected, "w = {window}");
    }
}

#[test]
fn a_rejection_names_its_check() {
    let verifier = wheel::verifier(Claim::Different);
    let smoothing = Smoothing::new(&verifier, 2).unwrap();
    let coins = Coins { row: 0, column: 0, row_half: 0, column_half: 0 };
    let failed = |proof: &Matrix| {
        smoothing.verifier.run(proof, coins).unwrap().verdict.unwrap().failed().copied()
    };
    let mut proof = Matrix::from_fn([32, 16], |_| 0);
    assert_eq!(failed(&proof), Some(Check::Predicate));
    proof[[0, 0]] = 1;
    assert_eq!(failed(&proof), Some(Check::Consistency));
    proof[[0, 1]] = 1;
    assert_eq!(failed(&proof), None);
}

/// One query into a 2 × 2 proof: the row coin picks the row, and the column coin the column.
fn tables() -> Tables {
    let coins = Coins { row: 2, column: 2, row_half: 1, column_half: 1 };
    Tables {
        version: 1,
        shape: Shape { proof: [2, 2], field: 2, coins, queries: 1 },
        queries: vec![vec![[0, 0]], vec![[0, 1]], vec![[1, 0]], vec![[1, 1]]],
        predicates: ["10", "01", "01", "10"].map(String::from).into(),
        parities: vec![0, 1, 1, 0],
        keys: Vec::new(),
    }
}

#[test]
fn a_predicate_may_depend_on_affine_parities_only() {
    let with = |parities: &[u32]| {
        faults(&Verifier::from_tables(&Tables { parities: parities.into(), ..tables() }).unwrap())
    };
    assert_eq!(with(&[0, 1, 1, 0]), [None; 4]);
    assert_eq!(with(&[])[2], Some(Fault::Predicate));
    assert_eq!(with(&[0, 1, 1, 2])[2], Some(Fault::Parity));
}

#[test]
fn a_bad_order_refutes_only_itself() {
    let mut verifier = wheel::verifier(Claim::Equal);
    verifier.keys[0] = u32::MAX;
    assert_eq!(fault(properties::neighbour_listing(&verifier)), Some(Fault::Order));
}

#[test]
fn cuts_meet_their_table() {
    let count = |vertices, rank| {
        let cut = Cut::example(vertices, rank).unwrap();
        (cut.count(), cut.count_directly(), cut.edges())
    };
    assert_eq!(count(16, 2), (1152, Some(1152), 2304));
    assert_eq!(count(1024, 4), (4_714_666, Some(4_714_666), 9_437_184));
    assert_eq!(count(65_536, 8), (19_326_995_608, None, 38_654_705_664));
}

#[test]
fn rigidity_meets_its_table() {
    let small = |f: fn(u32, u32) -> bool| {
        Small::new(&Matrix::from_fn([8, 8], |[i, j]| u8::from(f(i, j)))).unwrap()
    };
    let profile = |f| [0, 1, 2, 3, 4, 5, 6, 7, 8].map(|rank| small(f).fewest_flips(rank).len());
    assert_eq!(profile(|i, j| i == j), [8, 7, 6, 5, 4, 3, 2, 1, 0]);
    assert_eq!(profile(|i, j| j <= i), [36, 12, 7, 5, 4, 3, 2, 1, 0]);
    assert_eq!(profile(|i, j| parity(i & j) == 1), [28, 21, 12, 0, 0, 0, 0, 0, 0]);
    let circulant = |i, j| [0, 1, 3].contains(&((j + 8 - i) % 8));
    assert_eq!(profile(circulant), [24, 21, 17, 12, 6, 3, 2, 1, 0]);
    let spaces = [1, 2, 3, 4].map(|rank| small(circulant).search(rank).spaces_tried);
    assert_eq!(spaces, [255, 10_795, 97_155, 200_787]);
}

#[test]
fn all_four_by_four_matrices_have_the_known_rigidities() {
    let mut counts = [0; 7];
    for bits in 0..1u32 << 16 {
        let matrix = Matrix::from_fn([4, 4], |[i, j]| (bits >> (4 * i + j) & 1) as u8);
        counts[Small::new(&matrix).unwrap().fewest_flips(1).len()] += 1;
    }
    assert_eq!(counts, [226, 2392, 10_248, 22_232, 23_190, 7008, 240]);
}

#[test]
fn matrices_are_read_as_people_write_them() {
    let identity = Matrix::from_fn([2, 2], |[i, j]| u8::from(i == j));
    for text in [
        "10\n01",
        "My proof\nc1,c2\n1.0e+00,0.0\n0,1",
        "\u{feff}1,0\r\n\r\n0,1\r\n",
        "# mine\n\"1\";\"0\"\n0\t1",
    ] {
        assert_eq!(Matrix::read(text, 2).unwrap(), identity);
    }
}

#[test]
fn bad_input_is_refused_by_name() {
    let refused = |error: Option<crate::labs::LabError>, words: &str| {
        let error = error.expect(words).to_string();
        assert!(error.contains(words), "{error}");
    };
    let zeros = |size| Matrix::from_fn(size, |_| 0);
    refused(Matrix::read("10\n1", 2).err(), "ragged");
    refused(Matrix::read("1 7", 7).err(), "outside the field");
    refused(Matrix::read("1 0\n0 0.5", 2).err(), "line 2");
    refused(Matrix::read("", 2).err(), "empty");
    refused(low_degree(9, 2).err(), "prime");
    refused(low_degree(17, 2).err(), "from 2 to 13");
    refused(low_degree(5, 4).err(), "p − 2");
    refused(linearity(5, Split::Halves).err(), "from 1 to 4");
    refused(Smoothing::new(&chapter_pattern(), 5).err(), "not 1310720");
    refused(Smoothing::new(&wheel::verifier(Claim::Equal), 9).err(), "from 1 to 8");
    refused(wheel::verifier(Claim::Equal).grade(&zeros([8, 8])).err(), "12 × 12");
    refused(Cut::new(&zeros([4, 2]), &zeros([4, 3])).err(), "do not match");
    refused(Cut::example(65_537, 8).err(), "65536");
    refused(Cut::example(16, 11).err(), "from 1 to 10");
    refused(Small::new(&zeros([9, 8])).err(), "from 1 to 8");
    let outside = Tables { queries: vec![vec![[0, 2]]; 4], ..tables() };
    refused(Verifier::from_tables(&outside).err(), "outside the 2 × 2 proof");
}

fn bit_matrix(rows: usize, columns: usize) -> impl Strategy<Value = Matrix> {
    prop::collection::vec(prop::collection::vec(0..2i64, columns), rows)
        .prop_map(|rows| Matrix::new(&rows, 2).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, ..damage::config() })]

    #[test]
    fn the_flips_reach_the_rank(
        mut matrix in (1..=8usize, 1..=7usize).prop_flat_map(|(m, n)| bit_matrix(m, n)),
        rank in 0..9u32,
    ) {
        for cell in Small::new(&matrix).unwrap().fewest_flips(rank) {
            matrix[cell] ^= 1;
        }
        prop_assert!(Small::new(&matrix).unwrap().rank() <= rank);
    }

    #[test]
    fn both_ways_of_counting_a_cut_agree(
        (p, q) in (1..40usize, 1..6usize).prop_flat_map(|(l, r)| (bit_matrix(l, r), bit_matrix(l, r)))
    ) {
        let cut = Cut::new(&p, &q).unwrap();
        prop_assert_eq!(Some(cut.count()), cut.count_directly());
    }

    #[test]
    fn a_smooth_verifier_keeps_its_promise(
        flips in prop::collection::btree_set((0..32u32, 0..16u32), 0..60),
        window in 1..=8u32,
    ) {
        let smoothing = Smoothing::new(&wheel::verifier(Claim::Equal), window).unwrap();
        let proof = Matrix::from_fn([32, 16], |[i, j]| u8::from(flips.contains(&(i, j))));
        let rejected = f64::from(256 - accepted(&smoothing.verifier, &proof)) / 256.0;
        prop_assert!(rejected <= f64::from(2 * window) * flips.len() as f64 / 512.0);
    }
}

proptest! {
    #![proptest_config(damage::config())]

    #[test]
    fn damaged_tables_never_panic(edit in damage::edits()) {
        let (damaged, _) = damage::apply(&[serde_json::to_value(tables()).unwrap()], edit);
        let tables = damaged.into_iter().find_map(|value| serde_json::from_value(value).ok());
        if let Some(Ok(verifier)) = tables.as_ref().map(Verifier::from_tables) {
            faults(&verifier);
            let proof = Matrix::from_fn(verifier.shape().proof, |_| 1);
            prop_assert!(verifier.grade(&proof).is_ok());
        }
    }
}
