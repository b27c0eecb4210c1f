//! Fits a damped oscillation with levenberg-marquardt.

use autodiff_core::differentiable;
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DVector, Dyn, MatrixXx4, Owned, U4, Vector4};

#[differentiable(forward)]
fn signal([amplitude, decay, frequency, phase]: [f64; 4], time: f64) -> f64 {
    amplitude * (-decay * time).exp() * (frequency * time + phase).cos()
}

#[differentiable(forward, wrt(parameters))]
fn errors(parameters: [f64; 4], samples: &[(f64, f64)]) -> Vec<f64> {
    samples.iter().map(|&(time, seen)| signal(parameters, time) - seen).collect()
}

struct Fit {
    parameters: [f64; 4],
    samples: Vec<(f64, f64)>,
}

impl LeastSquaresProblem<f64, Dyn, U4> for Fit {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, U4>;
    type ParameterStorage = Owned<f64, U4>;

    fn set_params(&mut self, parameters: &Vector4<f64>) {
        self.parameters = (*parameters).into();
    }

    fn params(&self) -> Vector4<f64> {
        self.parameters.into()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(errors(self.parameters, &self.samples).into())
    }

    fn jacobian(&self) -> Option<MatrixXx4<f64>> {
        Some(MatrixXx4::from_row_slice(errors::jacobian(self.parameters, &self.samples).as_flattened()))
    }
}

const TRUTH: [f64; 4] = [2.0, 0.3, 1.7, 0.5];

/// The parameters, and the number of evaluations.
fn fit() -> ([f64; 4], usize) {
    let samples = (0..60).map(|step| 0.1 * f64::from(step)).map(|time| (time, signal(TRUTH, time))).collect();
    let (fit, report) = LevenbergMarquardt::new().minimize(Fit { parameters: [1.0, 0.1, 1.5, 0.0], samples });
    assert!(report.termination.was_successful(), "{report:?}");
    (fit.parameters, report.number_of_evaluations)
}

fn main() {
    let (parameters, evaluations) = fit();
    println!("{parameters:.6?} after {evaluations} evaluations; the samples came from {TRUTH:?}");
}

#[test]
fn recovers_the_parameters() {
    let (parameters, _) = fit();
    assert!(parameters.iter().zip(TRUTH).all(|(found, truth)| (found - truth).abs() < 1e-10), "{parameters:?}");
}
