//! Hand tracking: how far points on a posed, skinned hand are from their targets.

use std::array::from_fn;

use autodiff_core::differentiable;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, from_value, json};

use crate::input::{Result, require, unknown};
use crate::timer::Timer;

const BONES: usize = 22;
const ANGLES: usize = 20;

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
#[inline(always)]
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

/// The whole hand's mirroring, then its rotation, which is given as axis times angle, and then its translation.
#[differentiable(forward)]
fn placement([x, y, z, tx, ty, tz]: [f64; 6], is_mirrored: bool) -> [[f64; 4]; 4] {
    let angle = (x * x + y * y + z * z).sqrt();
    let ([x, y, z], (sin, cos)) =
        if angle < 1e-4 { ([0.0; 3], (0.0, 1.0)) } else { ([x / angle, y / angle, z / angle], angle.sin_cos()) };
    let (v, side) = (1.0 - cos, if is_mirrored { -1.0 } else { 1.0 });
    [
        [side * (cos + x * x * v), side * (x * y * v + z * sin), side * (x * z * v - y * sin), 0.0],
        [x * y * v - z * sin, cos + y * y * v, y * z * v + x * sin, 0.0],
        [x * z * v + y * sin, y * z * v - x * sin, cos + z * z * v, 0.0],
        [tx, ty, tz, 1.0],
    ]
}

/// What each bone does to a vertex of the hand at rest.
#[differentiable(forward, wrt(angles))]
fn bone_transforms(angles: &[f64; ANGLES], model: &Model) -> [[[f64; 4]; 4]; BONES] {
    let (mut flexions, mut spreads) = ([0.0; BONES], [0.0; BONES]);
    for (finger, angles) in angles.chunks_exact(4).enumerate() {
        let bone = 4 * finger + 2;
        (flexions[bone], spreads[bone]) = (angles[0], angles[1]);
        (flexions[bone + 1], flexions[bone + 2]) = (angles[2], angles[3]);
    }
    let (mut absolutes, mut transforms) = ([[[0.0; 4]; 4]; BONES], [[[0.0; 4]; 4]; BONES]);
    for bone in 0..BONES {
        let relative = compose(&model.base_relatives[bone], &joint(flexions[bone], spreads[bone]));
        let parent = model.parents[bone];
        absolutes[bone] = if parent < 0 { relative } else { compose(&absolutes[parent as usize], &relative) };
        transforms[bone] = compose(&absolutes[bone], &model.inverse_base_absolutes[bone]);
    }
    transforms
}

/// The bones whose weights are not zero. There are few, and a branch on each weight would often be mispredicted.
#[inline]
fn influences(weights: &[f64; BONES]) -> impl Iterator<Item = usize> {
    set_bits((0..BONES).fold(0, |bones, bone| bones | u32::from(weights[bone] != 0.0) << bone))
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// A vertex, with one more bone's share added.
#[differentiable(forward, wrt(vertex, bone))]
#[inline(always)]
fn pulled(vertex: [f64; 4], bone: &[[f64; 4]; 4], weight: f64, [x, y, z, w]: [f64; 4]) -> [f64; 4] {
    from_fn(|i| vertex[i] + weight * (bone[0][i] * x + bone[1][i] * y + bone[2][i] * z + bone[3][i] * w))
}

/// A place where the hand should be, and the point of a triangle that should be there.
struct Target {
    position: [f64; 4],
    corners: [usize; 3],
    coordinates: [f64; 2],
}

#[differentiable(forward)]
#[inline(always)]
fn blend([u, v]: [f64; 2], [a, b, c]: &[[f64; 4]; 3]) -> [f64; 4] {
    from_fn(|i| u * a[i] + v * b[i] + (1.0 - u - v) * c[i])
}

#[differentiable(forward, wrt(placement, point))]
#[inline(always)]
fn miss(placement: &[[f64; 4]; 4], point: [f64; 4], position: [f64; 4]) -> [f64; 4] {
    let ([a, b, c, translation], [x, y, z, _]) = (placement, point);
    from_fn(|i| position[i] - (a[i] * x + b[i] * y + c[i] * z + translation[i]))
}

fn errors(pose: [f64; 6], angles: &[f64; ANGLES], model: &Model, targets: &[Target]) -> Vec<[f64; 3]> {
    let (bones, placement) = (bone_transforms(angles, model), placement(pose, model.is_mirrored));
    let skinned = |(weights, at_rest): (&[f64; BONES], &[f64; 4])| {
        influences(weights).fold([0.0; 4], |vertex, bone| pulled(vertex, &bones[bone], weights[bone], *at_rest))
    };
    let vertices: Vec<_> = model.weights.iter().zip(&model.base_positions).map(skinned).collect();
    let error = |target: &Target| {
        let [a, b, c] = target.corners;
        let point = blend(target.coordinates, &[vertices[a], vertices[b], vertices[c]]);
        let [x, y, z, _] = miss(&placement, point, target.position);
        [x, y, z]
    };
    targets.iter().map(error).collect()
}

/// For each bone, a bit for each angle that can turn it.
fn turning_angles(model: &Model) -> [u32; BONES] {
    let mut angles = [0; BONES];
    for (bone, first) in (2..BONES).step_by(4).zip((0..).step_by(4)) {
        angles[bone..bone + 3].copy_from_slice(&[0b0011 << first, 0b0100 << first, 0b1000 << first]);
    }
    for bone in 0..BONES {
        angles[bone] |= usize::try_from(model.parents[bone]).map_or(0, |parent| angles[parent]);
    }
    angles
}

/// Sets of angles that can share a forward pass, since no bone depends on two of one set. A real hand has four.
fn passes(turning: &[u32; BONES]) -> Vec<u32> {
    let mut passes = Vec::new();
    for angle in set_bits(turning.iter().fold(0, |all, angles| all | angles)) {
        let rivals = turning.iter().filter(|angles| *angles >> angle & 1 == 1).fold(0, |all, angles| all | angles);
        match passes.iter_mut().find(|pass| **pass & rivals == 0) {
            Some(pass) => *pass |= 1 << angle,
            None => passes.push(1 << angle),
        }
    }
    passes
}

/// Each target's block has columns for its own two coordinates, the pose and the angles. The tangents go through the
/// same functions as the values, but only through the bones that an angle turns.
fn jacobian(pose: [f64; 6], angles: &[f64; ANGLES], model: &Model, targets: &[Target]) -> Vec<[[f64; 4]; 28]> {
    let (bones, turning) = (bone_transforms(angles, model), turning_angles(model));
    let d_placements: [_; 6] = from_fn(|column| placement::jvp(pose, unit(column), model.is_mirrored).1);
    let (placement, mut slopes) = (placement(pose, model.is_mirrored), [const { Vec::new() }; BONES]);
    for pass in passes(&turning) {
        let (_, d_bones) = bone_transforms::jvp(angles, &from_fn(|angle| f64::from(pass >> angle & 1)), model);
        for bone in 0..BONES {
            slopes[bone].extend(set_bits(pass & turning[bone]).map(|angle| (angle, d_bones[bone])));
        }
    }

    let (mut blocks, mut d_corners) = (vec![[[0.0; 4]; 28]; targets.len()], [[[0.0; 4]; 3]; ANGLES]);
    for (block, &Target { position, corners: vertices, coordinates }) in blocks.iter_mut().zip(targets) {
        let (mut corners, mut turned) = ([[0.0; 4]; 3], 0);
        for (corner, vertex) in vertices.into_iter().enumerate() {
            let (weights, at_rest) = (&model.weights[vertex], model.base_positions[vertex]);
            for bone in influences(weights) {
                for (angle, d_bone) in &slopes[bone] {
                    let d_corner = &mut d_corners[*angle][corner];
                    *d_corner = pulled::jvp(corners[corner], *d_corner, &bones[bone], d_bone, weights[bone], at_rest).1;
                }
                corners[corner] = pulled(corners[corner], &bones[bone], weights[bone], at_rest);
                turned |= turning[bone];
            }
        }
        let point = blend(coordinates, &corners);
        let d_miss = |d_placement, d_point| miss::jvp(&placement, d_placement, point, d_point, position).1;
        for (axis, column) in block[..2].iter_mut().enumerate() {
            *column = d_miss(&[[0.0; 4]; 4], blend::jvp(coordinates, unit(axis), &corners, &[[0.0; 4]; 3]).1);
        }
        for (column, d_placement) in block[2..8].iter_mut().zip(&d_placements) {
            *column = d_miss(d_placement, [0.0; 4]);
        }
        for angle in set_bits(turned) {
            let (_, d_point) = blend::jvp(coordinates, [0.0; 2], &corners, &std::mem::take(&mut d_corners[angle]));
            block[8 + angle] = d_miss(&[[0.0; 4]; 4], d_point);
        }
    }
    blocks
}

fn unit<const N: usize>(axis: usize) -> [f64; N] {
    from_fn(|other| f64::from(other == axis))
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
    let target = |(index, (&[x, y, z], &at)): (usize, (&[f64; 3], &usize))| {
        let (corners, coordinates) = match us.get(index) {
            Some(&coordinates) => (*model.triangles.get(at).ok_or("bad input: no such triangle")?, coordinates),
            None => ([at; 3], [1.0, 0.0]),
        };
        require(corners.iter().all(|&corner| corner < model.weights.len()), "no such vertex")?;
        Ok(Target { position: [x, y, z, 0.0], corners, coordinates })
    };
    points.iter().zip(correspondences).enumerate().map(target).collect()
}

pub fn evaluate(function: &str, input: Value, timer: &mut Timer) -> Result<Value> {
    let Input { theta: [x, y, z, tx, ty, tz, angles @ ..], us, data } = from_value(input)?;
    let (pose, model, targets) = ([x, y, z, tx, ty, tz], &data.model, targets(&data, &us)?);
    require(model.weights.len() == model.base_positions.len(), "each vertex must have a row of weights")?;
    require((0..).zip(model.parents).all(|(bone, parent)| parent < bone), "a parent must be an earlier bone")?;
    match function {
        "objective" => Ok(json!(timer.run(|| errors(pose, &angles, model, &targets)).as_flattened())),
        "jacobian" => {
            let (blocks, skipped) =
                (timer.run(|| jacobian(pose, &angles, model, &targets)), if us.is_empty() { 2 } else { 0 });
            let row = |block: &[[f64; 4]], axis: usize| block.iter().map(|column| column[axis]).collect::<Value>();
            Ok(blocks.iter().flat_map(|block| (0..3).map(|axis| row(&block[skipped..], axis))).collect())
        }
        _ => unknown(function),
    }
}
