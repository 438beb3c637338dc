//! The Fréchet distance between Gaussians fitted to two sets of vectors, in f64.

use nalgebra::{DMatrix, DVector};

/// ‖m₁ − m₂‖² + tr Σ₁ + tr Σ₂ − 2·tr((Σ₁Σ₂)^½), or `None` if a set has fewer than two vectors.
pub fn distance(a: &[Vec<f64>], b: &[Vec<f64>]) -> Option<f64> {
    let ((mean_a, covariance_a), (mean_b, covariance_b)) = (moments(a)?, moments(b)?);
    // Σ₁Σ₂ has the eigenvalues of √Σ₁·Σ₂·√Σ₁, which is symmetric: no complex root can arise.
    let mut root = covariance_a.clone().symmetric_eigen();
    root.eigenvalues.apply(|value| *value = value.max(0.0).sqrt());
    let root = root.recompose();
    let eigenvalues = (&root * &covariance_b * &root).symmetric_eigenvalues();
    let shared: f64 = eigenvalues.iter().map(|value| value.max(0.0).sqrt()).sum();
    let spread = covariance_a.trace() + covariance_b.trace() - 2.0 * shared;
    Some((mean_a - mean_b).norm_squared() + spread.max(0.0))
}

/// `vectors` in units of the standard deviations of `reference`, about its mean.
pub fn standardise(vectors: &[Vec<f64>], reference: &[Vec<f64>]) -> Option<Vec<Vec<f64>>> {
    let (mean, covariance) = moments(reference)?;
    let scale =
        |(at, value): (usize, &f64)| (value - mean[at]) / covariance[(at, at)].sqrt().max(1e-12);
    Some(vectors.iter().map(|vector| vector.iter().enumerate().map(scale).collect()).collect())
}

/// The directions in which `vectors` vary, as unit vectors, from the greatest variance down.
pub fn principal_axes(vectors: &[Vec<f64>]) -> Option<Vec<Vec<f64>>> {
    let eigen = moments(vectors)?.1.symmetric_eigen();
    let mut order: Vec<usize> = (0..eigen.eigenvalues.len()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    Some(
        order
            .iter()
            .map(|&axis| eigen.eigenvectors.column(axis).iter().copied().collect())
            .collect(),
    )
}

/// The mean, and the covariance with divisor n − 1.
fn moments(vectors: &[Vec<f64>]) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let width = vectors.get(1)?.len();
    let mut columns = DMatrix::from_fn(width, vectors.len(), |row, column| vectors[column][row]);
    let mean = columns.column_mean();
    columns.column_iter_mut().for_each(|mut column| column -= &mean);
    Some((mean, &columns * columns.transpose() / (vectors.len() - 1) as f64))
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
    }

    #[test]
    fn fewer_vectors_than_dimensions_give_a_real_number() {
        let a = [vec![1.0, 2.0, 3.0, 4.0], vec![0.0, 1.0, 0.0, 1.0]];
        let b = [vec![2.0, 2.0, 1.0, 0.0], vec![5.0, 1.0, 0.0, 3.0]];
        assert!(distance(&a, &b).is_some_and(|distance| distance.is_finite() && distance > 0.0));
    }
}
