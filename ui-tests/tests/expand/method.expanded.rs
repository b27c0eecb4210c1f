use autodiff_core::{Differentiable, differentiable};
struct Spring {
    stiffness: f64,
    rest: f64,
}
///The tangent of [`Spring`].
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
#[allow(missing_docs)]
struct SpringTangent {
    stiffness: <f64 as ::autodiff_core::__private::Differentiable>::Tangent,
    rest: <f64 as ::autodiff_core::__private::Differentiable>::Tangent,
}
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
    use ::autodiff_core::__private::prelude::*;
    pub struct TangentShape {
        stiffness: <<f64 as ::autodiff_core::__private::Differentiable>::Tangent as ::autodiff_core::__private::Tangent>::Shape,
        rest: <<f64 as ::autodiff_core::__private::Differentiable>::Tangent as ::autodiff_core::__private::Tangent>::Shape,
    }
    impl ::autodiff_core::__private::Beside<Self> for Spring {}
    impl ::autodiff_core::__private::Differentiable for Spring {
        type Tangent = SpringTangent;
        type Passing = ::autodiff_core::__private::ByValue;
        const HAS_DROP: bool = {
            use ::autodiff_core::__private::NoDrop as _;
            ::autodiff_core::__private::DropOf::<Self>::IS_DROP
        };
        const IS_SEALED: bool = {
            use ::autodiff_core::__private::Unsealed as _;
            ::autodiff_core::__private::Suspect::<Self>::IS_SEALED
        };
        #[inline]
        fn tangent_shape(&self) -> TangentShape {
            match self {
                Self { stiffness: own_0_, rest: own_1_ } => {
                    TangentShape {
                        stiffness: ::autodiff_core::__private::Differentiable::tangent_shape(
                            own_0_,
                        ),
                        rest: ::autodiff_core::__private::Differentiable::tangent_shape(
                            own_1_,
                        ),
                    }
                }
            }
        }
        #[inline]
        fn tangent_mismatch(
            &self,
            tangent_: &Self::Tangent,
        ) -> ::core::result::Result<(), ::autodiff_core::__private::Mismatch> {
            match (self, tangent_) {
                (
                    Self { stiffness: own_0_, rest: own_1_ },
                    SpringTangent { stiffness: other_0_, rest: other_1_ },
                ) => {
                    ::autodiff_core::__private::Differentiable::tangent_mismatch(
                        own_0_,
                        other_0_,
                    )?;
                    ::autodiff_core::__private::Differentiable::tangent_mismatch(
                        own_1_,
                        other_1_,
                    )?;
                }
                _ => {
                    return ::core::result::Result::Err(
                        ::autodiff_core::__private::Mismatch::Variant,
                    );
                }
            }
            ::core::result::Result::Ok(())
        }
        #[inline]
        fn each_number(
            &self,
            paired_: ::autodiff_core::__private::Option<&Self::Tangent>,
            visit_: &mut impl FnMut(f64, f64),
        ) {
            match self {
                Self { stiffness: own_0_, rest: own_1_ } => {
                    ::autodiff_core::__private::Differentiable::each_number(
                        own_0_,
                        match paired_ {
                            ::autodiff_core::__private::Some(
                                SpringTangent { stiffness: other_0_, rest: other_1_ },
                            ) => ::autodiff_core::__private::Some(other_0_),
                            _ => ::autodiff_core::__private::None,
                        },
                        visit_,
                    );
                    ::autodiff_core::__private::Differentiable::each_number(
                        own_1_,
                        match paired_ {
                            ::autodiff_core::__private::Some(
                                SpringTangent { stiffness: other_0_, rest: other_1_ },
                            ) => ::autodiff_core::__private::Some(other_1_),
                            _ => ::autodiff_core::__private::None,
                        },
                        visit_,
                    );
                }
            }
        }
        #[inline]
        fn update_numbers(
            &mut self,
            paired_: ::autodiff_core::__private::Option<&Self::Tangent>,
            visit_: &mut impl FnMut(f64, f64) -> f64,
        ) {
            match self {
                Self { stiffness: own_0_, rest: own_1_ } => {
                    ::autodiff_core::__private::Differentiable::update_numbers(
                        own_0_,
                        match paired_ {
                            ::autodiff_core::__private::Some(
                                SpringTangent { stiffness: other_0_, rest: other_1_ },
                            ) => ::autodiff_core::__private::Some(other_0_),
                            _ => ::autodiff_core::__private::None,
                        },
                        visit_,
                    );
                    ::autodiff_core::__private::Differentiable::update_numbers(
                        own_1_,
                        match paired_ {
                            ::autodiff_core::__private::Some(
                                SpringTangent { stiffness: other_0_, rest: other_1_ },
                            ) => ::autodiff_core::__private::Some(other_1_),
                            _ => ::autodiff_core::__private::None,
                        },
                        visit_,
                    );
                }
            }
        }
        #[inline]
        fn duplicated(&self) -> Self {
            fn copy<T: ::autodiff_core::__private::Differentiable>() {
                const { (::autodiff_core::__private::refuse_drop)(T::HAS_DROP) }
            }
            copy::<Self>();
            match self {
                Self { stiffness: own_0_, rest: own_1_ } => {
                    Self {
                        stiffness: ::autodiff_core::__private::duplicate(own_0_).get(),
                        rest: ::autodiff_core::__private::duplicate(own_1_).get(),
                    }
                }
            }
        }
    }
    impl ::autodiff_core::__private::Differentiable for SpringTangent {
        type Tangent = SpringTangent;
        type Passing = ::autodiff_core::__private::ByValue;
        const HAS_DROP: bool = {
            use ::autodiff_core::__private::NoDrop as _;
            ::autodiff_core::__private::DropOf::<Self>::IS_DROP
        };
        const IS_SEALED: bool = {
            use ::autodiff_core::__private::Unsealed as _;
            ::autodiff_core::__private::Suspect::<Self>::IS_SEALED
        };
        #[inline]
        fn tangent_shape(&self) -> TangentShape {
            match self {
                Self { stiffness: own_0_, rest: own_1_ } => {
                    TangentShape {
                        stiffness: ::autodiff_core::__private::Differentiable::tangent_shape(
                            own_0_,
                        ),
                        rest: ::autodiff_core::__private::Differentiable::tangent_shape(
                            own_1_,
                        ),
                    }
                }
            }
        }
        #[inline]
        fn tangent_mismatch(
            &self,
            tangent_: &Self::Tangent,
        ) -> ::core::result::Result<(), ::autodiff_core::__private::Mismatch> {
            match (self, tangent_) {
                (
                    Self { stiffness: own_0_, rest: own_1_ },
                    SpringTangent { stiffness: other_0_, rest: other_1_ },
                ) => {
                    ::autodiff_core::__private::Differentiable::tangent_mismatch(
                        own_0_,
                        other_0_,
                    )?;
                    ::autodiff_core::__private::Differentiable::tangent_mismatch(
                        own_1_,
                        other_1_,
                    )?;
                }
                _ => {
                    return ::core::result::Result::Err(
                        ::autodiff_core::__private::Mismatch::Variant,
                    );
                }
            }
            ::core::result::Result::Ok(())
        }
        #[inline]
        fn each_number(
            &self,
            paired_: ::autodiff_core::__private::Option<&Self::Tangent>,
            visit_: &mut impl FnMut(f64, f64),
        ) {
            match self {
                Self { stiffness: own_0_, rest: own_1_ } => {
                    ::autodiff_core::__private::Differentiable::each_number(
                        own_0_,
                        match paired_ {
                            ::autodiff_core::__private::Some(
                                SpringTangent { stiffness: other_0_, rest: other_1_ },
                            ) => ::autodiff_core::__private::Some(other_0_),
                            _ => ::autodiff_core::__private::None,
                        },
                        visit_,
                    );
                    ::autodiff_core::__private::Differentiable::each_number(
                        own_1_,
                        match paired_ {
                            ::autodiff_core::__private::Some(
                                SpringTangent { stiffness: other_0_, rest: other_1_ },
                            ) => ::autodiff_core::__private::Some(other_1_),
                            _ => ::autodiff_core::__private::None,
                        },
                        visit_,
                    );
                }
            }
        }
        #[inline]
        fn update_numbers(
            &mut self,
            paired_: ::autodiff_core::__private::Option<&Self::Tangent>,
            visit_: &mut impl FnMut(f64, f64) -> f64,
        ) {
            match self {
                Self { stiffness: own_0_, rest: own_1_ } => {
                    ::autodiff_core::__private::Differentiable::update_numbers(
                        own_0_,
                        match paired_ {
                            ::autodiff_core::__private::Some(
                                SpringTangent { stiffness: other_0_, rest: other_1_ },
                            ) => ::autodiff_core::__private::Some(other_0_),
                            _ => ::autodiff_core::__private::None,
                        },
                        visit_,
                    );
                    ::autodiff_core::__private::Differentiable::update_numbers(
                        own_1_,
                        match paired_ {
                            ::autodiff_core::__private::Some(
                                SpringTangent { stiffness: other_0_, rest: other_1_ },
                            ) => ::autodiff_core::__private::Some(other_1_),
                            _ => ::autodiff_core::__private::None,
                        },
                        visit_,
                    );
                }
            }
        }
        #[inline]
        fn duplicated(&self) -> Self {
            match self {
                Self { stiffness: own_0_, rest: own_1_ } => {
                    Self {
                        stiffness: ::autodiff_core::__private::duplicate(own_0_).get(),
                        rest: ::autodiff_core::__private::duplicate(own_1_).get(),
                    }
                }
            }
        }
    }
    impl ::autodiff_core::__private::Tangent for SpringTangent {
        type Shape = TangentShape;
        type Presence = ::autodiff_core::__private::Present;
        type Boxing = ::autodiff_core::__private::Bare;
        type Provenance = ::autodiff_core::__private::Derived;
        #[inline]
        fn of_shape(shape_: &Self::Shape, fill_: f32) -> Self {
            match shape_ {
                TangentShape { stiffness: own_0_, rest: own_1_ } => {
                    SpringTangent {
                        stiffness: ::autodiff_core::__private::Tangent::of_shape(
                            own_0_,
                            fill_,
                        ),
                        rest: ::autodiff_core::__private::Tangent::of_shape(
                            own_1_,
                            fill_,
                        ),
                    }
                }
            }
        }
    }
    impl ::autodiff_core::__private::Accumulate<Self> for SpringTangent {
        #[inline]
        fn accumulate(&mut self, other_: &Self) {
            match (self, other_) {
                (
                    SpringTangent { stiffness: own_0_, rest: own_1_ },
                    SpringTangent { stiffness: other_0_, rest: other_1_ },
                ) => {
                    ::autodiff_core::__private::add(own_0_, other_0_);
                    ::autodiff_core::__private::add(own_1_, other_1_);
                }
                _ => {}
            }
        }
    }
    impl ::core::clone::Clone for SpringTangent {
        #[inline]
        fn clone(&self) -> Self {
            ::autodiff_core::__private::Differentiable::duplicated(self)
        }
    }
    impl ::autodiff_core::__private::Infallible for SpringTangent {}
    impl ::autodiff_core::__private::Carrier for SpringTangent {}
    impl ::core::fmt::Debug for SpringTangent {
        fn fmt(&self, f_: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => {
                    f_.debug_struct("SpringTangent")
                        .field("stiffness", own_0_)
                        .field("rest", own_1_)
                        .finish()
                }
            }
        }
    }
    impl SpringTangent {
        #[doc(hidden)]
        #[inline(always)]
        pub fn d_rest(
            &mut self,
        ) -> &mut <f64 as ::autodiff_core::__private::Differentiable>::Tangent {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => own_1_,
                _ => ::core::panicking::panic("internal error: entered unreachable code"),
            }
        }
        #[doc(hidden)]
        #[inline(always)]
        pub fn r_rest(
            &self,
        ) -> &<f64 as ::autodiff_core::__private::Differentiable>::Tangent {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => own_1_,
                _ => ::core::panicking::panic("internal error: entered unreachable code"),
            }
        }
        #[doc(hidden)]
        #[inline(always)]
        pub fn d_stiffness(
            &mut self,
        ) -> &mut <f64 as ::autodiff_core::__private::Differentiable>::Tangent {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => own_0_,
                _ => ::core::panicking::panic("internal error: entered unreachable code"),
            }
        }
        #[doc(hidden)]
        #[inline(always)]
        pub fn r_stiffness(
            &self,
        ) -> &<f64 as ::autodiff_core::__private::Differentiable>::Tangent {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => own_0_,
                _ => ::core::panicking::panic("internal error: entered unreachable code"),
            }
        }
        #[doc(hidden)]
        #[inline(always)]
        pub fn d_Spring_rest(
            &mut self,
        ) -> &mut <f64 as ::autodiff_core::__private::Differentiable>::Tangent {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => own_1_,
                _ => ::core::panicking::panic("internal error: entered unreachable code"),
            }
        }
        #[doc(hidden)]
        #[inline(always)]
        pub fn r_Spring_rest(
            &self,
        ) -> &<f64 as ::autodiff_core::__private::Differentiable>::Tangent {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => own_1_,
                _ => ::core::panicking::panic("internal error: entered unreachable code"),
            }
        }
        #[doc(hidden)]
        #[inline(always)]
        pub fn d_Spring_stiffness(
            &mut self,
        ) -> &mut <f64 as ::autodiff_core::__private::Differentiable>::Tangent {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => own_0_,
                _ => ::core::panicking::panic("internal error: entered unreachable code"),
            }
        }
        #[doc(hidden)]
        #[inline(always)]
        pub fn r_Spring_stiffness(
            &self,
        ) -> &<f64 as ::autodiff_core::__private::Differentiable>::Tangent {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => own_0_,
                _ => ::core::panicking::panic("internal error: entered unreachable code"),
            }
        }
    }
    #[doc(hidden)]
    pub struct SpringRows__<__Row: ::autodiff_core::__private::Row> {
        stiffness: ::autodiff_core::__private::Rows<
            <f64 as ::autodiff_core::__private::Differentiable>::Tangent,
            __Row,
        >,
        rest: ::autodiff_core::__private::Rows<
            <f64 as ::autodiff_core::__private::Differentiable>::Tangent,
            __Row,
        >,
    }
    impl<__Row: ::autodiff_core::__private::Row> ::core::clone::Clone
    for SpringRows__<__Row> {
        fn clone(&self) -> Self {
            match self {
                SpringRows__ { stiffness: own_0_, rest: own_1_ } => {
                    SpringRows__ {
                        stiffness: ::core::clone::Clone::clone(own_0_),
                        rest: ::core::clone::Clone::clone(own_1_),
                    }
                }
            }
        }
    }
    impl<__Row: ::autodiff_core::__private::Row> ::core::fmt::Debug
    for SpringRows__<__Row>
    where
        __Row: ::core::fmt::Debug,
    {
        fn fmt(&self, f_: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            match self {
                SpringRows__ { stiffness: own_0_, rest: own_1_ } => {
                    f_.debug_struct("SpringRows__")
                        .field("stiffness", own_0_)
                        .field("rest", own_1_)
                        .finish()
                }
            }
        }
    }
    impl ::autodiff_core::__private::Grid for SpringTangent {
        const FLOATS: ::autodiff_core::__private::Option<usize> = ::autodiff_core::__private::total_floats(
            &[
                <<f64 as ::autodiff_core::__private::Differentiable>::Tangent as ::autodiff_core::__private::Grid>::FLOATS,
                <<f64 as ::autodiff_core::__private::Differentiable>::Tangent as ::autodiff_core::__private::Grid>::FLOATS,
            ],
        );
        type Rows<__Row: ::autodiff_core::__private::Row> = SpringRows__<__Row>;
        #[inline]
        fn set_float(
            &mut self,
            mut index_: usize,
            value_: f64,
        ) -> ::autodiff_core::__private::Option<usize> {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => {
                    index_ = ::autodiff_core::__private::Grid::set_float(
                        own_0_,
                        index_,
                        value_,
                    )?;
                    index_ = ::autodiff_core::__private::Grid::set_float(
                        own_1_,
                        index_,
                        value_,
                    )?;
                }
            }
            ::autodiff_core::__private::Some(index_)
        }
        #[inline]
        fn rows<__Row: ::autodiff_core::__private::Row>(
            &self,
            row_: &__Row,
        ) -> Self::Rows<__Row> {
            match self {
                SpringTangent { stiffness: own_0_, rest: own_1_ } => {
                    SpringRows__ {
                        stiffness: ::autodiff_core::__private::Grid::rows(own_0_, row_),
                        rest: ::autodiff_core::__private::Grid::rows(own_1_, row_),
                    }
                }
            }
        }
        #[inline]
        fn each_row<__Row: ::autodiff_core::__private::Row>(
            &self,
            rows_: &mut Self::Rows<__Row>,
            visit_: &mut impl FnMut(f64, &mut __Row),
        ) {
            match (self, rows_) {
                (
                    SpringTangent { stiffness: own_0_, rest: own_1_ },
                    SpringRows__ { stiffness: other_0_, rest: other_1_ },
                ) => {
                    ::autodiff_core::__private::Grid::each_row(own_0_, other_0_, visit_);
                    ::autodiff_core::__private::Grid::each_row(own_1_, other_1_, visit_);
                }
                _ => {}
            }
        }
    }
};
impl Spring {
    fn energy(&self, length: f64) -> f64 {
        let stretch = length - self.rest;
        0.5 * self.stiffness * stretch * stretch
    }
}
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
    impl Spring {
        #[doc(hidden)]
        #[inline]
        fn energy__add_differentiable_reverse_or_use_detach<
            'm_,
            S_: rt::Source,
            M0_,
            M1_,
        >(
            &self,
            (memory_, _, _): (rt::Memory<'m_, S_>, M0_, M1_),
            length: f64,
        ) -> (
            f64,
            impl rt::FnOnce(
                rt::Slot<<Self as rt::Differentiable>::Tangent>,
                rt::Slot<f64>,
                f64,
            ) + use<'m_, S_, M0_, M1_>,
            rt::Smooth<rt::Cheap>,
        ) {
            use rt::prelude::*;
            let this_ = self;
            let _ = Self::energy;
            let stretch_ = length - this_.rest;
            let t1_ = 0.5 * this_.stiffness;
            let result_ = t1_ * stretch_ * stretch_;
            let pullback_ = move |
                (_, mut d_this_): rt::Slot<<Self as rt::Differentiable>::Tangent>,
                (_, mut d_length_): rt::Slot<f64>,
                mut seed_: f64|
            {
                let t2_ = t1_ * stretch_;
                let (t4_, d_stretch_) = rt::products(
                    S_::ZEROS,
                    #[inline(always)]
                    |chain_| {
                        let t3_ = chain_.mul(seed_, stretch_);
                        (
                            chain_.mul(t3_, stretch_),
                            chain_.mul(seed_, t2_) + chain_.mul(t3_, t1_),
                        )
                    },
                );
                if let rt::Some(d_this_) = d_this_.as_deref_mut() {
                    d_this_.stiffness += t4_ * 0.5;
                }
                if let rt::Some(d_this_) = d_this_.as_deref_mut() {
                    d_this_.rest -= d_stretch_;
                }
                rt::accumulate(&mut d_length_, d_stretch_);
            };
            (result_, pullback_, rt::Smooth(rt::Cheap, (), ()))
        }
        #[doc(hidden)]
        #[inline]
        fn energy__add_differentiable_reverse_or_detach_the_call<
            'lent,
            'm_,
            S_: rt::Source,
            M0_,
            M1_,
        >(
            modes_: (rt::Memory<'m_, S_>, M0_, M1_),
            this_: &'lent Self,
            length: f64,
        ) -> (
            f64,
            impl rt::FnOnce(
                rt::Slot<<Self as rt::Differentiable>::Tangent>,
                rt::Slot<f64>,
                f64,
            ) + use<'m_, S_, M0_, M1_>,
            rt::Smooth<rt::Cheap>,
        ) {
            Self::energy__add_differentiable_reverse_or_use_detach::<
                S_,
                M0_,
                M1_,
            >(this_, modes_, length)
        }
        /**Runs `energy`, and adds `seed` times its derivative by each active parameter to the gradient that follows it.

# Panics

Where the function does, and if a gradient or the seed has the wrong shape.*/
        #[track_caller]
        #[inline]
        fn energy_vjp(
            &self,
            d_self_: &mut <Self as rt::Differentiable>::Tangent,
            length: f64,
            d_length_: &mut f64,
            seed_: f64,
        ) -> f64 {
            rt::check_shape("the gradient of `self`", &*self, &*d_self_);
            let arena_ = rt::Arena::empty();
            let memory_ = arena_.memory(rt::StrongZeros);
            let (value_, pullback_, effects_) = Self::energy__add_differentiable_reverse_or_detach_the_call(
                (memory_, rt::Again, rt::Once),
                self,
                length,
            );
            pullback_(
                rt::slot(self, rt::Some(d_self_)),
                (rt::Unread, rt::Some(d_length_)),
                seed_,
            );
            value_
        }
        /**[`Self::energy_vjp`], with its storage in a workspace.

# Errors

If the workspace is too small.*/
        #[track_caller]
        #[inline]
        fn energy_vjp_in(
            &self,
            _: &mut rt::Workspace,
            d_self_: &mut <Self as rt::Differentiable>::Tangent,
            length: f64,
            d_length_: &mut f64,
            seed_: f64,
        ) -> rt::Result<f64, rt::WorkspaceFull> {
            rt::Ok(Self::energy_vjp(self, d_self_, length, d_length_, seed_))
        }
        ///The value and the gradient of `energy`.
        #[must_use]
        #[inline]
        fn energy_value_and_grad(
            &self,
            length: f64,
        ) -> (f64, (<Self as rt::Differentiable>::Tangent, f64)) {
            let (mut d_self_, mut d_length_) = (rt::zeros(&*self), rt::zeros(&length));
            (
                Self::energy_vjp(self, &mut d_self_, length, &mut d_length_, rt::one()),
                (d_self_, d_length_),
            )
        }
        ///The gradient of `energy`.
        #[must_use]
        #[inline]
        fn energy_grad(
            &self,
            length: f64,
        ) -> (<Self as rt::Differentiable>::Tangent, f64) {
            let (mut d_self_, mut d_length_) = (rt::zeros(&*self), rt::zeros(&length));
            (
                Self::energy_vjp(self, &mut d_self_, length, &mut d_length_, rt::one()),
                (d_self_, d_length_),
            )
                .1
        }
        ///The result of `energy`, with each float replaced by its gradient.
        #[must_use]
        #[inline]
        fn energy_jacobian(
            &self,
            length: f64,
        ) -> (<Self as rt::Differentiable>::Tangent, f64) {
            Self::energy_grad(self, length)
        }
        ///The value of `energy`, and [`Self::energy_jacobian`].
        #[must_use]
        #[inline]
        fn energy_value_and_jacobian(
            &self,
            length: f64,
        ) -> (f64, (<Self as rt::Differentiable>::Tangent, f64)) {
            Self::energy_value_and_grad(self, length)
        }
        /**Runs `energy`, and fills the buffer that follows each active parameter with the derivatives by it, row after row. The rows are the floats of the result, and then those of the `&mut` parameters. An empty buffer is skipped.

# Panics

Where the function does, and if a buffer has the wrong length.*/
        #[inline]
        fn energy_jacobian_into<E_: rt::Real>(
            &self,
            d_self_: &mut [E_],
            length: f64,
            d_length_: &mut [E_],
        ) -> f64 {
            let buffers_ = [
                rt::block("self", &*self, d_self_),
                rt::block("length", &length, d_length_),
            ];
            rt::one_row(buffers_, Self::energy_value_and_grad(self, length))
        }
        #[inline]
        fn energy__shared_witness(self: &Self, length: f64) -> f64 {
            use rt as __rt;
            __rt::resolve::never();
            {
                let _ = |
                    value_: &Spring,
                    tangent_: &<Spring as __rt::Differentiable>::Tangent|
                {
                    let _: __rt::PhantomData<f64> = __rt::type_of(&value_.stiffness);
                    let _: &<f64 as __rt::Differentiable>::Tangent = tangent_
                        .r_stiffness();
                    let _: __rt::PhantomData<f64> = __rt::type_of(&value_.rest);
                    let _: &<f64 as __rt::Differentiable>::Tangent = tangent_.r_rest();
                    let Spring { stiffness: _, rest: _ } = value_;
                    const _: () = if !!::core::mem::needs_drop::<Spring>() {
                        ::core::panicking::panic(
                            "assertion failed: !::core::mem::needs_drop::<Spring>()",
                        )
                    };
                };
            };
        }
        #[doc(hidden)]
        #[inline]
        fn energy__add_differentiable_or_use_detach(
            &self,
        ) -> rt::resolve::Takes<Self, rt::resolve::Shared>
        where
            Self: ::core::marker::Sized,
        {
            rt::resolve::takes()
        }
    }
    impl rt::Inlined<3342075175648418544u64, ()> for Spring {}
};
fn main() {}
