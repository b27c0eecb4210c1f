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
        modes_: (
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
        ::autodiff_core::__private::Smooth<::autodiff_core::__private::Light, (), ()>,
    ) {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let memory_ = modes_.0;
        let __exactness = (if memory_.is_exact() { 2u32 } else { 0 }) | 0u32;
        let t1_ = phase.sin();
        let result_ = amplitude * t1_;
        (
            result_,
            move |
                (
                    _,
                    mut d_amplitude_,
                ): (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Option<&mut f64>,
                ),
                (
                    _,
                    mut d_phase_,
                ): (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Option<&mut f64>,
                ),
                mut seed_: f64|
            {
                let guard_ = rt::guard_of::<StorageSource>();
                let t2_ = seed_;
                let t3_ = phase.cos();
                let mut tried_d_amplitude_2_ = t2_ * t1_;
                let mut tried_d_phase_2_ = t2_ * amplitude * t3_;
                if rt::needs_guards(
                    guard_,
                    rt::has_nan(tried_d_amplitude_2_) | rt::has_nan(tried_d_phase_2_),
                ) {
                    let t4_ = rt::strong_mul(rt::strong_mul(t2_, amplitude), t3_);
                    tried_d_amplitude_2_ = rt::strong_mul(t2_, t1_);
                    tried_d_phase_2_ = t4_;
                }
                let d_amplitude_2_ = tried_d_amplitude_2_;
                let d_phase_2_ = tried_d_phase_2_;
                if let rt::Some(d_amplitude_) = d_amplitude_.as_deref_mut() {
                    *d_amplitude_ += d_amplitude_2_;
                }
                if let rt::Some(d_phase_) = d_phase_.as_deref_mut() {
                    *d_phase_ += d_phase_2_;
                }
            },
            ::autodiff_core::__private::Smooth(::autodiff_core::__private::Light, (), ()),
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
        d_amplitude_: &mut f64,
        phase: f64,
        d_phase_: &mut f64,
        seed_: f64,
        memory_: ::autodiff_core::__private::Memory<'_, StorageSource>,
    ) -> f64 {
        let (value_, pullback_, effects_) = Self::__forward::<
            _,
            _,
            _,
        >(
            wave,
            (
                memory_,
                ::autodiff_core::__private::Once,
                ::autodiff_core::__private::Once,
            ),
            amplitude,
            phase,
        );
        if memory_.is_whole() {
            use ::autodiff_core::__private::Opened as _;
            pullback_
                .__opened()(
                (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Some(d_amplitude_),
                ),
                (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Some(d_phase_),
                ),
                seed_,
            );
        }
        value_
    }
    /**Runs `wave`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
    #[inline]
    #[track_caller]
    pub fn vjp(
        amplitude: f64,
        d_amplitude_: &mut f64,
        phase: f64,
        d_phase_: &mut f64,
        seed_: f64,
    ) -> f64 {
        Self::__run::<
            _,
            true,
        >(
            amplitude,
            d_amplitude_,
            phase,
            d_phase_,
            seed_,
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
        workspace_: &mut ::autodiff_core::__private::Workspace<'_>,
        amplitude: f64,
        d_amplitude_: &mut f64,
        phase: f64,
        d_phase_: &mut f64,
        seed_: f64,
    ) -> ::core::result::Result<f64, ::autodiff_core::__private::WorkspaceFull> {
        workspace_
            .__lend(move |memory_| {
                Self::__run::<
                    _,
                    true,
                >(amplitude, d_amplitude_, phase, d_phase_, seed_, memory_)
            })
    }
    #[doc(hidden)]
    #[inline(always)]
    pub fn __grad<const WANTS_RESULT: bool>(
        amplitude: f64,
        phase: f64,
    ) -> (f64, (f64, f64)) {
        let mut d_amplitude_ = ::autodiff_core::__private::Differentiable::zero_tangent(
            &amplitude,
        );
        let mut d_phase_ = ::autodiff_core::__private::Differentiable::zero_tangent(
            &phase,
        );
        (
            Self::__run::<
                _,
                WANTS_RESULT,
            >(
                amplitude,
                &mut d_amplitude_,
                phase,
                &mut d_phase_,
                ::autodiff_core::__private::FloatResult::unit_seed(),
                ::autodiff_core::__private::stack_space::<0usize>()
                    .arena()
                    .memory(::autodiff_core::__private::Guarded),
            ),
            (d_amplitude_, d_phase_),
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
        d_amplitude_: &mut [__Entry],
        phase: f64,
        d_phase_: &mut [__Entry],
    ) -> f64 {
        let matrix_ = [
            ::autodiff_core::__private::Block {
                name: "amplitude",
                width: ::autodiff_core::__private::Parameters::parameter_count(
                    &amplitude,
                ),
                entries: d_amplitude_,
            },
            ::autodiff_core::__private::Block {
                name: "phase",
                width: ::autodiff_core::__private::Parameters::parameter_count(&phase),
                entries: d_phase_,
            },
        ];
        ::autodiff_core::__private::one_row(
            matrix_,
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
        arguments_: [::autodiff_core::__private::Lanes<__Asked>; __ARITY],
    ) -> ::autodiff_core::__private::Option<
        ::autodiff_core::__private::ValueAndSlopes<
            ::autodiff_core::__private::Lanes<__Asked>,
            __ARITY,
        >,
    > {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let t1_ = (true);
        if !(t1_) {
            return rt::None;
        }
        let [amplitude_, phase_] = rt::same_as::<
            _,
            [rt::Lanes<f64>; 2usize],
        >(arguments_)?;
        let seed_: f64 = 1.0;
        let t2_ = rt::Lanes::<f64>::splat(-0.0);
        let t3_ = rt::Lanes::<f64>::splat(seed_);
        let t4_ = phase_.sin_cos();
        let lanes_result_ = amplitude_ * t4_.0;
        let t5_ = t4_.0;
        let t6_ = t4_.1;
        let t7_ = t3_ * t5_;
        let t8_ = t3_ * amplitude_;
        let t9_ = t8_ * t6_;
        let mut tried_t10_ = t2_.plus_product(t3_, t5_);
        let mut tried_t11_ = t2_.plus_product(t8_, t6_);
        if rt::needs_guards(rt::Guarded, rt::has_nan(tried_t10_ + tried_t11_)) {
            let t12_ = t3_.strong_mul(t5_);
            let t13_ = t3_.strong_mul(amplitude_);
            let t14_ = t13_.strong_mul(t6_);
            let t15_ = t2_.plus_strong_product(t13_, t6_);
            tried_t10_ = t2_.plus_strong_product(t3_, t5_);
            tried_t11_ = t15_;
        }
        let t10_ = tried_t10_;
        let t11_ = tried_t11_;
        rt::same_as((lanes_result_, [t10_, t11_]))
    }
}
fn main() {}
