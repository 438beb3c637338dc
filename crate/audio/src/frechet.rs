//! The Fréchet distance between Gaussians fitted to two sets of vectors, in f64.

use nalgebra::{DMatrix, DVector};

/// ‖m₁ − m₂‖² + tr Σ₁ + tr Σ₂ − 2·tr((Σ₁Σ₂)^½), or `None` if a set has fewer than two vectors.
pub fn distance(a: &[impl AsRef<[f64]>], b: &[impl AsRef<[f64]>]) -> Option<f64> {
    let ((mean_a, a), (mean_b, b)) = (factor(a)?, factor(b)?);
    // With Σ = F·Fᵀ, the eigenvalues of Σ₁Σ₂ are those of M·Mᵀ for M = F₁ᵀ·F₂. That matrix is
    // symmetric, so no complex root can arise, and it is no larger than the smaller set.
    let cross = if a.ncols() <= b.ncols() { a.transpose() * &b } else { b.transpose() * &a };
    let eigenvalues = (&cross * cross.transpose()).symmetric_eigenvalues();
    // The root of a zero that rounding has made 1e-16 would count as 1e-8.
    let noise = eigenvalues.max() * 4.0 * f64::EPSILON;
    let shared: f64 = eigenvalues.iter().filter(|&&value| value > noise).map(|v| v.sqrt()).sum();
    let spread = a.norm_squared() + b.norm_squared() - 2.0 * shared;
    Some((mean_a - mean_b).norm_squared() + spread.max(0.0))
}

/// `vectors` in units of the standard deviations of `reference`, about its mean. A feature that
/// never varies there keeps its own unit.
pub fn standardise(vectors: &[Vec<f64>], reference: &[Vec<f64>]) -> Option<Vec<Vec<f64>>> {
    let (mean, deviations) = deviations(reference)?;
    let units: Vec<f64> = deviations.row_iter().map(|row| row.norm()).collect();
    let unit = |at: usize| if units[at] > 1e-9 { units[at] } else { 1.0 };
    let scale = |(at, value): (usize, &f64)| (value - mean[at]) / unit(at);
    Some(vectors.iter().map(|vector| vector.iter().enumerate().map(scale).collect()).collect())
}

/// Each vector's place on the two axes of greatest variance, found by power iteration.
pub fn project(vectors: &[Vec<f64>]) -> Option<Vec<[f64; 2]>> {
    let mut rest = deviations(vectors)?.1;
    let [x, y] = [(); 2].map(|()| {
        let mut axis = DVector::from_fn(rest.nrows(), |row, _| 1.0 / (row + 1) as f64);
        for _ in 0..100 {
            axis = (&rest * rest.tr_mul(&axis)).try_normalize(1e-300).unwrap_or(axis);
        }
        let places = rest.tr_mul(&axis);
        rest -= axis * places.transpose();
        places * ((vectors.len() - 1) as f64).sqrt()
    });
    Some(x.iter().zip(&y).map(|(&x, &y)| [x, y]).collect())
}

/// The directions in which `vectors` vary, as unit vectors, from the greatest variance down.
pub fn principal_axes(vectors: &[Vec<f64>]) -> Option<Vec<Vec<f64>>> {
    let deviations = deviations(vectors)?.1;
    let eigen = (&deviations * deviations.transpose()).symmetric_eigen();
    let mut order: Vec<usize> = (0..eigen.eigenvalues.len()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    Some(
        order
            .iter()
            .map(|&axis| eigen.eigenvectors.column(axis).iter().copied().collect())
            .collect(),
    )
}

/// The mean, and a matrix D [width, n] with D·Dᵀ the covariance, whose divisor is n − 1.
fn deviations(vectors: &[impl AsRef<[f64]>]) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let width = vectors.get(1)?.as_ref().len();
    let values = vectors.iter().flat_map(|vector| vector.as_ref().iter().copied());
    let mut columns = DMatrix::from_iterator(width, vectors.len(), values);
    let mean = columns.column_mean();
    columns.column_iter_mut().for_each(|mut column| column -= &mean);
    Some((mean, columns / ((vectors.len() - 1) as f64).sqrt()))
}

/// The same, with no more columns than rows.
fn factor(vectors: &[impl AsRef<[f64]>]) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let (mean, deviations) = deviations(vectors)?;
    if deviations.ncols() <= deviations.nrows() {
        return Some((mean, deviations));
    }
    let mut eigen = (&deviations * deviations.transpose()).symmetric_eigen();
    for (mut axis, variance) in eigen.eigenvectors.column_iter_mut().zip(&eigen.eigenvalues) {
        axis *= variance.max(0.0).sqrt();
    }
    Some((mean, eigen.eigenvectors))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shift_and_a_stretch_give_the_closed_form() {
        let a = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].map(Vec::from);
        let b = a.clone().map(|point| vec![3.0 * point[0] + 2.0, point[1]]);
        // Variances 2/3 and 6 on the first axis: 2² + (√6 − √(2/3))².
        assert!((distance(&a, &b).unwrap() - (4.0 + 8.0 / 3.0)).abs() < 1e-9);
        assert!(distance(&a, &a).unwrap() < 1e-9);
        assert_eq!(distance(&a, &b[..1]), None);
        assert!(principal_axes(&b).unwrap()[0][0].abs() > 0.999);
        let places = project(&b).unwrap();
        assert!((places[0][0].abs() - 3.0).abs() < 1e-9 && (places[2][1].abs() - 1.0).abs() < 1e-9);
    }

    #[test]
    fn fewer_vectors_than_dimensions_give_a_real_number() {
        let a = [vec![1.0, 2.0, 3.0, 4.0], vec![0.0, 1.0, 0.0, 1.0]];
        let b = [vec![2.0, 2.0, 1.0, 0.0], vec![5.0, 1.0, 0.0, 3.0]];
        assert!(distance(&a, &b).is_some_and(|distance| distance.is_finite() && distance > 0.0));
    }

    proptest::proptest! {
        #[test]
        fn it_is_symmetric_and_unmoved_by_constant_dimensions(
            a in proptest::collection::vec(proptest::array::uniform3(-9.0..9.0f64), 2..12),
            b in proptest::collection::vec(proptest::array::uniform3(-9.0..9.0f64), 2..12),
        ) {
            let widen = |set: &[[f64; 3]]| -> Vec<Vec<f64>> {
                set.iter().map(|vector| [&vector[..], &[7.0; 30]].concat()).collect()
            };
            let found = distance(&a, &b).unwrap();
            proptest::prop_assert!(found >= 0.0 && distance(&a, &a).unwrap() < 1e-4);
            proptest::prop_assert!((found - distance(&b, &a).unwrap()).abs() < 1e-4);
            proptest::prop_assert!((found - distance(&widen(&a), &widen(&b)).unwrap()).abs() < 1e-4);
        }
    }
}
