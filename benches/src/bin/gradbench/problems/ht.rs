//! Hand tracking: how far points on a posed, skinned hand are from their targets.

use std::array::from_fn;

use autodiff_core::differentiable;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

const BONES: usize = 22;

#[derive(Deserialize)]
struct Model {
    parents: [isize; BONES],
    #[serde(deserialize_with = "by_columns")]
    base_relatives: [[[f64; 4]; 4]; BONES],
    #[serde(deserialize_with = "by_columns")]
    inverse_base_absolutes: [[[f64; 4]; 4]; BONES],
    base_positions: Vec<[f64; 4]>,
    weights: Vec<[f64; BONES]>,
    triangles: Vec<[usize; 3]>,
    is_mirrored: bool,
}

fn by_columns<'de, D: Deserializer<'de>>(input: D) -> Result<[[[f64; 4]; 4]; BONES], D::Error> {
    let matrices = <[[[f64; 4]; 4]; BONES]>::deserialize(input)?;
    Ok(matrices.map(|rows| from_fn(|column| rows.map(|row| row[column]))))
}

/// Transforms are kept as columns, so that applying one is four operations on whole columns.
#[differentiable(forward)]
fn apply(transform: &[[f64; 4]; 4], [x, y, z, w]: [f64; 4]) -> [f64; 4] {
    let mut moved = [0.0; 4];
    for i in 0..4 {
        moved[i] = transform[0][i] * x + transform[1][i] * y + transform[2][i] * z + transform[3][i] * w;
    }
    moved
}

#[differentiable(forward)]
fn compose(a: &[[f64; 4]; 4], b: &[[f64; 4]; 4]) -> [[f64; 4]; 4] {
    [apply(a, b[0]), apply(a, b[1]), apply(a, b[2]), apply(a, b[3])]
}

/// A turn about x, and then one about z.
#[differentiable(forward)]
fn joint(flexion: f64, spread: f64) -> [[f64; 4]; 4] {
    let ((sx, cx), (sz, cz)) = (flexion.sin_cos(), spread.sin_cos());
    [[cz, sz, 0.0, 0.0], [-sz * cx, cz * cx, sx, 0.0], [sz * sx, -cz * sx, cx, 0.0], [0.0, 0.0, 0.0, 1.0]]
}

/// The whole hand's mirroring, and then its rotation, which is given as axis times angle.
#[differentiable(forward)]
fn orientation([x, y, z]: [f64; 3], is_mirrored: bool) -> [[f64; 4]; 4] {
    let angle = (x * x + y * y + z * z).sqrt();
    let ([x, y, z], (sin, cos)) =
        if angle < 1e-4 { ([0.0; 3], (0.0, 1.0)) } else { ([x / angle, y / angle, z / angle], angle.sin_cos()) };
    let (v, side) = (1.0 - cos, if is_mirrored { -1.0 } else { 1.0 });
    [
        [side * (cos + x * x * v), side * (x * y * v + z * sin), side * (x * z * v - y * sin), 0.0],
        [x * y * v - z * sin, cos + y * y * v, y * z * v + x * sin, 0.0],
        [x * z * v + y * sin, y * z * v - x * sin, cos + z * z * v, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]
}

/// What each bone does to a vertex of the hand at rest, but for the whole hand's translation.
#[differentiable(forward, wrt(theta))]
fn bone_transforms(theta: &[f64; 26], model: &Model) -> [[[f64; 4]; 4]; BONES] {
    let (mut flexions, mut spreads) = ([0.0; BONES], [0.0; BONES]);
    for (finger, angles) in theta[6..].chunks_exact(4).enumerate() {
        let bone = 4 * finger + 2;
        (flexions[bone], spreads[bone]) = (angles[0], angles[1]);
        (flexions[bone + 1], flexions[bone + 2]) = (angles[2], angles[3]);
    }
    let orientation = orientation([theta[0], theta[1], theta[2]], model.is_mirrored);
    let (mut absolutes, mut transforms) = ([[[0.0; 4]; 4]; BONES], [[[0.0; 4]; 4]; BONES]);
    for bone in 0..BONES {
        let relative = compose(&model.base_relatives[bone], &joint(flexions[bone], spreads[bone]));
        let parent = usize::try_from(model.parents[bone]).map_or(orientation, |parent| absolutes[parent]);
        absolutes[bone] = compose(&parent, &relative);
        transforms[bone] = compose(&absolutes[bone], &model.inverse_base_absolutes[bone]);
    }
    transforms
}

/// A weight that is not zero. There are few, and each pass of the Jacobian visits only those.
struct Influence {
    vertex: u32,
    bone: u32,
    weight: f64,
}

fn influences(model: &Model) -> Vec<Influence> {
    let mut influences = Vec::with_capacity(4 * model.weights.len());
    for (vertex, weights) in (0..).zip(&model.weights) {
        // A branch on each weight would often be mispredicted.
        let mut bones = (0..BONES).fold(0u32, |bones, bone| bones | u32::from(weights[bone] != 0.0) << bone);
        while bones != 0 {
            let bone = bones.trailing_zeros();
            influences.push(Influence { vertex, bone, weight: weights[bone as usize] });
            bones &= bones - 1;
        }
    }
    influences
}

#[differentiable(forward, wrt(theta))]
fn vertices(theta: &[f64; 26], model: &Model, influences: &[Influence]) -> Vec<[f64; 4]> {
    let bones: [[[f64; 4]; 4]; BONES] = bone_transforms(theta, model);
    let mut vertices = vec![[theta[3], theta[4], theta[5], 0.0]; model.base_positions.len()];
    for influence in influences {
        let (vertex, weight): (usize, f64) = (influence.vertex as usize, influence.weight);
        let moved: [f64; 4] = apply(&bones[influence.bone as usize], model.base_positions[vertex]);
        for i in 0..4 {
            vertices[vertex][i] += weight * moved[i];
        }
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
fn errors(
    shift: [f64; 2],
    theta: &[f64; 26],
    model: &Model,
    influences: &[Influence],
    targets: &[Target],
) -> Vec<[f64; 3]> {
    let vertices: Vec<[f64; 4]> = vertices(theta, model, influences);
    let mut errors = vec![[0.0; 3]; targets.len()];
    for (error, target) in errors.iter_mut().zip(targets) {
        let (u, v) = (target.coordinates[0] + shift[0], target.coordinates[1] + shift[1]);
        let [a, b, c] = target.corners;
        for i in 0..3 {
            error[i] = target.position[i] - (u * vertices[a][i] + v * vertices[b][i] + (1.0 - u - v) * vertices[c][i]);
        }
    }
    errors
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
        "objective" => {
            Ok(json!(timer.run(|| errors([0.0; 2], &theta, model, &influences(model), &targets)).as_flattened()))
        }
        "jacobian" => {
            let rows = timer.run(|| errors::jacobian([0.0; 2], &theta, model, &influences(model), &targets));
            let own_columns = if us.is_empty() { 0 } else { 2 };
            Ok(rows.iter().flatten().map(|(own, shared)| [&own[..own_columns], shared].concat()).collect())
        }
        _ => unknown(function),
    }
}
