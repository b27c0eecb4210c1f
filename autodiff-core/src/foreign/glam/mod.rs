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

use autodiff_macros::foreign_rules;
use glam::{Affine2, Affine3, DAffine2, DAffine3, DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4};
use glam::{Mat2, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use self::vectors::{largest, ratios};
use super::model::gauge;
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

accessors! {
    __X d_x r_x x {
        [] Vec2 => f32, [] Vec3 => f32, [] Vec4 => f32, [] Quat => f32,
        [] DVec2 => f64, [] DVec3 => f64, [] DVec4 => f64, [] DQuat => f64
    }
    __Y d_y r_y y {
        [] Vec2 => f32, [] Vec3 => f32, [] Vec4 => f32, [] Quat => f32,
        [] DVec2 => f64, [] DVec3 => f64, [] DVec4 => f64, [] DQuat => f64
    }
    __Z d_z r_z z { [] Vec3 => f32, [] DVec3 => f64, [] Vec4 => f32, [] DVec4 => f64, [] Quat => f32, [] DQuat => f64 }
    __W d_w r_w w { [] Vec4 => f32, [] DVec4 => f64, [] Quat => f32, [] DQuat => f64 }
    __XAxis d_x_axis r_x_axis x_axis {
        [] Mat2 => Vec2, [] Mat3 => Vec3, [] Mat4 => Vec4,
        [] DMat2 => DVec2, [] DMat3 => DVec3, [] DMat4 => DVec4
    }
    __YAxis d_y_axis r_y_axis y_axis {
        [] Mat2 => Vec2, [] Mat3 => Vec3, [] Mat4 => Vec4,
        [] DMat2 => DVec2, [] DMat3 => DVec3, [] DMat4 => DVec4
    }
    __ZAxis d_z_axis r_z_axis z_axis { [] Mat3 => Vec3, [] DMat3 => DVec3, [] Mat4 => Vec4, [] DMat4 => DVec4 }
    __WAxis d_w_axis r_w_axis w_axis { [] Mat4 => Vec4, [] DMat4 => DVec4 }
    __Matrix2 d_matrix2 r_matrix2 matrix2 { [] Affine2 => Mat2, [] DAffine2 => DMat2 }
    __Matrix3 d_matrix3 r_matrix3 matrix3 { [] Affine3 => Mat3, [] DAffine3 => DMat3 }
    __Translation d_translation r_translation translation {
        [] Affine2 => Vec2, [] Affine3 => Vec3,
        [] DAffine2 => DVec2, [] DAffine3 => DVec3
    }
}
