//! Vectors, and what quaternions share with them.

use crate::{Real, detach, differentiable};

/// The position and the magnitude of the largest component.
#[inline(always)]
pub fn largest<T: Real, const N: usize>(components: [T; N]) -> (usize, T) {
    let sizes = components.map(T::abs).into_iter().enumerate();
    sizes.fold((0, T::zero()), |best, next| if next.1 > best.1 { next } else { best })
}

/// The components over the largest magnitude, for what depends only on a direction. They can be squared safely, and the
/// largest is a constant, so its slopes do not have to cancel.
#[differentiable(hessian, crate = crate)]
#[inline(always)]
pub fn ratios<T: Real, const N: usize>(components: [T; N]) -> [T; N] {
    let pivot: usize = detach(largest(components).0);
    let size: T = components[pivot].abs();
    let mut ratios: [T; N] = components.map(|component: T| component / size);
    ratios[pivot] = detach(ratios[pivot]);
    ratios
}

/// For a type that `$new` makes from its components.
macro_rules! euclidean {
    ($F:ident $V:ident $new:ident $n:literal: $first:ident $($c:ident)*) => {
        own_tangent!([] $V = $V::default(), [$F; $n] { $first, $($c),* });

        // Second derivatives by a slice need the heap.
        #[cfg(feature = "alloc")]
        rules! {
            impl $V {
                fn from_slice(slice: &[$F]) -> Self { Self::from_array(core::array::from_fn(|i| slice[i])) }
            }
        }

        rules! {
            impl $V {
                const $first: $F = self.$first;
                $(const $c: $F = self.$c;)*

                fn $new($first: $F, $($c: $F),*) -> Self {
                    let mut made = Self::NAN;
                    made.$first = $first;
                    $(made.$c = $c;)*
                    made
                }
                fn from_array(a: [$F; $n]) -> Self { let [$first, $($c),*] = a; Self::$new($first, $($c),*) }
                fn to_array(&self) -> [$F; $n] { [self.$first, $(self.$c),*] }
                fn dot(self, v: Self) -> $F { self.$first as $F * v.$first as $F $(+ self.$c as $F * v.$c as $F)* }
                fn length_squared(self) -> $F { self.dot(self) }
                fn length(self) -> $F {
                    let factor: $F = detach(gauge(largest(self.to_array()).1));
                    let square: $F = (self * factor).length_squared();
                    if square == 0.0 { 0.0 } else { square.sqrt() / factor }
                }
                fn normalize(self) -> Self {
                    let ratios = Self::from_array(ratios(self.to_array()));
                    let square: $F = ratios.length_squared();
                    ratios / square.sqrt()
                }

                fn neg(self) -> Self { Self::$new(-self.$first, $(-self.$c),*) }
                fn add(self, v: Self) -> Self { Self::$new(self.$first + v.$first, $(self.$c + v.$c),*) }
                fn sub(self, v: Self) -> Self { Self::$new(self.$first - v.$first, $(self.$c - v.$c),*) }
                fn mul(self, k: $F) -> Self { Self::$new(self.$first as $F * k, $(self.$c as $F * k),*) }
                fn div(self, k: $F) -> Self { Self::$new(self.$first as $F / k, $(self.$c as $F / k),*) }
            }
        }
    };
}

macro_rules! vector {
    ($F:ident $V:ident $n:literal: $($c:ident)*) => {
        euclidean!($F $V new $n: $($c)*);
        summable!(Self::ZERO, Self::ONE; for $V);

        rules! {
            impl $V {
                fn splat(k: $F) -> Self { Self::from_array([k; $n]) }
                fn element_sum(self) -> $F { self.dot(Self::ONE) }
                fn distance(self, v: Self) -> $F { (self - v).length() }
                fn distance_squared(self, v: Self) -> $F { (self - v).length_squared() }
                fn lerp(self, v: Self, s: $F) -> Self { self * (1.0 - s) + v * s }
                fn project_onto(self, v: Self) -> Self {
                    let along = Self::from_array(ratios(v.to_array()));
                    along * (self.dot(along) / along.dot(along))
                }
                fn reflect(self, normal: Self) -> Self { self - normal * (self.dot(normal) * 2.0) }
                fn normalize_or_zero(self) -> Self {
                    if detach(self.try_normalize().is_some()) { self.normalize() } else { Self::ZERO }
                }

                fn mul(self, v: Self) -> Self { Self::new($(self.$c as $F * v.$c as $F),*) }
                fn div(self, v: Self) -> Self { Self::new($(self.$c as $F / v.$c as $F),*) }
                fn add(self, k: $F) -> Self { self + Self::splat(k) }
                fn sub(self, k: $F) -> Self { self - Self::splat(k) }
                fn abs(self) -> Self { self * detach(self.signum()) }
                // Unlike a float's, these return the second operand if either is NaN.
                fn min(self, v: Self) -> Self { Self::new($(if v.$c.is_nan() { v.$c } else { self.$c.min(v.$c) }),*) }
                fn max(self, v: Self) -> Self { Self::new($(if v.$c.is_nan() { v.$c } else { self.$c.max(v.$c) }),*) }
                fn clamp(self, low: Self, high: Self) -> Self {
                    let raised = Self::new($(if self.$c >= low.$c { self.$c } else { low.$c }),*);
                    Self::new($(if raised.$c <= high.$c { raised.$c } else { high.$c }),*)
                }
            }

            impl $F {
                fn mul(self, v: $V) -> $V { v * self }
            }
        }
    };
}

macro_rules! vectors {
    ($F:ident $V2:ident $V3:ident $V4:ident) => {
        vector!($F $V2 2: x y);
        vector!($F $V3 3: x y z);
        vector!($F $V4 4: x y z w);

        rules! {
            impl $V2 {
                fn perp(self) -> Self { Self::new(-self.y, self.x) }
                fn perp_dot(self, v: Self) -> $F { self.perp().dot(v) }
                fn from_angle(angle: $F) -> Self { Self::new(angle.cos(), angle.sin()) }
                fn to_angle(self) -> $F { self.y.atan2(self.x) }
                fn rotate(self, v: Self) -> Self { v * self.x + v.perp() * self.y }
            }

            impl $V3 {
                fn cross(self, v: Self) -> Self {
                    let (a, b): ([$F; 3], [$F; 3]) = ([self.x, self.y, self.z], [v.x, v.y, v.z]);
                    Self::new(a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1])
                }
                fn angle_between(self, v: Self) -> $F {
                    let (a, b) = (Self::from_array(ratios(self.to_array())), Self::from_array(ratios(v.to_array())));
                    let normal = a.cross(b);
                    normal.x.hypot(normal.y).hypot(normal.z).atan2(a.dot(b))
                }
            }
        }
    };
}
