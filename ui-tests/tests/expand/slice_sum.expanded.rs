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
        modes: (::autodiff_core::__private::Memory<'storage, StorageSource>, Mode0),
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
        ::autodiff_core::__private::Light,
    ) {
        use ::autodiff_core::__private as rt;
        use rt::prelude::*;
        let memory = modes.0;
        let deferral = rt::Memory::deferral(memory);
        let memory = rt::Memory::inner(memory);
        let t1 = x.len();
        let mut sum: f64 = rt::empty_sum();
        let t2 = rt::Deferral::defers(deferral);
        if !t2 {
            let trips = rt::range_len(0, t1);
            let mut vectorized = 0;
            if rt::Lanes::<f64>::fill(trips) {
                let t3 = rt::Lanes::<f64>::splat(-0.0);
                if rt::Lanes::<f64>::fits(x, 0, trips) {
                    let chunks = rt::Lanes::<f64>::chunks(trips, false, false);
                    let mut lanes_sum = t3.running();
                    let mut stream_x = rt::Lanes::<f64>::stream(x, 0, chunks);
                    for number in 0..chunks.count() {
                        let chunk = chunks.chunk(number);
                        let t4 = stream_x.load(chunk);
                        let t5 = t4 * t4;
                        lanes_sum.add_product(t4, t4);
                    }
                    let t6 = lanes_sum.sum();
                    sum += t6;
                    vectorized = chunks.covered();
                }
            }
            for t7 in rt::range_at(0, t1, vectorized)..t1 {
                let t8 = x[t7];
                sum += t8 * t8;
            }
        }
        let t9 = sum;
        let result = t9;
        let t10 = rt::Deferral::keep(deferral, t9);
        let held_x = rt::Hold::hold(&modes.1, &*x);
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
                let guard = rt::guard_of::<StorageSource>();
                let mut deferred_sum: f64 = -0.0;
                let mut d_sum: f64 = -0.0;
                d_sum += seed;
                let t1 = x.len();
                let trips_2 = rt::range_len(0, t1);
                let mut vectorized_2 = 0;
                if rt::Lanes::<f64>::fill(trips_2) {
                    let t11 = d_sum;
                    let t12 = rt::Lanes::<f64>::splat(t11);
                    let t13 = rt::Lanes::<f64>::fits(x, 0, trips_2);
                    let t14 = rt::Lanes::<f64>::splat(-0.0);
                    let t15 = rt::Lanes::<f64>::fits_mut(d_x.as_deref_mut(), 0, trips_2);
                    if t13 & t15 {
                        let chunks_2 = rt::Lanes::<f64>::chunks(trips_2, false, false);
                        let mut lanes_deferred_sum = t14.running();
                        let mut stream_x_2 = rt::Lanes::<f64>::stream(x, 0, chunks_2);
                        let mut stream_d_x = rt::Lanes::<
                            f64,
                        >::stream_mut(d_x.as_deref_mut(), 0, chunks_2);
                        for number_2 in 0..chunks_2.count() {
                            let chunk_2 = chunks_2.chunk(number_2);
                            let t16 = stream_x_2.load(chunk_2);
                            let t17 = t16 * t16;
                            lanes_deferred_sum.add_product(t16, t16);
                            let t18 = t12 * t16;
                            stream_d_x.add(chunk_2, t12.if_used(t18 + t18));
                        }
                        let t19 = lanes_deferred_sum.sum();
                        deferred_sum += t19;
                        vectorized_2 = chunks_2.covered();
                    }
                }
                for t7 in rt::range_at(0, t1, vectorized_2)..t1 {
                    let t8 = x[t7];
                    deferred_sum += t8 * t8;
                    let t11 = d_sum;
                    let t20 = t11 * t8;
                    if let rt::Some(d_x) = d_x.as_deref_mut() {
                        d_x[t7] += rt::guarded(guard, t11, t20 + t20);
                    }
                }
                let t21: f64 = rt::Kept::open(t10);
                rt::Deferral::deliver(deferral, t21 + deferred_sum);
            },
            ::autodiff_core::__private::Light,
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
        d_x: &mut [f64],
        seed: f64,
        memory: ::autodiff_core::__private::Memory<'_, StorageSource>,
    ) -> f64 {
        let (value, pullback, effects) = Self::__forward::<
            _,
            _,
        >(
            squared_norm,
            (memory.fusing::<WANTS_RESULT>(), ::autodiff_core::__private::Again),
            x,
        );
        if memory.is_whole() {
            pullback(
                ::autodiff_core::__private::slot(
                    x,
                    ::autodiff_core::__private::Some(d_x),
                ),
                seed,
            );
        }
        memory.delivered(value)
    }
    /**Runs `squared_norm`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
    #[inline]
    #[track_caller]
    pub fn vjp(x: &[f64], d_x: &mut [f64], seed: f64) -> f64 {
        ::autodiff_core::__private::check_shape("the gradient of `x`", &*x, &*d_x);
        Self::__run::<
            _,
            true,
        >(
            x,
            d_x,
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
        x: &[f64],
        d_x: &mut [f64],
        seed: f64,
    ) -> ::core::result::Result<f64, ::autodiff_core::__private::WorkspaceFull> {
        ::autodiff_core::__private::check_shape("the gradient of `x`", &*x, &*d_x);
        workspace
            .__lend(move |memory| {
                Self::__run::<
                    _,
                    true,
                >(x, d_x, seed, memory.with_guard(::autodiff_core::__private::Guarded))
            })
    }
    #[doc(hidden)]
    #[inline(always)]
    pub fn __grad<const WANTS_RESULT: bool>(
        x: &[f64],
    ) -> (f64, ::autodiff_core::__private::Vec<f64>) {
        let mut d_x = ::autodiff_core::__private::Differentiable::zero_tangent(&*x);
        (
            Self::__run::<
                _,
                WANTS_RESULT,
            >(
                x,
                &mut d_x,
                ::autodiff_core::__private::FloatResult::unit_seed(),
                ::autodiff_core::__private::stack_space::<0usize>()
                    .arena()
                    .memory(::autodiff_core::__private::Guarded),
            ),
            d_x,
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
        d_x: &mut [__Entry],
    ) -> f64 {
        let matrix = [
            ::autodiff_core::__private::Block {
                name: "x",
                width: ::autodiff_core::__private::Parameters::parameter_count(&*x),
                entries: d_x,
            },
        ];
        ::autodiff_core::__private::one_row(matrix, Self::value_and_grad(x))
    }
}
fn main() {}
