//! Hand tracking: how far points on a posed, skinned hand are from their targets.

use std::array::from_fn;

use autodiff_core::differentiable;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

const BONES: usize = 22;

#[derive(Deserialize)]
struct Model {
    parents: [isize; BONES],
    base_relatives: [[[f64; 4]; 4]; BONES],
    inverse_base_absolutes: [[[f64; 4]; 4]; BONES],
    base_positions: Vec<[f64; 4]>,
    weights: Vec<[f64; BONES]>,
    triangles: Vec<[usize; 3]>,
    is_mirrored: bool,
}

#[differentiable(forward)]
fn compose(a: &[[f64; 4]; 4], b: &[[f64; 4]; 4]) -> [[f64; 4]; 4] {
    from_fn(|i| from_fn(|j| a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j] + a[i][3] * b[3][j]))
}

#[differentiable(forward)]
fn apply(transform: &[[f64; 4]; 4], [x, y, z]: [f64; 3]) -> [f64; 3] {
    from_fn(|i| transform[i][0] * x + transform[i][1] * y + transform[i][2] * z + transform[i][3])
}

/// A turn about x, and then one about z.
#[differentiable(forward)]
fn joint(flexion: f64, spread: f64) -> [[f64; 4]; 4] {
    let ((sx, cx), (sz, cz)) = (flexion.sin_cos(), spread.sin_cos());
    [[cz, -sz * cx, sz * sx, 0.0], [sz, cz * cx, -cz * sx, 0.0], [0.0, sx, cx, 0.0], [0.0, 0.0, 0.0, 1.0]]
}

/// The whole hand's rotation, given as axis times angle, and its translation.
#[differentiable(forward)]
fn placement(theta: &[f64; 26]) -> [[f64; 4]; 4] {
    let angle = (theta[0] * theta[0] + theta[1] * theta[1] + theta[2] * theta[2]).sqrt();
    let ([x, y, z], (sin, cos)) = if angle < 1e-4 {
        ([0.0; 3], (0.0, 1.0))
    } else {
        ([theta[0] / angle, theta[1] / angle, theta[2] / angle], angle.sin_cos())
    };
    let v = 1.0 - cos;
    [
        [cos + x * x * v, x * y * v - z * sin, x * z * v + y * sin, theta[3]],
        [x * y * v + z * sin, cos + y * y * v, y * z * v - x * sin, theta[4]],
        [x * z * v - y * sin, y * z * v + x * sin, cos + z * z * v, theta[5]],
        [0.0, 0.0, 0.0, 1.0],
    ]
}

/// What each bone does to a vertex of the hand at rest.
#[differentiable(forward, wrt(theta))]
fn bone_transforms(theta: &[f64; 26], model: &Model) -> [[[f64; 4]; 4]; BONES] {
    let (mut flexions, mut spreads) = ([0.0; BONES], [0.0; BONES]);
    for (finger, angles) in theta[6..].chunks_exact(4).enumerate() {
        let bone = 4 * finger + 2;
        (flexions[bone], spreads[bone]) = (angles[0], angles[1]);
        (flexions[bone + 1], flexions[bone + 2]) = (angles[2], angles[3]);
    }
    let mut absolutes = [[[0.0; 4]; 4]; BONES];
    for bone in 0..BONES {
        let relative = compose(&model.base_relatives[bone], &joint(flexions[bone], spreads[bone]));
        absolutes[bone] = match usize::try_from(model.parents[bone]) {
            Ok(parent) => compose(&absolutes[parent], &relative),
            Err(_) => relative,
        };
    }
    from_fn(|bone| compose(&absolutes[bone], &model.inverse_base_absolutes[bone]))
}

#[differentiable(forward, wrt(theta))]
fn vertices(theta: &[f64; 26], model: &Model) -> Vec<[f64; 3]> {
    let (bones, placement) = (bone_transforms(theta, model), placement(theta));
    let mut vertices = Vec::with_capacity(model.weights.len());
    for (&[x, y, z, _], weights) in model.base_positions.iter().zip(&model.weights) {
        let mut blend = [0.0; 3];
        for (bone, &weight) in bones.iter().zip(weights) {
            if weight != 0.0 {
                let moved = apply(bone, [x, y, z]);
                for i in 0..3 {
                    blend[i] += weight * moved[i];
                }
            }
        }
        if model.is_mirrored {
            blend[0] = -blend[0];
        }
        vertices.push(apply(&placement, blend));
    }
    vertices
}

/// A place where the hand should be, and the point of a triangle that should be there.
struct Target {
    position: [f64; 3],
    corners: [usize; 3],
    coordinates: [f64; 2],
}

/// `shift` is added to every target's coordinates. An error depends on no other target's, so the derivatives by
/// `shift` are those by its own.
#[differentiable(forward, wrt(shift, theta))]
fn errors(shift: [f64; 2], theta: &[f64; 26], model: &Model, targets: &[Target]) -> Vec<[f64; 3]> {
    let vertices = vertices(theta, model);
    let error = |target: &Target| {
        let (u, v) = (target.coordinates[0] + shift[0], target.coordinates[1] + shift[1]);
        let [a, b, c] = target.corners;
        from_fn(|i| target.position[i] - (u * vertices[a][i] + v * vertices[b][i] + (1.0 - u - v) * vertices[c][i]))
    };
    targets.iter().map(error).collect()
}

#[derive(Deserialize)]
struct Data {
    model: Model,
    points: Vec<[f64; 3]>,
    correspondences: Vec<usize>,
}

#[derive(Deserialize)]
struct Input {
    theta: [f64; 26],
    us: Vec<[f64; 2]>,
    data: Data,
}

/// With no `us`, a point corresponds to a vertex, which stands for all three corners.
fn targets(Data { model, points, correspondences }: &Data, us: &[[f64; 2]]) -> Result<Vec<Target>> {
    require(correspondences.len() == points.len(), "each point must have one correspondence")?;
    require(us.is_empty() || us.len() == points.len(), "`us` must be empty, or have a row for each point")?;
    let target = |(index, (&position, &at)): (usize, (&[f64; 3], &usize))| {
        let (corners, coordinates) = match us.get(index) {
            Some(&coordinates) => (*model.triangles.get(at).ok_or("bad input: no such triangle")?, coordinates),
            None => ([at; 3], [1.0, 0.0]),
        };
        require(corners.iter().all(|&corner| corner < model.weights.len()), "no such vertex")?;
        Ok(Target { position, corners, coordinates })
    };
    points.iter().zip(correspondences).enumerate().map(target).collect()
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { theta, us, data } = from_value(input)?;
    let (model, targets) = (&data.model, targets(&data, &us)?);
    require(model.weights.len() == model.base_positions.len(), "each vertex must have a row of weights")?;
    require((0..).zip(model.parents).all(|(bone, parent)| parent < bone), "a parent must be an earlier bone")?;
    match function {
        "objective" => Ok(json!(timer.run(|| errors([0.0; 2], &theta, model, &targets)).as_flattened())),
        "jacobian" => {
            let rows = timer.run(|| errors::jacobian([0.0; 2], &theta, model, &targets));
            let own_columns = if us.is_empty() { 0 } else { 2 };
            Ok(rows.iter().flatten().map(|(own, shared)| [&own[..own_columns], shared].concat()).collect())
        }
        _ => unknown(function),
    }
}
