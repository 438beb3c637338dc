//! The Prove room's jobs, on the shipped model.

use super::*;
use crate::testing::{file, run, watch};
use spyhop_proofs::bezout::Verdict;

#[test]
fn claims_are_verified_row_by_row_and_a_bad_row_stops_nothing() {
    let table = "Claims\nA;B;GCD;U;V\n212;159;53;1;-1\n212;159;1;1;-1\n=1+1;2;1;1;1\n4;6;two;1;1\n0;6;6;0;1\n";
    let request =
        BatchRequest { file: file("claims.csv", table), claims: None, model: None, format: None };
    let (report, pieces) = watch(batch, request, u32::MAX);
    let text: String = pieces.into_iter().map(|piece| piece.text).collect();
    let expected = [
        "line,a,b,gcd,u,v,verdict,error",
        "3,212,159,53,1,-1,accept,",
        "4,212,159,1,1,-1,bad_identity,",
        r#"5,,,,,,,"a: ""=1+1"" is not a whole number written in digits""#,
        "6,4,6,,1,1,malformed,",
        "7,0,6,6,0,1,,a must be at least 1",
    ];
    assert_eq!(text.lines().collect::<Vec<_>>(), expected);
    let report = report.unwrap();
    assert_eq!((report.bad_rows, report.verdicts[&Verdict::Accept]), (2, 1));
}

#[test]
fn the_verifier_lists_its_checks_up_to_the_first_that_fails() {
    let request = VerifyRequest {
        a: 212.into(),
        b: 159.into(),
        gcd: 106.into(),
        u: 2.into(),
        v: (-2).into(),
    };
    let Examination { verdict, checks } = run(verify, request).unwrap();
    assert_eq!((verdict, checks.len()), (Verdict::NotDivisor, 4));
}
