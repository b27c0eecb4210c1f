use autodiff_core::differentiable;
fn iterate(mut x: f64, steps: usize) -> f64 {
    for _ in 0..steps {
        x = x.sin();
    }
    x
}
///The derivatives of the function `iterate`.
#[allow(
    unused,
    non_snake_case,
    non_camel_case_types,
    irrefutable_let_patterns,
    unreachable_pub,
    private_bounds
)]
#[allow(
    private_interfaces,
    unused_qualifications,
    clippy::all,
    clippy::pedantic,
    clippy::nursery,
    clippy::restriction
)]
#[allow(missing_debug_implementations, missing_copy_implementations)]
enum iterate {}
#[allow(
    unused,
    non_snake_case,
    non_camel_case_types,
    irrefutable_let_patterns,
    unreachable_pub,
    private_bounds
)]
#[allow(
    private_interfaces,
    unused_qualifications,
    clippy::all,
    clippy::pedantic,
    clippy::nursery,
    clippy::restriction
)]
impl iterate {
    #[doc(hidden)]
    #[inline]
    pub fn __forward<Mode0: ::core::marker::Sized, Mode1: ::core::marker::Sized>(
        _: fn(f64, usize) -> f64,
        modes: (Mode0, Mode1),
        x: f64,
        steps: usize,
    ) -> (
        f64,
        impl ::core::ops::FnOnce(
            (
                ::autodiff_core::__private::Unread,
                ::autodiff_core::__private::Option<&mut f64>,
            ),
            (::autodiff_core::__private::Unread, ::autodiff_core::__private::NotInWrt),
            f64,
        ) + use<Mode0, Mode1>,
    ) {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let mut tape = rt::Tape::empty();
        let mut x_2 = x;
        rt::Tape::reserve(&mut tape, rt::range_len(0, steps));
        for t1 in 0..steps {
            let t2 = x_2;
            x_2 = t2.sin();
            rt::Tape::push(&mut tape, t2);
        }
        let result = x_2;
        (
            result,
            move |
                (
                    _,
                    mut d_x,
                ): (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Option<&mut f64>,
                ),
                (
                    _,
                    _,
                ): (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::NotInWrt,
                ),
                mut seed: f64|
            {
                let mut d_x_2: f64 = 0.0;
                d_x_2 += seed;
                for t1 in (0..steps).rev() {
                    let t2 = rt::Tape::pop(&mut tape);
                    let t3 = d_x_2;
                    d_x_2 = 0.0;
                    d_x_2 += rt::if_used(t3, t3 * t2.cos());
                }
                let d_x_3 = d_x_2;
                if let rt::Some(d_x) = d_x.as_deref_mut() {
                    *d_x += d_x_3;
                }
            },
        )
    }
    /**Runs `iterate`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
    #[inline]
    #[track_caller]
    pub fn vjp(x: f64, d_x: &mut f64, steps: usize, seed: f64) -> f64 {
        ::autodiff_core::__private::check_shape("the gradient of `x`", &x, &*d_x);
        let (value, pullback) = Self::__forward::<
            _,
            _,
        >(
            iterate,
            (::autodiff_core::__private::Once, ::autodiff_core::__private::Once),
            x,
            steps,
        );
        ::autodiff_core::__private::check_shape("the seed", &value, &seed);
        pullback(
            ::autodiff_core::__private::slot((), ::autodiff_core::__private::Some(d_x)),
            ::autodiff_core::__private::slot((), ()),
            seed,
        );
        value
    }
    ///The value and the gradient of `iterate`.
    #[inline]
    #[must_use]
    pub fn value_and_grad(x: f64, steps: usize) -> (f64, f64) {
        let mut d_x = ::autodiff_core::__private::Differentiable::zero_tangent(&x);
        let (value, pullback) = Self::__forward::<
            _,
            _,
        >(
            iterate,
            (::autodiff_core::__private::Once, ::autodiff_core::__private::Once),
            x,
            steps,
        );
        pullback(
            ::autodiff_core::__private::slot(
                (),
                ::autodiff_core::__private::Some(&mut d_x),
            ),
            ::autodiff_core::__private::slot((), ()),
            <f64 as ::autodiff_core::__private::FloatResult>::unit_seed(),
        );
        (value, d_x)
    }
    ///The gradient of `iterate`.
    #[inline]
    #[must_use]
    pub fn grad(x: f64, steps: usize) -> f64 {
        let mut d_x = ::autodiff_core::__private::Differentiable::zero_tangent(&x);
        let (value, pullback) = Self::__forward::<
            _,
            _,
        >(
            iterate,
            (::autodiff_core::__private::Once, ::autodiff_core::__private::Once),
            x,
            steps,
        );
        pullback(
            ::autodiff_core::__private::slot(
                (),
                ::autodiff_core::__private::Some(&mut d_x),
            ),
            ::autodiff_core::__private::slot((), ()),
            <f64 as ::autodiff_core::__private::FloatResult>::unit_seed(),
        );
        d_x
    }
}
fn main() {}
