//! Bundle adjustment: how far each point's projection by a camera is from where it was seen.

use std::array::from_fn;
use std::ops::Range;

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

type Vector = [f64; 3];

/// A rotation as axis times angle, a centre, a focal length, a principal point and two distortion coefficients.
type Camera = [f64; 11];

/// How many observations are worked on together.
const BATCH: usize = 8;

/// Each argument has a row for each of an observation's numbers: the camera, the point and the weight, and then where
/// the point was seen. The result has a row for each axis of the image.
#[differentiable(reverse, wrt(parameters))]
fn reprojections(parameters: &[[f64; BATCH]; 15], features: &[[f64; BATCH]; 2]) -> [[f64; BATCH]; 2] {
    let [rx, ry, rz, cx, cy, cz, focal_length, x0, y0, k1, k2, px, py, pz, weight] = parameters;
    let mut errors = [[0.0; BATCH]; 2];
    for i in 0..BATCH {
        let (rx, ry, rz) = (rx[i], ry[i], rz[i]);
        let (x, y, z) = (px[i] - cx[i], py[i] - cy[i], pz[i] - cz[i]);
        // Rodrigues' rotation mixes the point, its cross product with the axis, and the axis.
        let angle = (rx * rx + ry * ry + rz * rz).sqrt();
        let ((sin, cos), inverse) = (angle.sin_cos(), 1.0 / angle);
        let kept = if angle == 0.0 { 1.0 } else { cos };
        let across = if angle == 0.0 { 1.0 } else { sin * inverse };
        let along = if angle == 0.0 { 0.0 } else { (rx * x + ry * y + rz * z) * inverse * (1.0 - cos) * inverse };
        let nearness = 1.0 / (z * kept + (rx * y - ry * x) * across + rz * along);
        let u = (x * kept + (ry * z - rz * y) * across + rx * along) * nearness;
        let v = (y * kept + (rz * x - rx * z) * across + ry * along) * nearness;
        let rho = u * u + v * v;
        let scale = focal_length[i] * (1.0 + (k1[i] + k2[i] * rho) * rho);
        errors[0][i] = weight[i] * (scale * u + x0[i] - features[0][i]);
        errors[1][i] = weight[i] * (scale * v + y0[i] - features[1][i]);
    }
    errors
}

#[differentiable(reverse)]
fn weight_error(weight: f64) -> f64 {
    1.0 - weight * weight
}

struct Scene {
    cameras: Vec<Camera>,
    points: Vec<Vector>,
    weights: Vec<f64>,
    features: Vec<[f64; 2]>,
}

/// The arguments of [`reprojections`]. The last batch has stale numbers after those of its observations.
#[derive(Default)]
struct Batch {
    observations: Range<usize>,
    parameters: [[f64; BATCH]; 15],
    features: [[f64; BATCH]; 2],
}

/// Compressed sparse rows.
struct Jacobian {
    offsets: Vec<u32>,
    columns: Vec<u32>,
    entries: Vec<f64>,
}

/// A camera's, a point's and a weight's numbers, or their columns.
fn joined<T: Copy>(camera: [T; 11], point: [T; 3], weight: T) -> [T; 15] {
    let mut row = [weight; 15];
    row[..11].copy_from_slice(&camera);
    row[11..14].copy_from_slice(&point);
    row
}

fn columns_from<const N: usize>(first: usize) -> [u32; N] {
    from_fn(|offset| first as u32 + offset as u32)
}

/// An observation's two rows of the Jacobian.
fn blocks_of<T>(rows: &mut [T]) -> &mut [[[T; 15]; 2]] {
    rows.as_chunks_mut().0.as_chunks_mut().0
}

impl Scene {
    /// The indices of each observation, its camera and its point.
    fn observations(&self) -> impl Iterator<Item = (usize, (usize, usize))> {
        (0..self.weights.len()).zip((0..self.cameras.len()).cycle().zip((0..self.points.len()).cycle()))
    }

    fn each_batch(&self, mut visit: impl FnMut(&Batch)) {
        let (mut batch, mut observations) = (Batch::default(), self.observations());
        for first in (0..self.weights.len()).step_by(BATCH) {
            batch.observations = first..self.weights.len().min(first + BATCH);
            for (lane, (i, (camera, point))) in (0..BATCH).zip(&mut observations) {
                let numbers = joined(self.cameras[camera], self.points[point], self.weights[i]);
                batch.parameters.iter_mut().zip(numbers).for_each(|(row, number)| row[lane] = number);
                [batch.features[0][lane], batch.features[1][lane]] = self.features[i];
            }
            visit(&batch);
        }
    }

    fn errors(&self, reprojection_errors: &mut [[f64; 2]], weight_errors: &mut [f64]) {
        self.each_batch(|batch| {
            let [xs, ys] = reprojections(&batch.parameters, &batch.features);
            for (i, (x, y)) in batch.observations.clone().zip(xs.into_iter().zip(ys)) {
                (reprojection_errors[i], weight_errors[i]) = ([x, y], weight_error(self.weights[i]));
            }
        });
    }

    /// No error depends on another observation's numbers, so one reverse pass gives a row for each of a batch.
    fn jacobian(&self, Jacobian { offsets, columns, entries }: &mut Jacobian) {
        let (count, first_point) = (self.weights.len(), 11 * self.cameras.len());
        let first_weight = first_point + 3 * self.points.len();
        let ((blocks, weight_entries), (places, weight_columns)) =
            (entries.split_at_mut(30 * count), columns.split_at_mut(30 * count));
        let mut rows = blocks_of(blocks).iter_mut().zip(blocks_of(places)).zip(self.observations());
        self.each_batch(|batch| {
            let mut slopes = [[[0.0; BATCH]; 15]; 2];
            for (axis, slopes) in slopes.iter_mut().enumerate() {
                let mut seed = [[0.0; BATCH]; 2];
                seed[axis] = [1.0; BATCH];
                reprojections::vjp(&batch.parameters, slopes, &batch.features, seed);
            }
            for (lane, ((block, place), (i, (camera, point)))) in (0..BATCH).zip(&mut rows) {
                let weight = (first_weight + i) as u32;
                block
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(slopes.as_flattened())
                    .for_each(|(entry, row)| *entry = row[lane]);
                *place = [joined(columns_from(11 * camera), columns_from(first_point + 3 * point), weight); 2];
                (weight_entries[i], weight_columns[i]) = (weight_error::grad(self.weights[i]), weight);
            }
        });
        let (long, short) = offsets.split_at_mut(2 * count);
        long.iter_mut().zip(0..).for_each(|(offset, row)| *offset = 15 * row);
        short.iter_mut().zip(30 * count as u32..).for_each(|(offset, start)| *offset = start);
    }
}

/// GradBench reports the first thirty items of a list, and its last.
fn abridged<T>(items: &[T]) -> Vec<&T> {
    items.iter().take(30).chain(items.last()).collect()
}

#[derive(Deserialize)]
struct Input {
    n: usize,
    m: usize,
    p: usize,
    cam: Camera,
    x: Vector,
    w: f64,
    feat: [f64; 2],
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { n, m, p, cam, x, w, feat } = from_value(input)?;
    require(n > 0 && m > 0 && p >= 10, "`n` and `m` must be positive, and `p` at least 10")?;
    require(n.max(m).max(p) <= u32::MAX as usize / 31, "the Jacobian's indices must fit in 32 bits")?;
    let scene = Scene { cameras: vec![cam; n], points: vec![x; m], weights: vec![w; p], features: vec![feat; p] };
    match function {
        "objective" => {
            let (mut reprojections, mut weight_errors) = (vec![[0.0; 2]; p], vec![0.0; p]);
            timer.run(|| scene.errors(&mut reprojections, &mut weight_errors));
            Ok(json!({
                "reproj_error": { "elements": reprojections[0], "repeated": p },
                "w_err": { "element": weight_errors[0], "repeated": p },
            }))
        }
        "jacobian" => {
            let mut jacobian =
                Jacobian { offsets: vec![0; 3 * p + 1], columns: vec![0; 31 * p], entries: vec![0.0; 31 * p] };
            timer.run(|| scene.jacobian(&mut jacobian));
            let Jacobian { offsets, columns, entries } = jacobian;
            Ok(json!({ "rows": abridged(&offsets), "cols": abridged(&columns), "vals": abridged(&entries) }))
        }
        _ => unknown(function),
    }
}
