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
        modes_: (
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
        ::autodiff_core::__private::Smooth<::autodiff_core::__private::Pure, (), ()>,
    ) {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let memory_ = modes_.0;
        let __exactness = (if memory_.is_exact() { 2u32 } else { 0 }) | 0u32;
        let mut tape_ = ::autodiff_core::__private::Tape::empty(
            memory_,
            ::autodiff_core::__private::Unbounded,
        );
        let mut x_2_ = x;
        rt::Tape::reserve(&mut tape_, rt::range_len(0, steps));
        for t1_ in 0..steps {
            let t2_ = x_2_;
            x_2_ = t2_.sin();
            rt::Tape::push(&mut tape_, t2_);
        }
        let result_ = x_2_;
        (
            result_,
            move |
                (
                    _,
                    mut d_x_,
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
                mut seed_: f64|
            {
                let guard_ = rt::guard_of::<StorageSource>();
                let mut d_x_2_: f64 = -0.0;
                d_x_2_ += seed_;
                for t1_ in (0..steps).rev() {
                    let t2_ = rt::Tape::pop(&mut tape_);
                    let t3_ = d_x_2_;
                    d_x_2_ = -0.0;
                    let t4_ = t2_.cos();
                    let mut tried_t5_ = t3_ * t4_;
                    if rt::needs_guards(guard_, rt::has_nan(tried_t5_)) {
                        tried_t5_ = rt::strong_mul(t3_, t4_);
                    }
                    d_x_2_ += tried_t5_;
                }
                let d_x_3_ = d_x_2_;
                if let rt::Some(d_x_) = d_x_.as_deref_mut() {
                    *d_x_ += d_x_3_;
                }
            },
            ::autodiff_core::__private::Smooth(::autodiff_core::__private::Pure, (), ()),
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
        d_x_: &mut f64,
        steps: usize,
        seed_: f64,
        memory_: ::autodiff_core::__private::Memory<'_, StorageSource>,
    ) -> (
        f64,
        ::autodiff_core::__private::Smooth<::autodiff_core::__private::Pure, (), ()>,
    ) {
        let (value_, pullback_, effects_) = Self::__forward::<
            _,
            _,
            _,
        >(
            iterate,
            (
                memory_,
                ::autodiff_core::__private::Once,
                ::autodiff_core::__private::Once,
            ),
            x,
            steps,
        );
        if memory_.is_whole() {
            use ::autodiff_core::__private::Opened as _;
            pullback_
                .__opened()(
                (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::Some(d_x_),
                ),
                (
                    ::autodiff_core::__private::Unread,
                    ::autodiff_core::__private::NotInWrt,
                ),
                seed_,
            );
        }
        (value_, effects_)
    }
    /**Runs `iterate`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
    #[inline]
    #[track_caller]
    pub fn vjp(x: f64, d_x_: &mut f64, steps: usize, seed_: f64) -> f64 {
        Self::__run::<
            _,
            true,
        >(
                x,
                d_x_,
                steps,
                seed_,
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
        workspace_: &mut ::autodiff_core::__private::Workspace<'_>,
        x: f64,
        d_x_: &mut f64,
        steps: usize,
        seed_: f64,
    ) -> ::core::result::Result<f64, ::autodiff_core::__private::WorkspaceFull> {
        workspace_
            .__lend(move |memory_| {
                Self::__run::<_, true>(x, d_x_, steps, seed_, memory_).0
            })
    }
    #[doc(hidden)]
    #[inline(always)]
    pub fn __grad<const WANTS_RESULT: bool>(x: f64, steps: usize) -> (f64, f64) {
        let first_ = ::autodiff_core::__private::if_pure(|| {
            let mut d_x_ = ::autodiff_core::__private::Differentiable::zero_tangent(&x);
            ::autodiff_core::__private::Some((
                Self::__run::<
                    _,
                    WANTS_RESULT,
                >(
                    x,
                    &mut d_x_,
                    steps,
                    ::autodiff_core::__private::FloatResult::unit_seed(),
                    ::autodiff_core::__private::stack_space::<1024usize>()
                        .arena()
                        .memory(::autodiff_core::__private::Unguarded),
                ),
                d_x_,
            ))
        });
        first_
            .or(|| {
                let mut d_x_ = ::autodiff_core::__private::Differentiable::zero_tangent(
                    &x,
                );
                (
                    Self::__run::<
                        _,
                        WANTS_RESULT,
                    >(
                            x,
                            &mut d_x_,
                            steps,
                            ::autodiff_core::__private::FloatResult::unit_seed(),
                            ::autodiff_core::__private::stack_space::<1024usize>()
                                .arena()
                                .memory(::autodiff_core::__private::Guarded),
                        )
                        .0,
                    d_x_,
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
        d_x_: &mut [__Entry],
        steps: usize,
    ) -> f64 {
        let matrix_ = [
            ::autodiff_core::__private::Block {
                name: "x",
                width: ::autodiff_core::__private::Parameters::parameter_count(&x),
                entries: d_x_,
            },
        ];
        ::autodiff_core::__private::one_row(matrix_, Self::value_and_grad(x, steps))
    }
}
fn main() {}
