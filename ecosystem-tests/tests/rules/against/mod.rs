//! Each function that has a formula, against the real one: its value bit for bit, and its slopes by differences.

/// Makes a test of each `name(arguments) -> Result { call }`, in both precisions. The names of types come from `types`.
macro_rules! cases {
    ($types:ident; $($(#[$limit:ident])? $name:ident($($arg:ident: $ty:ty),+) -> $result:ty { $($call:tt)* })*) => {$(
        #[test]
        fn $name() {
            let single = cases!(@one $types single ($($arg: $ty),+) $result { $($call)* });
            let double = cases!(@one $types double ($($arg: $ty),+) $result { $($call)* });
            let limit = None$(.or(Some(crate::against::compare::Limit::$limit)))?;
            crate::against::compare::compare(&single, &double, limit);
        }
    )*};
    (@one $types:ident $precision:ident ($($arg:ident: $ty:ty),+) $result:ty { $($call:tt)* }) => {{
        use $types::$precision::*;
        #[autodiff_core::differentiable(reverse, forward)]
        fn call(arguments: ($($ty,)+)) -> $result {
            let ($($arg,)+) = arguments;
            $($call)*
        }
        crate::against::compare::Flat::new(call, |x, dx, seed| call::vjp(x, dx, seed), call::jvp)
    }};
}

/// Makes the module that [`cases!`] takes, from each name's two types.
macro_rules! types {
    ($module:ident: $($name:ident = $single:ty, $double:ty;)*) => {
        #[allow(dead_code)]
        mod $module {
            pub mod single {
                pub type F = f32;
                $(pub type $name = $single;)*
            }
            pub mod double {
                pub type F = f64;
                $(pub type $name = $double;)*
            }
        }
    };
}

mod compare;
mod complex;
mod glam_types;
