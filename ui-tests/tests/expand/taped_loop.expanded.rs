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
    pub fn __forward<
        'storage,
        StorageSource: ::autodiff_core::__private::Source,
        Mode0: ::core::marker::Sized,
        Mode1: ::core::marker::Sized,
    >(
        _: fn(f64, usize) -> f64,
        modes: (
            ::autodiff_core::__private::Memory<'storage, StorageSource>,
            Mode0,
            Mode1,
        ),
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
        ) + use<'storage, StorageSource, Mode0, Mode1>,
        ::autodiff_core::__private::Pure,
    ) {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let memory = modes.0;
        let mut tape = ::autodiff_core::__private::Tape::empty(
            memory,
            ::autodiff_core::__private::Unbounded,
        );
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
                let guard = rt::guard_of::<StorageSource>();
                let mut d_x_2: f64 = -0.0;
                d_x_2 += seed;
                for t1 in (0..steps).rev() {
                    let t2 = rt::Tape::pop(&mut tape);
                    let t3 = d_x_2;
                    d_x_2 = -0.0;
                    d_x_2 += rt::guarded(guard, t3, t3 * t2.cos());
                }
                let d_x_3 = d_x_2;
                if let rt::Some(d_x) = d_x.as_deref_mut() {
                    *d_x += d_x_3;
                }
            },
            ::autodiff_core::__private::Pure,
        )
    }
    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn __run<
        StorageSource: ::autodiff_core::__private::Source,
        const WANTS_RESULT: bool,
    >(
        x: f64,
        d_x: &mut f64,
        steps: usize,
        seed: f64,
        memory: ::autodiff_core::__private::Memory<'_, StorageSource>,
    ) -> (f64, ::autodiff_core::__private::Pure) {
        let (value, pullback, effects) = Self::__forward::<
            _,
            _,
            _,
        >(
            iterate,
            (memory, ::autodiff_core::__private::Once, ::autodiff_core::__private::Once),
            x,
            steps,
        );
        if memory.is_whole() {
            pullback(
                (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Some(d_x),
                ),
                (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::NotInWrt,
                ),
                seed,
            );
        }
        (value, effects)
    }
    /**Runs `iterate`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
    #[inline]
    #[track_caller]
    pub fn vjp(x: f64, d_x: &mut f64, steps: usize, seed: f64) -> f64 {
        Self::__run::<
            _,
            true,
        >(
                x,
                d_x,
                steps,
                seed,
                ::autodiff_core::__private::stack_space::<1024usize>()
                    .arena()
                    .memory(::autodiff_core::__private::Guarded),
            )
            .0
    }
    /**[`Self::vjp`], with its storage in a workspace.

# Errors

If the workspace is too small.*/
    #[inline]
    #[track_caller]
    pub fn vjp_in(
        workspace: &mut ::autodiff_core::__private::Workspace<'_>,
        x: f64,
        d_x: &mut f64,
        steps: usize,
        seed: f64,
    ) -> ::core::result::Result<f64, ::autodiff_core::__private::WorkspaceFull> {
        workspace
            .__lend(move |memory| {
                Self::__run::<
                    _,
                    true,
                >(
                        x,
                        d_x,
                        steps,
                        seed,
                        memory.with_guard(::autodiff_core::__private::Guarded),
                    )
                    .0
            })
    }
    #[doc(hidden)]
    #[inline(always)]
    pub fn __grad<const WANTS_RESULT: bool>(x: f64, steps: usize) -> (f64, f64) {
        let first_ = ::autodiff_core::__private::if_pure(|| {
            let mut d_x = ::autodiff_core::__private::Differentiable::zero_tangent(&x);
            ::autodiff_core::__private::Some((
                Self::__run::<
                    _,
                    WANTS_RESULT,
                >(
                    x,
                    &mut d_x,
                    steps,
                    ::autodiff_core::__private::FloatResult::unit_seed(),
                    ::autodiff_core::__private::stack_space::<1024usize>()
                        .arena()
                        .memory(::autodiff_core::__private::Unguarded),
                ),
                d_x,
            ))
        });
        first_
            .or(|| {
                let mut d_x = ::autodiff_core::__private::Differentiable::zero_tangent(
                    &x,
                );
                (
                    Self::__run::<
                        _,
                        WANTS_RESULT,
                    >(
                            x,
                            &mut d_x,
                            steps,
                            ::autodiff_core::__private::FloatResult::unit_seed(),
                            ::autodiff_core::__private::stack_space::<1024usize>()
                                .arena()
                                .memory(::autodiff_core::__private::Guarded),
                        )
                        .0,
                    d_x,
                )
            })
    }
    ///The value and the gradient of `iterate`.
    #[inline]
    #[must_use]
    pub fn value_and_grad(x: f64, steps: usize) -> (f64, f64) {
        Self::__grad::<true>(x, steps)
    }
    ///The gradient of `iterate`.
    #[inline]
    #[must_use]
    pub fn grad(x: f64, steps: usize) -> f64 {
        Self::__grad::<false>(x, steps).1
    }
    ///The result of `iterate`, with each float replaced by its gradient.
    #[inline]
    #[must_use]
    pub fn jacobian(x: f64, steps: usize) -> f64 {
        Self::grad(x, steps)
    }
    ///The value of `iterate`, and [`Self::jacobian`].
    #[inline]
    #[must_use]
    pub fn value_and_jacobian(x: f64, steps: usize) -> (f64, f64) {
        Self::value_and_grad(x, steps)
    }
    /**Runs `iterate`, and fills the buffer that follows each active parameter with the derivatives by it, row after row. The rows are the floats of the result, and then those of the `&mut` parameters. An empty buffer is skipped.

# Panics

Where the function does, and if a buffer has the wrong length.*/
    #[inline]
    pub fn jacobian_into<__Entry: ::autodiff_core::__private::Real>(
        x: f64,
        d_x: &mut [__Entry],
        steps: usize,
    ) -> f64 {
        let matrix = [
            ::autodiff_core::__private::Block {
                name: "x",
                width: ::autodiff_core::__private::Parameters::parameter_count(&x),
                entries: d_x,
            },
        ];
        ::autodiff_core::__private::one_row(matrix, Self::value_and_grad(x, steps))
    }
}
fn main() {}
