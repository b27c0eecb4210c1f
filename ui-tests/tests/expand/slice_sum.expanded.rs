use autodiff_core::differentiable;
fn squared_norm(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).sum()
}
///The derivatives of the function `squared_norm`.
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
enum squared_norm {}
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
impl squared_norm {
    #[doc(hidden)]
    #[inline]
    pub fn __forward<
        Mode0: ::autodiff_core::__private::Hold<
                [f64],
                ::autodiff_core::__private::Active,
            >,
    >(
        _: fn(&[f64]) -> f64,
        modes: (Mode0,),
        x: &[f64],
    ) -> (
        f64,
        impl ::core::ops::FnOnce(
            (
                ::autodiff_core::__private::Option<&[f64]>,
                ::autodiff_core::__private::Option<&mut [f64]>,
            ),
            f64,
        ) + use<Mode0>,
    ) {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let t1 = x.len();
        let mut sum: f64 = rt::empty_sum();
        let t2 = rt::range_len(0, t1);
        let mut vectorized = 0;
        if rt::Lanes::<f64>::fill(t2) {
            let chunks = rt::Lanes::<
                f64,
            >::chunks_in(usize::min(t2, rt::Lanes::<f64>::room(x, 0)));
            let mut stream_x = rt::Lanes::<f64>::stream(x, 0, chunks);
            let mut lanes_sum = rt::Lanes::<f64>::splat(-0.0);
            for chunk in 0..chunks {
                let t3 = stream_x.load(chunk);
                lanes_sum += t3 * t3;
            }
            sum += lanes_sum.sum();
            vectorized = rt::Lanes::<f64>::start_of(chunks);
        }
        for t4 in rt::range_at(0, t1, vectorized)..t1 {
            let t5 = x[t4];
            sum += t5 * t5;
        }
        let result = sum;
        let held_x = rt::Hold::hold(&modes.0, &*x);
        (
            result,
            move |
                (
                    x,
                    mut d_x,
                ): (
                    ::autodiff_core::__private::Option<&[f64]>,
                    ::autodiff_core::__private::Option<&mut [f64]>,
                ),
                mut seed: f64|
            {
                let x = rt::Held::or(&held_x, x);
                let mut d_sum: f64 = 0.0;
                d_sum += seed;
                let t1 = x.len();
                let t6 = rt::range_len(0, t1);
                let mut vectorized_2 = 0;
                if rt::Lanes::<f64>::fill(t6) {
                    let t7 = d_sum;
                    let t8 = rt::Lanes::<f64>::splat(t7);
                    let t9 = rt::Lanes::<f64>::splat(-0.0);
                    let t10 = rt::Lanes::<f64>::room(x, 0);
                    let t11 = rt::Lanes::<f64>::room_mut(d_x.as_deref_mut(), 0);
                    let chunks_2 = rt::Lanes::<
                        f64,
                    >::chunks_in(usize::min(usize::min(t6, t10), t11));
                    let mut stream_x_2 = rt::Lanes::<f64>::stream(x, 0, chunks_2);
                    let mut stream_d_x = rt::Lanes::<
                        f64,
                    >::stream_mut(d_x.as_deref_mut(), 0, chunks_2);
                    for chunk_2 in 0..chunks_2 {
                        let t12 = t8 * stream_x_2.load(chunk_2);
                        stream_d_x.add(chunk_2, t8.if_used(t12 + t12));
                    }
                    vectorized_2 = rt::Lanes::<f64>::start_of(chunks_2);
                }
                for t4 in rt::range_at(0, t1, vectorized_2)..t1 {
                    let t7 = d_sum;
                    let t13 = t7 * x[t4];
                    if let rt::Some(d_x) = d_x.as_deref_mut() {
                        d_x[t4] += rt::if_used(t7, t13 + t13);
                    }
                }
            },
        )
    }
    /**Runs `squared_norm`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
    #[inline]
    #[track_caller]
    pub fn vjp(x: &[f64], d_x: &mut [f64], seed: f64) -> f64 {
        ::autodiff_core::__private::check_shape("the gradient of `x`", &*x, &*d_x);
        let (value, pullback) = Self::__forward::<
            _,
        >(squared_norm, (::autodiff_core::__private::Again,), x);
        ::autodiff_core::__private::check_shape("the seed", &value, &seed);
        pullback(
            ::autodiff_core::__private::slot(x, ::autodiff_core::__private::Some(d_x)),
            seed,
        );
        value
    }
    ///The value and the gradient of `squared_norm`.
    #[inline]
    #[must_use]
    pub fn value_and_grad(x: &[f64]) -> (f64, ::autodiff_core::__private::Vec<f64>) {
        let mut d_x = ::autodiff_core::__private::Differentiable::zero_tangent(&*x);
        let (value, pullback) = Self::__forward::<
            _,
        >(squared_norm, (::autodiff_core::__private::Again,), x);
        pullback(
            ::autodiff_core::__private::slot(
                x,
                ::autodiff_core::__private::Some(&mut d_x),
            ),
            <f64 as ::autodiff_core::__private::FloatResult>::unit_seed(),
        );
        (value, d_x)
    }
    ///The gradient of `squared_norm`.
    #[inline]
    #[must_use]
    pub fn grad(x: &[f64]) -> ::autodiff_core::__private::Vec<f64> {
        let mut d_x = ::autodiff_core::__private::Differentiable::zero_tangent(&*x);
        let (value, pullback) = Self::__forward::<
            _,
        >(squared_norm, (::autodiff_core::__private::Again,), x);
        pullback(
            ::autodiff_core::__private::slot(
                x,
                ::autodiff_core::__private::Some(&mut d_x),
            ),
            <f64 as ::autodiff_core::__private::FloatResult>::unit_seed(),
        );
        d_x
    }
}
fn main() {}
