//! Bundle adjustment: how far each point's projection by a camera is from where it was seen.

use std::array::from_fn;

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

type Vector = [f64; 3];

/// A rotation as axis times angle, a centre, a focal length, a principal point and two distortion coefficients.
type Camera = [f64; 11];

#[differentiable(reverse)]
fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[differentiable(reverse)]
fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[differentiable(reverse)]
fn rotate(rotation: [f64; 3], v: [f64; 3]) -> [f64; 3] {
    let square = dot(rotation, rotation);
    if square == 0.0 {
        let normal = cross(rotation, v);
        return [v[0] + normal[0], v[1] + normal[1], v[2] + normal[2]];
    }
    let angle = square.sqrt();
    let ((sin, cos), inverse) = (angle.sin_cos(), 1.0 / angle);
    let axis = rotation.map(|r| r * inverse);
    let (normal, along) = (cross(axis, v), dot(axis, v) * (1.0 - cos));
    from_fn(|i| v[i] * cos + normal[i] * sin + axis[i] * along)
}

#[differentiable(reverse, wrt(camera, point, weight))]
fn reprojection(camera: &[f64; 11], point: &[f64; 3], weight: f64, feature: &[f64; 2]) -> [f64; 2] {
    let [rx, ry, rz, cx, cy, cz, focal_length, x0, y0, k1, k2] = *camera;
    let [x, y, z] = rotate([rx, ry, rz], [point[0] - cx, point[1] - cy, point[2] - cz]);
    let (x, y) = (x / z, y / z);
    let rho = x * x + y * y;
    let scale = focal_length * (1.0 + k1 * rho + k2 * rho * rho);
    [weight * (scale * x + x0 - feature[0]), weight * (scale * y + y0 - feature[1])]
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

/// Compressed sparse rows.
#[derive(Default)]
struct Jacobian {
    row_ends: Vec<u32>,
    columns: Vec<u32>,
    entries: Vec<f64>,
}

impl Jacobian {
    fn clear(&mut self) {
        self.row_ends.clear();
        self.columns.clear();
        self.entries.clear();
    }

    fn push_row<const N: usize>(&mut self, columns: [u32; N], entries: [f64; N]) {
        self.columns.extend_from_slice(&columns);
        self.entries.extend_from_slice(&entries);
        self.row_ends.push(self.entries.len() as u32);
    }
}

/// The columns or the entries of a reprojection error's row.
fn row<T: Copy>(camera: [T; 11], point: [T; 3], weight: T) -> [T; 15] {
    let mut row = [weight; 15];
    row[..11].copy_from_slice(&camera);
    row[11..14].copy_from_slice(&point);
    row
}

fn columns_from<const N: usize>(first: usize) -> [u32; N] {
    from_fn(|offset| first as u32 + offset as u32)
}

impl Scene {
    /// The indices of each observation, its camera and its point.
    fn observations(&self) -> impl Iterator<Item = (usize, (usize, usize))> {
        (0..self.weights.len()).zip((0..self.cameras.len()).cycle().zip((0..self.points.len()).cycle()))
    }

    fn errors(&self, reprojections: &mut [[f64; 2]], weight_errors: &mut [f64]) {
        for (i, (camera, point)) in self.observations() {
            let weight = self.weights[i];
            reprojections[i] = reprojection(&self.cameras[camera], &self.points[point], weight, &self.features[i]);
            weight_errors[i] = weight_error(weight);
        }
    }

    fn jacobian(&self, jacobian: &mut Jacobian) {
        let first_point = 11 * self.cameras.len();
        let first_weight = first_point + 3 * self.points.len();
        jacobian.clear();
        for (i, (camera, point)) in self.observations() {
            let rows =
                reprojection::jacobian(&self.cameras[camera], &self.points[point], self.weights[i], &self.features[i]);
            let columns =
                row(columns_from(11 * camera), columns_from(first_point + 3 * point), (first_weight + i) as u32);
            for (d_camera, d_point, d_weight) in rows {
                jacobian.push_row(columns, row(d_camera, d_point, d_weight));
            }
        }
        for (i, &weight) in self.weights.iter().enumerate() {
            jacobian.push_row(columns_from(first_weight + i), [weight_error::grad(weight)]);
        }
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
            let mut jacobian = Jacobian::default();
            timer.run(|| scene.jacobian(&mut jacobian));
            let Jacobian { row_ends, columns, entries } = jacobian;
            let offsets = [vec![0], row_ends].concat();
            Ok(json!({ "rows": abridged(&offsets), "cols": abridged(&columns), "vals": abridged(&entries) }))
        }
        _ => unknown(function),
    }
}
