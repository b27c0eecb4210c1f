use autodiff_core::differentiable;
fn wave(amplitude: f64, phase: f64) -> f64 {
    amplitude * phase.sin()
}
///The derivatives of the function `wave`.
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
enum wave {}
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
impl wave {
    #[doc(hidden)]
    #[inline]
    pub fn __forward<Mode0: ::core::marker::Sized, Mode1: ::core::marker::Sized>(
        _: fn(f64, f64) -> f64,
        modes: (Mode0, Mode1),
        amplitude: f64,
        phase: f64,
    ) -> (
        f64,
        impl ::core::ops::FnOnce(
            (
                ::autodiff_core::__private::Unread,
                ::autodiff_core::__private::Option<&mut f64>,
            ),
            (
                ::autodiff_core::__private::Unread,
                ::autodiff_core::__private::Option<&mut f64>,
            ),
            f64,
        ) + use<Mode0, Mode1>,
    ) {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let t1 = phase.sin();
        let result = amplitude * t1;
        (
            result,
            move |
                (
                    _,
                    mut d_amplitude,
                ): (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Option<&mut f64>,
                ),
                (
                    _,
                    mut d_phase,
                ): (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Option<&mut f64>,
                ),
                mut seed: f64|
            {
                let t2 = seed;
                let d_amplitude_2 = t2 * t1;
                let d_phase_2 = t2 * amplitude * phase.cos();
                if let rt::Some(d_amplitude) = d_amplitude.as_deref_mut() {
                    *d_amplitude += rt::if_used(t2, d_amplitude_2);
                }
                if let rt::Some(d_phase) = d_phase.as_deref_mut() {
                    *d_phase += rt::if_used(t2, d_phase_2);
                }
            },
        )
    }
    /**Runs `wave`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
    #[inline]
    #[track_caller]
    pub fn vjp(
        amplitude: f64,
        d_amplitude: &mut f64,
        phase: f64,
        d_phase: &mut f64,
        seed: f64,
    ) -> f64 {
        ::autodiff_core::__private::check_shape(
            "the gradient of `amplitude`",
            &amplitude,
            &*d_amplitude,
        );
        ::autodiff_core::__private::check_shape(
            "the gradient of `phase`",
            &phase,
            &*d_phase,
        );
        let (value, pullback) = Self::__forward::<
            _,
            _,
        >(
            wave,
            (::autodiff_core::__private::Once, ::autodiff_core::__private::Once),
            amplitude,
            phase,
        );
        ::autodiff_core::__private::check_shape("the seed", &value, &seed);
        pullback(
            ::autodiff_core::__private::slot(
                (),
                ::autodiff_core::__private::Some(d_amplitude),
            ),
            ::autodiff_core::__private::slot(
                (),
                ::autodiff_core::__private::Some(d_phase),
            ),
            seed,
        );
        value
    }
    ///The value and the gradient of `wave`.
    #[inline]
    #[must_use]
    pub fn value_and_grad(amplitude: f64, phase: f64) -> (f64, (f64, f64)) {
        let mut d_amplitude = ::autodiff_core::__private::Differentiable::zero_tangent(
            &amplitude,
        );
        let mut d_phase = ::autodiff_core::__private::Differentiable::zero_tangent(
            &phase,
        );
        let (value, pullback) = Self::__forward::<
            _,
            _,
        >(
            wave,
            (::autodiff_core::__private::Once, ::autodiff_core::__private::Once),
            amplitude,
            phase,
        );
        pullback(
            ::autodiff_core::__private::slot(
                (),
                ::autodiff_core::__private::Some(&mut d_amplitude),
            ),
            ::autodiff_core::__private::slot(
                (),
                ::autodiff_core::__private::Some(&mut d_phase),
            ),
            <f64 as ::autodiff_core::__private::FloatResult>::unit_seed(),
        );
        (value, (d_amplitude, d_phase))
    }
    ///The gradient of `wave`.
    #[inline]
    #[must_use]
    pub fn grad(amplitude: f64, phase: f64) -> (f64, f64) {
        let mut d_amplitude = ::autodiff_core::__private::Differentiable::zero_tangent(
            &amplitude,
        );
        let mut d_phase = ::autodiff_core::__private::Differentiable::zero_tangent(
            &phase,
        );
        let (value, pullback) = Self::__forward::<
            _,
            _,
        >(
            wave,
            (::autodiff_core::__private::Once, ::autodiff_core::__private::Once),
            amplitude,
            phase,
        );
        pullback(
            ::autodiff_core::__private::slot(
                (),
                ::autodiff_core::__private::Some(&mut d_amplitude),
            ),
            ::autodiff_core::__private::slot(
                (),
                ::autodiff_core::__private::Some(&mut d_phase),
            ),
            <f64 as ::autodiff_core::__private::FloatResult>::unit_seed(),
        );
        (d_amplitude, d_phase)
    }
}
fn main() {}
