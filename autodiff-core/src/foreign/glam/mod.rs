//! `glam`'s vectors, matrices, quaternions and affine transforms, in both precisions.
//!
//! A rule is the same function as `glam`'s own formula, so it also holds for a quaternion or an axis that is not of unit length.
//! The macro does not know a field's type, so `as` tells it, which makes the arithmetic plain.

mod inverse;
#[macro_use]
mod matrices;
#[macro_use]
mod rotations;
#[macro_use]
mod transforms;
#[macro_use]
mod vectors;

use autodiff_macros::rules;
use glam::{Affine2, Affine3, DAffine2, DAffine3, DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4};
use glam::{Mat2, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use self::vectors::{largest, ratios};
use super::model::gauge;
use crate::__private::summable;
use crate::detach;

vectors!(f32 Vec2 Vec3 Vec4);
vectors!(f64 DVec2 DVec3 DVec4);
matrices!(f32 Vec2 Vec3 Vec4 Mat2 Mat3 Mat4 mat2 mat3 mat4);
matrices!(f64 DVec2 DVec3 DVec4 DMat2 DMat3 DMat4 dmat2 dmat3 dmat4);
rotations!(f32 Vec2 Vec3 Mat2 Mat3 Quat);
rotations!(f64 DVec2 DVec3 DMat2 DMat3 DQuat);
transforms!(f32 Vec2 Vec3 Vec4 Mat2 Mat3 Mat4 Quat Affine2 Affine3);
transforms!(f64 DVec2 DVec3 DVec4 DMat2 DMat3 DMat4 DQuat DAffine2 DAffine3);

steps!([] Vec2, [] Vec3, [] Vec4, [] DVec2, [] DVec3, [] DVec4);
