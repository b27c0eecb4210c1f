use autodiff_core::differentiable;
fn wave(amplitude: f64, phase: f64) -> f64 {
    amplitude * phase.sin()
}
///The derivatives of the function `wave`.
#[allow(
    unused,
    nonstandard_style,
    unreachable_pub,
    missing_debug_implementations,
    missing_copy_implementations
)]
#[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
enum wave {}
#[allow(
    unused,
    nonstandard_style,
    irrefutable_let_patterns,
    unreachable_pub,
    private_bounds,
    private_interfaces
)]
#[allow(
    unconditional_panic,
    arithmetic_overflow,
    unused_qualifications,
    rust_2018_idioms,
    clippy::all,
    clippy::pedantic,
    clippy::nursery,
    clippy::restriction
)]
const _: () = {
    use ::autodiff_core::__private as rt;
    impl wave {
        #[doc(hidden)]
        #[inline]
        pub fn __forward<'m_, S_: rt::Source, M0_, M1_>(
            _: fn(f64, f64) -> f64,
            (memory_, _, _): (rt::Memory<'m_, S_>, M0_, M1_),
            amplitude: f64,
            phase: f64,
        ) -> (
            f64,
            impl rt::FnOnce(rt::Slot<f64>, rt::Slot<f64>, f64) + use<'m_, S_, M0_, M1_>,
            rt::Smooth<rt::Light>,
        ) {
            use rt::prelude::*;
            let sin_phase_ = phase.sin();
            let result_ = amplitude * sin_phase_;
            let pullback_ = move |
                (_, mut d_amplitude_): rt::Slot<f64>,
                (_, mut d_phase_): rt::Slot<f64>,
                mut seed_: f64|
            {
                let cos_phase_ = phase.cos();
                let (d_amplitude_term_, d_phase_term_) = rt::products(
                    S_::ZEROS,
                    #[inline(always)]
                    |chain_| {
                        (
                            chain_.mul(seed_, sin_phase_),
                            chain_.mul(chain_.mul(seed_, amplitude), cos_phase_),
                        )
                    },
                );
                rt::accumulate(&mut d_amplitude_, d_amplitude_term_);
                rt::accumulate(&mut d_phase_, d_phase_term_);
            };
            (result_, pullback_, rt::Smooth(rt::Light, (), ()))
        }
        #[doc(hidden)]
        pub const jvp: rt::AddForwardToTheFunctionsModes = rt::AddForwardToTheFunctionsModes;
        /**Runs `wave`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
        #[inline]
        pub fn vjp(
            amplitude: f64,
            d_amplitude_: &mut f64,
            phase: f64,
            d_phase_: &mut f64,
            seed_: f64,
        ) -> f64 {
            let arena_ = rt::Arena::empty();
            let memory_ = arena_.memory(rt::StrongZeros);
            let (value_, pullback_, effects_) = Self::__forward(
                wave,
                (memory_, rt::Once, rt::Once),
                amplitude,
                phase,
            );
            pullback_(
                (rt::Unread, rt::Some(d_amplitude_)),
                (rt::Unread, rt::Some(d_phase_)),
                seed_,
            );
            value_
        }
        /**[`Self::vjp`], with its storage in a workspace.

# Errors

If the workspace is too small.*/
        #[inline]
        pub fn vjp_in(
            _: &mut rt::Workspace,
            amplitude: f64,
            d_amplitude_: &mut f64,
            phase: f64,
            d_phase_: &mut f64,
            seed_: f64,
        ) -> rt::Result<f64, rt::WorkspaceFull> {
            rt::Ok(Self::vjp(amplitude, d_amplitude_, phase, d_phase_, seed_))
        }
        ///The value and the gradient of `wave`.
        #[must_use]
        #[inline]
        pub fn value_and_grad(amplitude: f64, phase: f64) -> (f64, (f64, f64)) {
            let (mut d_amplitude_, mut d_phase_) = (
                rt::zeros(&amplitude),
                rt::zeros(&phase),
            );
            (
                Self::vjp(amplitude, &mut d_amplitude_, phase, &mut d_phase_, rt::one()),
                (d_amplitude_, d_phase_),
            )
        }
        ///The gradient of `wave`.
        #[must_use]
        #[inline]
        pub fn grad(amplitude: f64, phase: f64) -> (f64, f64) {
            let (mut d_amplitude_, mut d_phase_) = (
                rt::zeros(&amplitude),
                rt::zeros(&phase),
            );
            (
                Self::vjp(amplitude, &mut d_amplitude_, phase, &mut d_phase_, rt::one()),
                (d_amplitude_, d_phase_),
            )
                .1
        }
        ///The result of `wave`, with each float replaced by its gradient.
        #[must_use]
        #[inline]
        pub fn jacobian(amplitude: f64, phase: f64) -> (f64, f64) {
            Self::grad(amplitude, phase)
        }
        ///The value of `wave`, and [`Self::jacobian`].
        #[must_use]
        #[inline]
        pub fn value_and_jacobian(amplitude: f64, phase: f64) -> (f64, (f64, f64)) {
            Self::value_and_grad(amplitude, phase)
        }
        /**Runs `wave`, and fills the buffer that follows each active parameter with the derivatives by it, row after row. The rows are the floats of the result, and then those of the `&mut` parameters. An empty buffer is skipped.

# Panics

Where the function does, and if a buffer has the wrong length.*/
        #[inline]
        pub fn jacobian_into<E_: rt::Real>(
            amplitude: f64,
            d_amplitude_: &mut [E_],
            phase: f64,
            d_phase_: &mut [E_],
        ) -> f64 {
            let buffers_ = [
                rt::block("amplitude", &amplitude, d_amplitude_),
                rt::block("phase", &phase, d_phase_),
            ];
            rt::one_row(buffers_, Self::value_and_grad(amplitude, phase))
        }
        #[doc(hidden)]
        #[inline(always)]
        pub fn __lanes<__T: rt::Real, const __N: usize>(
            lanes_: [rt::Lanes<__T>; __N],
        ) -> rt::Sloped<__T, __N> {
            use rt::prelude::*;
            let [amplitude_, phase_] = rt::same_as::<_, [rt::Lanes<f64>; 2]>(lanes_)?;
            let t1_ = phase_.sin_cos();
            let t2_ = (amplitude_ * t1_.0, [t1_.0, amplitude_.strong_mul(t1_.1)]);
            rt::same_as(t2_)
        }
    }
    impl rt::Inlined<3535102858225192248u64, ()> for wave {}
};
fn main() {}
