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
    nonstandard_style,
    unreachable_pub,
    missing_debug_implementations,
    missing_copy_implementations
)]
#[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
enum iterate {}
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
    impl iterate {
        #[doc(hidden)]
        #[inline]
        pub fn __forward<'m_, S_: rt::Source, M0_, M1_>(
            _: fn(f64, usize) -> f64,
            (memory_, _, _): (rt::Memory<'m_, S_>, M0_, M1_),
            x: f64,
            steps: usize,
        ) -> (
            f64,
            impl rt::FnOnce(rt::Slot<f64>, rt::NoSlot, f64) + use<'m_, S_, M0_, M1_>,
            rt::Smooth<rt::Pure>,
        ) {
            use rt::prelude::*;
            let mut tape_ = ::autodiff_core::__private::Tape::empty(
                memory_,
                ::autodiff_core::__private::Unbounded,
            );
            let mut x_2_ = x;
            rt::Tape::reserve(&mut tape_, rt::range_len(0, steps));
            for t1_ in 0..steps {
                let x_ = x_2_;
                x_2_ = x_.sin();
                rt::Tape::push(&mut tape_, x_);
            }
            let result_ = x_2_;
            let pullback_ = move |
                (_, mut d_x_): rt::Slot<f64>,
                (_, _): rt::NoSlot,
                mut seed_: f64|
            {
                let mut d_x_2_: f64 = -0.0;
                d_x_2_ += seed_;
                for t1_ in (0..steps).rev() {
                    let x_ = rt::Tape::pop(&mut tape_);
                    let d_x_2_2_ = d_x_2_;
                    d_x_2_ = -0.0;
                    d_x_2_ += rt::product(S_::ZEROS, d_x_2_2_, x_.cos());
                }
                rt::accumulate(&mut d_x_, d_x_2_);
            };
            (result_, pullback_, rt::Smooth(rt::Pure, (), ()))
        }
        #[doc(hidden)]
        pub const jvp: rt::AddForwardToTheFunctionsModes = rt::AddForwardToTheFunctionsModes;
        #[inline(always)]
        fn __run<S_: rt::Source>(
            x: f64,
            d_x_: &mut f64,
            steps: usize,
            seed_: f64,
            memory_: rt::Memory<S_>,
        ) -> (f64, rt::Smooth<rt::Pure>) {
            let (value_, pullback_, effects_) = Self::__forward(
                iterate,
                (memory_, rt::Once, rt::Once),
                x,
                steps,
            );
            if memory_.is_whole() {
                pullback_(
                    (rt::Unread, rt::Some(d_x_)),
                    (rt::Unread, rt::NotInWrt),
                    seed_,
                );
            }
            (value_, effects_)
        }
        /**Runs `iterate`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
        #[inline]
        pub fn vjp(x: f64, d_x_: &mut f64, steps: usize, seed_: f64) -> f64 {
            Self::__run::<
                _,
            >(
                    x,
                    d_x_,
                    steps,
                    seed_,
                    rt::stack_space::<1024>().arena().memory(rt::StrongZeros),
                )
                .0
        }
        /**[`Self::vjp`], with its storage in a workspace.

# Errors

If the workspace is too small.*/
        #[inline]
        pub fn vjp_in(
            workspace_: &mut rt::Workspace,
            x: f64,
            d_x_: &mut f64,
            steps: usize,
            seed_: f64,
        ) -> rt::Result<f64, rt::WorkspaceFull> {
            workspace_
                .__lend(move |memory_| {
                    Self::__run::<_>(x, d_x_, steps, seed_, memory_).0
                })
        }
        #[inline(always)]
        fn __grad<const RESULT_: bool>(x: f64, steps: usize) -> (f64, f64) {
            let first_ = rt::if_pure(|| {
                rt::Some({
                    let mut d_x_ = rt::zeros(&x);
                    (
                        Self::__run::<
                            _,
                        >(
                            x,
                            &mut d_x_,
                            steps,
                            rt::one(),
                            rt::stack_space::<1024>().arena().memory(rt::WeakZeros),
                        ),
                        d_x_,
                    )
                })
            });
            first_
                .or(|| {
                    let mut d_x_ = rt::zeros(&x);
                    (
                        Self::__run::<
                            _,
                        >(
                                x,
                                &mut d_x_,
                                steps,
                                rt::one(),
                                rt::stack_space::<1024>().arena().memory(rt::StrongZeros),
                            )
                            .0,
                        d_x_,
                    )
                })
        }
        ///The value and the gradient of `iterate`.
        #[must_use]
        #[inline]
        pub fn value_and_grad(x: f64, steps: usize) -> (f64, f64) {
            Self::__grad::<true>(x, steps)
        }
        ///The gradient of `iterate`.
        #[must_use]
        #[inline]
        pub fn grad(x: f64, steps: usize) -> f64 {
            Self::__grad::<false>(x, steps).1
        }
        ///The result of `iterate`, with each float replaced by its gradient.
        #[must_use]
        #[inline]
        pub fn jacobian(x: f64, steps: usize) -> f64 {
            Self::grad(x, steps)
        }
        ///The value of `iterate`, and [`Self::jacobian`].
        #[must_use]
        #[inline]
        pub fn value_and_jacobian(x: f64, steps: usize) -> (f64, f64) {
            Self::value_and_grad(x, steps)
        }
        /**Runs `iterate`, and fills the buffer that follows each active parameter with the derivatives by it, row after row. The rows are the floats of the result, and then those of the `&mut` parameters. An empty buffer is skipped.

# Panics

Where the function does, and if a buffer has the wrong length.*/
        #[inline]
        pub fn jacobian_into<E_: rt::Real>(
            x: f64,
            d_x_: &mut [E_],
            steps: usize,
        ) -> f64 {
            let buffers_ = [rt::block("x", &x, d_x_)];
            rt::one_row(buffers_, Self::value_and_grad(x, steps))
        }
    }
};
fn main() {}
