use autodiff_core::differentiable;
fn squared_norm(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).sum()
}
///The derivatives of the function `squared_norm`.
#[allow(
    unused,
    nonstandard_style,
    unreachable_pub,
    missing_debug_implementations,
    missing_copy_implementations
)]
#[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
enum squared_norm {}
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
    impl squared_norm {
        #[doc(hidden)]
        #[inline]
        pub fn __forward<'m_, S_: rt::Source, M0_: rt::Hold<[f64], rt::Active>>(
            _: fn(&[f64]) -> f64,
            (memory_, held_x_): (rt::Memory<'m_, S_>, M0_),
            x: &[f64],
        ) -> (
            f64,
            impl rt::FnOnce(
                (rt::Option<&[f64]>, rt::Option<&mut [f64]>),
                f64,
            ) + use<'m_, S_, M0_>,
            rt::Smooth<rt::Light>,
        ) {
            use rt::prelude::*;
            let __exactness = (if memory_.is_exact() { 2u32 } else { 0 });
            let deferral_ = rt::Memory::deferral(memory_);
            let memory_ = rt::Memory::inner(memory_);
            let x_len_ = x.len();
            let mut sum_: f64 = rt::empty_sum();
            let t1_ = rt::Deferral::defers(deferral_);
            if !t1_ {
                let trips_ = rt::range_len(0, x_len_);
                let mut vectorized_ = 0;
                if rt::Lanes::<f64>::fill(trips_) {
                    let t2_ = rt::Lanes::<f64>::splat(-0.0);
                    if rt::Lanes::<f64>::fits(x, 0, trips_) & (__exactness & 2u32 == 0) {
                        let chunks_ = rt::Lanes::<f64>::chunks(trips_, false, false);
                        let mut lanes_sum_ = t2_.running();
                        let mut stream_x_ = rt::Lanes::<f64>::stream(x, 0, chunks_);
                        for number_ in 0..chunks_.count() {
                            let chunk_ = chunks_.chunk(number_);
                            let t3_ = stream_x_.load(chunk_);
                            let t4_ = t3_ * t3_;
                            lanes_sum_.add_product(t3_, t3_);
                        }
                        let t5_ = lanes_sum_.sum();
                        sum_ += t5_;
                        vectorized_ = chunks_.covered();
                    }
                }
                for t6_ in rt::range_at(0, x_len_, vectorized_)..x_len_ {
                    let t7_ = x[t6_];
                    sum_ += t7_ * t7_;
                }
            }
            let result_ = sum_;
            let t8_ = rt::Deferral::keep(deferral_, sum_);
            let held_x_ = rt::Hold::hold(&held_x_, &*x);
            let pullback_ = move |
                (x, mut d_x_): (rt::Option<&[f64]>, rt::Option<&mut [f64]>),
                mut seed_: f64|
            {
                let x = rt::Held::or(&held_x_, x);
                let mut deferred_sum_: f64 = -0.0;
                let mut d_sum_: f64 = -0.0;
                d_sum_ += seed_;
                let x_len_ = x.len();
                let trips_2_ = rt::range_len(0, x_len_);
                let mut vectorized_2_ = 0;
                if rt::Lanes::<f64>::fill(trips_2_) {
                    let t9_ = rt::Lanes::<f64>::splat(d_sum_);
                    let t10_ = rt::Lanes::<f64>::fits(x, 0, trips_2_);
                    let t11_ = rt::Lanes::<f64>::splat(-0.0);
                    let t12_ = rt::Lanes::<
                        f64,
                    >::fits_mut(d_x_.as_deref_mut(), 0, trips_2_);
                    if t10_ & t12_ {
                        let chunks_2_ = rt::Lanes::<f64>::chunks(trips_2_, false, false);
                        let mut lanes_deferred_sum_ = t11_.running();
                        let mut stream_x_2_ = rt::Lanes::<f64>::stream(x, 0, chunks_2_);
                        let mut stream_d_x_ = rt::Lanes::<
                            f64,
                        >::stream_mut(d_x_.as_deref_mut(), 0, chunks_2_);
                        let has_extreme_factor_ = rt::is_extreme(t9_);
                        for number_2_ in 0..chunks_2_.count() {
                            let chunk_2_ = chunks_2_.chunk(number_2_);
                            let t13_ = stream_x_2_.load(chunk_2_);
                            let t14_ = t13_ * t13_;
                            lanes_deferred_sum_.add_product(t13_, t13_);
                            let t16_ = rt::products_with(
                                S_::ZEROS,
                                has_extreme_factor_,
                                #[inline(always)]
                                |chain_| {
                                    let t15_ = chain_.mul(t9_, t13_);
                                    t15_ + t15_
                                },
                            );
                            stream_d_x_.add(chunk_2_, t16_);
                        }
                        let t17_ = lanes_deferred_sum_.sum();
                        deferred_sum_ += t17_;
                        vectorized_2_ = chunks_2_.covered();
                    }
                }
                for t6_ in rt::range_at(0, x_len_, vectorized_2_)..x_len_ {
                    let t7_ = x[t6_];
                    deferred_sum_ += t7_ * t7_;
                    let t19_ = rt::products(
                        S_::ZEROS,
                        #[inline(always)]
                        |chain_| {
                            let t18_ = chain_.mul(d_sum_, t7_);
                            t18_ + t18_
                        },
                    );
                    rt::accumulate_at(&mut d_x_, t6_, t19_);
                }
                let t20_: f64 = rt::Kept::open(t8_);
                rt::Deferral::deliver(deferral_, t20_ + deferred_sum_);
            };
            (result_, pullback_, rt::Smooth(rt::Light, (), ()))
        }
        #[doc(hidden)]
        pub const jvp: rt::AddForwardToTheFunctionsModes = rt::AddForwardToTheFunctionsModes;
        #[inline(always)]
        fn __run<S_: rt::Source, const RESULT_: bool>(
            x: &[f64],
            d_x_: &mut [f64],
            seed_: f64,
            memory_: rt::Memory<S_>,
        ) -> f64 {
            let (value_, pullback_, effects_) = Self::__forward(
                squared_norm,
                (memory_.fusing::<RESULT_>(), rt::Again),
                x,
            );
            if memory_.fusing::<RESULT_>().is_whole() {
                pullback_(rt::slot(x, rt::Some(d_x_)), seed_);
            }
            memory_.delivered(value_)
        }
        /**Runs `squared_norm`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
        #[track_caller]
        #[inline]
        pub fn vjp(x: &[f64], d_x_: &mut [f64], seed_: f64) -> f64 {
            rt::check_shape("the gradient of `x`", &*x, &*d_x_);
            Self::__run::<
                _,
                true,
            >(x, d_x_, seed_, rt::stack_space::<0>().arena().memory(rt::StrongZeros))
        }
        /**[`Self::vjp`], with its storage in a workspace.

# Errors

If the workspace is too small.*/
        #[track_caller]
        #[inline]
        pub fn vjp_in(
            workspace_: &mut rt::Workspace,
            x: &[f64],
            d_x_: &mut [f64],
            seed_: f64,
        ) -> rt::Result<f64, rt::WorkspaceFull> {
            rt::check_shape("the gradient of `x`", &*x, &*d_x_);
            workspace_
                .__lend(move |memory_| Self::__run::<_, true>(x, d_x_, seed_, memory_))
        }
        ///The value and the gradient of `squared_norm`.
        #[must_use]
        #[inline]
        pub fn value_and_grad(x: &[f64]) -> (f64, rt::Vec<f64>) {
            let mut d_x_ = rt::zeros(&*x);
            (
                Self::__run::<
                    _,
                    true,
                >(
                    x,
                    &mut d_x_,
                    rt::one(),
                    rt::stack_space::<0>().arena().memory(rt::StrongZeros),
                ),
                d_x_,
            )
        }
        ///The gradient of `squared_norm`.
        #[must_use]
        #[inline]
        pub fn grad(x: &[f64]) -> rt::Vec<f64> {
            let mut d_x_ = rt::zeros(&*x);
            (
                Self::__run::<
                    _,
                    false,
                >(
                    x,
                    &mut d_x_,
                    rt::one(),
                    rt::stack_space::<0>().arena().memory(rt::StrongZeros),
                ),
                d_x_,
            )
                .1
        }
        ///The result of `squared_norm`, with each float replaced by its gradient.
        #[must_use]
        #[inline]
        pub fn jacobian(x: &[f64]) -> rt::Vec<f64> {
            Self::grad(x)
        }
        ///The value of `squared_norm`, and [`Self::jacobian`].
        #[must_use]
        #[inline]
        pub fn value_and_jacobian(x: &[f64]) -> (f64, rt::Vec<f64>) {
            Self::value_and_grad(x)
        }
        /**Runs `squared_norm`, and fills the buffer that follows each active parameter with the derivatives by it, row after row. The rows are the floats of the result, and then those of the `&mut` parameters. An empty buffer is skipped.

# Panics

Where the function does, and if a buffer has the wrong length.*/
        #[inline]
        pub fn jacobian_into<E_: rt::Real>(x: &[f64], d_x_: &mut [E_]) -> f64 {
            let buffers_ = [rt::block("x", &*x, d_x_)];
            rt::one_row(buffers_, Self::value_and_grad(x))
        }
    }
};
fn main() {}
