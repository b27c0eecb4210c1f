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
        'storage,
        StorageSource: ::autodiff_core::__private::Source,
        Mode0: ::autodiff_core::__private::Hold<
                [f64],
                ::autodiff_core::__private::Active,
            >,
    >(
        _: fn(&[f64]) -> f64,
        modes_: (::autodiff_core::__private::Memory<'storage, StorageSource>, Mode0),
        x: &[f64],
    ) -> (
        f64,
        impl ::core::ops::FnOnce(
            (
                ::autodiff_core::__private::Option<&[f64]>,
                ::autodiff_core::__private::Option<&mut [f64]>,
            ),
            f64,
        ) + use<'storage, StorageSource, Mode0>,
        ::autodiff_core::__private::Smooth<::autodiff_core::__private::Light, (), ()>,
    ) {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let memory_ = modes_.0;
        let __exactness = (if memory_.is_exact() { 2u32 } else { 0 }) | 0u32;
        let deferral_ = rt::Memory::deferral(memory_);
        let memory_ = rt::Memory::inner(memory_);
        let t1_ = x.len();
        let mut sum_: f64 = rt::empty_sum();
        let t2_ = rt::Deferral::defers(deferral_);
        if !t2_ {
            let trips_ = rt::range_len(0, t1_);
            let mut vectorized_ = 0;
            if rt::Lanes::<f64>::fill(trips_) {
                let t3_ = rt::Lanes::<f64>::splat(-0.0);
                if rt::Lanes::<f64>::fits(x, 0, trips_) & (__exactness & 2u32 == 0) {
                    let chunks_ = rt::Lanes::<f64>::chunks(trips_, false, false);
                    let mut lanes_sum_ = t3_.running();
                    let mut stream_x_ = rt::Lanes::<f64>::stream(x, 0, chunks_);
                    for number_ in 0..chunks_.count() {
                        let chunk_ = chunks_.chunk(number_);
                        let t4_ = stream_x_.load(chunk_);
                        let t5_ = t4_ * t4_;
                        lanes_sum_.add_product(t4_, t4_);
                    }
                    let t6_ = lanes_sum_.sum();
                    sum_ += t6_;
                    vectorized_ = chunks_.covered();
                }
            }
            for t7_ in rt::range_at(0, t1_, vectorized_)..t1_ {
                let t8_ = x[t7_];
                sum_ += t8_ * t8_;
            }
        }
        let t9_ = sum_;
        let result_ = t9_;
        let t10_ = rt::Deferral::keep(deferral_, t9_);
        let held_x_ = rt::Hold::hold(&modes_.1, &*x);
        (
            result_,
            move |
                (
                    x,
                    mut d_x_,
                ): (
                    ::autodiff_core::__private::Option<&[f64]>,
                    ::autodiff_core::__private::Option<&mut [f64]>,
                ),
                mut seed_: f64|
            {
                let x = rt::Held::or(&held_x_, x);
                let guard_ = rt::guard_of::<StorageSource>();
                let mut deferred_sum_: f64 = -0.0;
                let mut d_sum_: f64 = -0.0;
                d_sum_ += seed_;
                let t1_ = x.len();
                let trips_2_ = rt::range_len(0, t1_);
                let mut vectorized_2_ = 0;
                if rt::Lanes::<f64>::fill(trips_2_) {
                    let t11_ = d_sum_;
                    let t12_ = rt::Lanes::<f64>::splat(t11_);
                    let t13_ = rt::Lanes::<f64>::fits(x, 0, trips_2_);
                    let t14_ = rt::Lanes::<f64>::splat(-0.0);
                    let t15_ = rt::Lanes::<
                        f64,
                    >::fits_mut(d_x_.as_deref_mut(), 0, trips_2_);
                    if t13_ & t15_ {
                        let chunks_2_ = rt::Lanes::<f64>::chunks(trips_2_, false, false);
                        let mut lanes_deferred_sum_ = t14_.running();
                        let mut stream_x_2_ = rt::Lanes::<f64>::stream(x, 0, chunks_2_);
                        let mut stream_d_x_ = rt::Lanes::<
                            f64,
                        >::stream_mut(d_x_.as_deref_mut(), 0, chunks_2_);
                        let t20_ = rt::is_extreme(t12_);
                        for number_2_ in 0..chunks_2_.count() {
                            let chunk_2_ = chunks_2_.chunk(number_2_);
                            let t16_ = stream_x_2_.load(chunk_2_);
                            let t17_ = t16_ * t16_;
                            lanes_deferred_sum_.add_product(t16_, t16_);
                            let t18_ = t12_ * t16_;
                            let mut tried_t19_ = t18_ + t18_;
                            if rt::needs_guards(guard_, t20_) {
                                let t21_ = t12_.strong_mul(t16_);
                                tried_t19_ = t21_ + t21_;
                            }
                            let t19_ = tried_t19_;
                            stream_d_x_.add(chunk_2_, t19_);
                        }
                        let t22_ = lanes_deferred_sum_.sum();
                        deferred_sum_ += t22_;
                        vectorized_2_ = chunks_2_.covered();
                    }
                }
                for t7_ in rt::range_at(0, t1_, vectorized_2_)..t1_ {
                    let t8_ = x[t7_];
                    deferred_sum_ += t8_ * t8_;
                    let t11_ = d_sum_;
                    let t23_ = t11_ * t8_;
                    let mut tried_t24_ = t23_ + t23_;
                    if rt::needs_guards(guard_, rt::has_nan(tried_t24_)) {
                        let t25_ = rt::strong_mul(t11_, t8_);
                        tried_t24_ = t25_ + t25_;
                    }
                    if let rt::Some(d_x_) = d_x_.as_deref_mut() {
                        d_x_[t7_] += tried_t24_;
                    }
                }
                let t26_: f64 = rt::Kept::open(t10_);
                rt::Deferral::deliver(deferral_, t26_ + deferred_sum_);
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
        x: &[f64],
        d_x_: &mut [f64],
        seed_: f64,
        memory_: ::autodiff_core::__private::Memory<'_, StorageSource>,
    ) -> f64 {
        let (value_, pullback_, effects_) = Self::__forward::<
            _,
            _,
        >(
            squared_norm,
            (memory_.fusing::<WANTS_RESULT>(), ::autodiff_core::__private::Again),
            x,
        );
        if memory_.is_whole() {
            use ::autodiff_core::__private::Opened as _;
            pullback_
                .__opened()(
                ::autodiff_core::__private::slot(
                    x,
                    ::autodiff_core::__private::Some(d_x_),
                ),
                seed_,
            );
        }
        memory_.delivered(value_)
    }
    /**Runs `squared_norm`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
    #[inline]
    #[track_caller]
    pub fn vjp(x: &[f64], d_x_: &mut [f64], seed_: f64) -> f64 {
        ::autodiff_core::__private::check_shape("the gradient of `x`", &*x, &*d_x_);
        Self::__run::<
            _,
            true,
        >(
            x,
            d_x_,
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
        x: &[f64],
        d_x_: &mut [f64],
        seed_: f64,
    ) -> ::core::result::Result<f64, ::autodiff_core::__private::WorkspaceFull> {
        ::autodiff_core::__private::check_shape("the gradient of `x`", &*x, &*d_x_);
        workspace_
            .__lend(move |memory_| { Self::__run::<_, true>(x, d_x_, seed_, memory_) })
    }
    #[doc(hidden)]
    #[inline(always)]
    pub fn __grad<const WANTS_RESULT: bool>(
        x: &[f64],
    ) -> (f64, ::autodiff_core::__private::Vec<f64>) {
        let mut d_x_ = ::autodiff_core::__private::Differentiable::zero_tangent(&*x);
        (
            Self::__run::<
                _,
                WANTS_RESULT,
            >(
                x,
                &mut d_x_,
                ::autodiff_core::__private::FloatResult::unit_seed(),
                ::autodiff_core::__private::stack_space::<0usize>()
                    .arena()
                    .memory(::autodiff_core::__private::Guarded),
            ),
            d_x_,
        )
    }
    ///The value and the gradient of `squared_norm`.
    #[inline]
    #[must_use]
    pub fn value_and_grad(x: &[f64]) -> (f64, ::autodiff_core::__private::Vec<f64>) {
        Self::__grad::<true>(x)
    }
    ///The gradient of `squared_norm`.
    #[inline]
    #[must_use]
    pub fn grad(x: &[f64]) -> ::autodiff_core::__private::Vec<f64> {
        Self::__grad::<false>(x).1
    }
    ///The result of `squared_norm`, with each float replaced by its gradient.
    #[inline]
    #[must_use]
    pub fn jacobian(x: &[f64]) -> ::autodiff_core::__private::Vec<f64> {
        Self::grad(x)
    }
    ///The value of `squared_norm`, and [`Self::jacobian`].
    #[inline]
    #[must_use]
    pub fn value_and_jacobian(x: &[f64]) -> (f64, ::autodiff_core::__private::Vec<f64>) {
        Self::value_and_grad(x)
    }
    /**Runs `squared_norm`, and fills the buffer that follows each active parameter with the derivatives by it, row after row. The rows are the floats of the result, and then those of the `&mut` parameters. An empty buffer is skipped.

# Panics

Where the function does, and if a buffer has the wrong length.*/
    #[inline]
    pub fn jacobian_into<__Entry: ::autodiff_core::__private::Real>(
        x: &[f64],
        d_x_: &mut [__Entry],
    ) -> f64 {
        let matrix_ = [
            ::autodiff_core::__private::Block {
                name: "x",
                width: ::autodiff_core::__private::Parameters::parameter_count(&*x),
                entries: d_x_,
            },
        ];
        ::autodiff_core::__private::one_row(matrix_, Self::value_and_grad(x))
    }
}
fn main() {}
