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
    pub fn __forward<
        'storage,
        StorageSource: ::autodiff_core::__private::Source,
        Mode0: ::core::marker::Sized,
        Mode1: ::core::marker::Sized,
    >(
        _: fn(f64, f64) -> f64,
        modes: (
            ::autodiff_core::__private::Memory<'storage, StorageSource>,
            Mode0,
            Mode1,
        ),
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
        ) + use<'storage, StorageSource, Mode0, Mode1>,
        ::autodiff_core::__private::Dense<::autodiff_core::__private::Light, (), (), ()>,
    ) {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let memory = modes.0;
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
                let guard = rt::guard_of::<StorageSource>();
                let t2 = seed;
                let d_amplitude_2 = t2 * t1;
                let d_phase_2 = t2 * amplitude * phase.cos();
                if let rt::Some(d_amplitude) = d_amplitude.as_deref_mut() {
                    *d_amplitude += rt::guarded(guard, t2, d_amplitude_2);
                }
                if let rt::Some(d_phase) = d_phase.as_deref_mut() {
                    *d_phase += rt::guarded(guard, t2, d_phase_2);
                }
            },
            ::autodiff_core::__private::Dense(
                ::autodiff_core::__private::Light,
                (),
                (),
                (),
            ),
        )
    }
    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn __run<
        StorageSource: ::autodiff_core::__private::Source,
        const WANTS_RESULT: bool,
    >(
        amplitude: f64,
        d_amplitude: &mut f64,
        phase: f64,
        d_phase: &mut f64,
        seed: f64,
        memory: ::autodiff_core::__private::Memory<'_, StorageSource>,
    ) -> f64 {
        let (value, pullback, effects) = Self::__forward::<
            _,
            _,
            _,
        >(
            wave,
            (memory, ::autodiff_core::__private::Once, ::autodiff_core::__private::Once),
            amplitude,
            phase,
        );
        if memory.is_whole() {
            pullback(
                (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Some(d_amplitude),
                ),
                (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Some(d_phase),
                ),
                seed,
            );
        }
        value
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
        Self::__run::<
            _,
            true,
        >(
            amplitude,
            d_amplitude,
            phase,
            d_phase,
            seed,
            ::autodiff_core::__private::stack_space::<0usize>()
                .arena()
                .memory(::autodiff_core::__private::Guarded),
        )
    }
    /**[`Self::vjp`], with its storage in a workspace.

# Errors

If the workspace is too small.*/
    #[inline]
    #[track_caller]
    pub fn vjp_in(
        workspace: &mut ::autodiff_core::__private::Workspace<'_>,
        amplitude: f64,
        d_amplitude: &mut f64,
        phase: f64,
        d_phase: &mut f64,
        seed: f64,
    ) -> ::core::result::Result<f64, ::autodiff_core::__private::WorkspaceFull> {
        workspace
            .__lend(move |memory| {
                Self::__run::<
                    _,
                    true,
                >(
                    amplitude,
                    d_amplitude,
                    phase,
                    d_phase,
                    seed,
                    memory.with_guard(::autodiff_core::__private::Guarded),
                )
            })
    }
    #[doc(hidden)]
    #[inline(always)]
    pub fn __grad<const WANTS_RESULT: bool>(
        amplitude: f64,
        phase: f64,
    ) -> (f64, (f64, f64)) {
        let mut d_amplitude = ::autodiff_core::__private::Differentiable::zero_tangent(
            &amplitude,
        );
        let mut d_phase = ::autodiff_core::__private::Differentiable::zero_tangent(
            &phase,
        );
        (
            Self::__run::<
                _,
                WANTS_RESULT,
            >(
                amplitude,
                &mut d_amplitude,
                phase,
                &mut d_phase,
                ::autodiff_core::__private::FloatResult::unit_seed(),
                ::autodiff_core::__private::stack_space::<0usize>()
                    .arena()
                    .memory(::autodiff_core::__private::Guarded),
            ),
            (d_amplitude, d_phase),
        )
    }
    ///The value and the gradient of `wave`.
    #[inline]
    #[must_use]
    pub fn value_and_grad(amplitude: f64, phase: f64) -> (f64, (f64, f64)) {
        Self::__grad::<true>(amplitude, phase)
    }
    ///The gradient of `wave`.
    #[inline]
    #[must_use]
    pub fn grad(amplitude: f64, phase: f64) -> (f64, f64) {
        Self::__grad::<false>(amplitude, phase).1
    }
    ///The result of `wave`, with each float replaced by its gradient.
    #[inline]
    #[must_use]
    pub fn jacobian(amplitude: f64, phase: f64) -> (f64, f64) {
        Self::grad(amplitude, phase)
    }
    ///The value of `wave`, and [`Self::jacobian`].
    #[inline]
    #[must_use]
    pub fn value_and_jacobian(amplitude: f64, phase: f64) -> (f64, (f64, f64)) {
        Self::value_and_grad(amplitude, phase)
    }
    /**Runs `wave`, and fills the buffer that follows each active parameter with the derivatives by it, row after row. The rows are the floats of the result, and then those of the `&mut` parameters. An empty buffer is skipped.

# Panics

Where the function does, and if a buffer has the wrong length.*/
    #[inline]
    pub fn jacobian_into<__Entry: ::autodiff_core::__private::Real>(
        amplitude: f64,
        d_amplitude: &mut [__Entry],
        phase: f64,
        d_phase: &mut [__Entry],
    ) -> f64 {
        let matrix = [
            ::autodiff_core::__private::Block {
                name: "amplitude",
                width: ::autodiff_core::__private::Parameters::parameter_count(
                    &amplitude,
                ),
                entries: d_amplitude,
            },
            ::autodiff_core::__private::Block {
                name: "phase",
                width: ::autodiff_core::__private::Parameters::parameter_count(&phase),
                entries: d_phase,
            },
        ];
        ::autodiff_core::__private::one_row(
            matrix,
            Self::value_and_grad(amplitude, phase),
        )
    }
}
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
    #[inline(always)]
    pub fn __lanes<__Asked: ::autodiff_core::__private::Real, const __ARITY: usize>(
        arguments: [::autodiff_core::__private::Lanes<__Asked>; __ARITY],
    ) -> ::autodiff_core::__private::Option<
        ::autodiff_core::__private::ValueAndSlopes<
            ::autodiff_core::__private::Lanes<__Asked>,
            __ARITY,
        >,
    > {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let t1 = (true);
        if !(t1) {
            return rt::None;
        }
        let [amplitude, phase] = rt::same_as::<_, [rt::Lanes<f64>; 2usize]>(arguments)?;
        let seed: f64 = 1.0;
        let t2 = rt::Lanes::<f64>::splat(-0.0);
        let t3 = rt::Lanes::<f64>::splat(seed);
        let t4 = phase.sin_cos();
        let lanes_result = amplitude * t4.0;
        let lanes_d_amplitude_2 = t3 * t4.0;
        let lanes_d_phase_2 = t3 * amplitude * t4.1;
        let t5 = t2 + t3.if_used(lanes_d_amplitude_2);
        let t6 = t2 + t3.if_used(lanes_d_phase_2);
        rt::same_as((lanes_result, [t5, t6]))
    }
}
fn main() {}
