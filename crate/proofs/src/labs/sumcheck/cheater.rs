//! The best cheat: add to the true g a multiple of a polynomial with distinct roots, scaled to fit
//! the false claim. A challenge that lands on a root makes the claim true.

use super::{Field, Verifier};
use crate::labs::{LabError, within};

/// A polynomial that fits a false claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lie {
    /// Where it meets the true g.
    pub roots: Vec<u64>,
    /// Its coefficients.
    pub polynomial: Vec<u64>,
}

/// A lie with as many roots as the degree allows, or none if the claim is true.
pub fn best(field: Field, verifier: &Verifier, g: &[u64]) -> Option<Lie> {
    let round = verifier.round()?;
    if verifier.claim()? == verifier.apply(round, g) {
        return None;
    }
    let (p, degree) = (field.p(), u64::from(round.degree));
    let roots = |first: u64, gap: u64| (0..degree).map(|i| (first + i * gap) % p).collect();
    // Spread roots are easy to see. Under a quantifier, a root at 0 or 1 keeps the equation linear.
    let spread = (degree > 1).then(|| roots(p / (degree + 1), p / (degree + 1)));
    let mut candidates = spread.into_iter().chain((0..p).map(|first| roots(first, 1)));
    candidates.find_map(|roots| fit(field, verifier, g, roots))
}

/// The lie with a visitor's own roots. More than the degree allows is for the verifier to reject.
pub fn with_roots(
    field: Field,
    verifier: &Verifier,
    g: &[u64],
    roots: Vec<u64>,
) -> Result<Lie, LabError> {
    within("the number of roots", roots.len(), 0..=128)?;
    for (i, &root) in roots.iter().enumerate() {
        within("a root", root, 0..=field.p() - 1)?;
        if roots[..i].contains(&root) {
            return Err(LabError::invalid(format!("the root {root} is repeated")));
        }
    }
    fit(field, verifier, g, roots).ok_or_else(|| {
        LabError::invalid("no polynomial with these roots fits the claim; move one of them")
    })
}

fn fit(field: Field, verifier: &Verifier, g: &[u64], roots: Vec<u64>) -> Option<Lie> {
    let (round, claim) = (verifier.round()?, verifier.claim()?);
    let bump = roots.iter().fold(vec![1], |f, &root| field.product(&[field.sub(0, root), 1], &f));
    let bent = |scale: u64| {
        let mut polynomial = g.to_vec();
        polynomial.resize(g.len().max(bump.len()), 0);
        field.add_scaled(&mut polynomial, scale, &bump);
        polynomial
    };
    // The operator's value misses the claim by a·s² + b·s + c at scale s; three values fix it.
    let miss = |scale: u64| field.sub(verifier.apply(round, &bent(scale)), claim);
    let (c, up, down) = (miss(0), miss(1), miss(field.p() - 1));
    let b = field.mul(field.sub(up, down), field.p().div_ceil(2));
    let a = field.sub(field.sub(up, b), c);
    let scale = if a == 0 {
        field.div(field.sub(0, c), b)?
    } else {
        let twice = field.add(a, a);
        let discriminant = field.sub(field.mul(b, b), field.mul(twice, field.add(c, c)));
        field.div(field.sub(field.sqrt(discriminant)?, b), twice)?
    };
    Some(Lie { polynomial: bent(scale), roots })
}
