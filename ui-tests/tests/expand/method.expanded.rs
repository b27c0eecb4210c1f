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
            impl rt::Effects + use<S_, M0_, M1_>,
        ) {
            use rt::prelude::*;
            let this_ = self;
            let _ = Self::energy;
            let operator_ = rt::RuleOf::UNKNOWN;
            let operator_2_ = rt::RuleOf::UNKNOWN;
            let operator_3_ = rt::RuleOf::UNKNOWN;
            let operator_4_ = rt::RuleOf::UNKNOWN;
            let rest_ = this_.rest;
            let shape_rest_ = rt::field_shape(&rest_).get();
            let slopes_ = rt::residual(rt::op::sub, &length, &rest_, &());
            rt::RuleOf::is(operator_, &slopes_);
            let stretch = length - rest_;
            let shape_stretch_ = rt::shape(&stretch);
            let stiffness_ = this_.stiffness;
            let shape_stiffness_ = rt::field_shape(&stiffness_).get();
            let slopes_2_ = rt::residual(rt::op::mul, &0.5, &stiffness_, &());
            rt::RuleOf::is(operator_2_, &slopes_2_);
            let t1_ = 0.5 * stiffness_;
            let shape_t1_ = rt::shape(&t1_);
            let slopes_3_ = rt::residual(rt::op::mul, &t1_, &stretch, &());
            rt::RuleOf::is(operator_3_, &slopes_3_);
            let t2_ = t1_ * stretch;
            let shape_t2_ = rt::shape(&t2_);
            let slopes_4_ = rt::residual(rt::op::mul, &t2_, &stretch, &());
            rt::RuleOf::is(operator_4_, &slopes_4_);
            let t3_ = t2_ * stretch;
            let shape_t3_ = rt::shape(&t3_);
            let t4_ = t3_;
            let shape_t4_ = rt::shape(&t4_);
            let result_ = t4_;
            let pullback_ = move |
                (_, mut d_this_): rt::Slot<<Self as rt::Differentiable>::Tangent>,
                (_, mut d_length_): rt::Slot<f64>,
                mut seed_: f64|
            {
                let mut d_t4_ = rt::adopted(&shape_t4_, seed_);
                let mut d_t3_ = rt::adopted(&shape_t3_, d_t4_);
                let mut d_t2_ = rt::zero(&shape_t2_);
                let mut d_stretch_ = rt::zero(&shape_stretch_);
                rt::pull_into(
                    S_::ZEROS,
                    slopes_4_,
                    d_t3_,
                    rt::Some(&mut d_t2_),
                    rt::Some(&mut d_stretch_),
                );
                let mut d_t1_ = rt::zero(&shape_t1_);
                rt::pull_into(
                    S_::ZEROS,
                    slopes_3_,
                    d_t2_,
                    rt::Some(&mut d_t1_),
                    rt::Some(&mut d_stretch_),
                );
                let mut d_stiffness_ = rt::zero(&shape_stiffness_);
                rt::pull_into(
                    S_::ZEROS,
                    slopes_2_,
                    d_t1_,
                    rt::no_sum(),
                    rt::Some(&mut d_stiffness_),
                );
                if let rt::Some(d_this_) = d_this_.as_deref_mut() {
                    rt::add(&mut d_this_.stiffness, &d_stiffness_);
                }
                let mut d_length_sum_: f64 = -0.0;
                let mut d_rest_ = rt::zero(&shape_rest_);
                rt::pull_into(
                    S_::ZEROS,
                    slopes_,
                    d_stretch_,
                    rt::Some(&mut d_length_sum_),
                    rt::Some(&mut d_rest_),
                );
                if let rt::Some(d_this_) = d_this_.as_deref_mut() {
                    rt::add(&mut d_this_.rest, &d_rest_);
                }
                rt::accumulate(&mut d_length_, d_length_sum_);
            };
            (
                result_,
                pullback_,
                rt::of_calls(
                    rt::Smooth(
                        rt::Cheap,
                        (),
                        ((operator_, operator_2_), (operator_3_, operator_4_)),
                    ),
                    || rt::never(),
                ),
            )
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
            impl rt::Effects + use<S_, M0_, M1_>,
        ) {
            Self::energy__add_differentiable_reverse_or_use_detach::<
                S_,
                M0_,
                M1_,
            >(this_, modes_, length)
        }
        #[inline(always)]
        fn energy__shared_run<S_: rt::Source>(
            &self,
            d_self_: &mut <Self as rt::Differentiable>::Tangent,
            length: f64,
            d_length_: &mut f64,
            seed_: f64,
            memory_: rt::Memory<S_>,
        ) -> (f64, impl rt::Effects + use<S_>) {
            let (value_, pullback_, effects_) = Self::energy__add_differentiable_reverse_or_detach_the_call(
                (memory_, rt::Again, rt::Once),
                self,
                length,
            );
            if memory_.is_whole() {
                pullback_(
                    rt::slot(self, rt::Some(d_self_)),
                    (rt::Unread, rt::Some(d_length_)),
                    seed_,
                );
            }
            (value_, effects_)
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
            Self::energy__shared_run::<
                _,
            >(
                    self,
                    d_self_,
                    length,
                    d_length_,
                    seed_,
                    rt::stack_space::<0>().arena().memory(rt::StrongZeros),
                )
                .0
        }
        /**[`Self::energy_vjp`], with its storage in a workspace.

# Errors

If the workspace is too small.*/
        #[track_caller]
        #[inline]
        fn energy_vjp_in(
            &self,
            workspace_: &mut rt::Workspace,
            d_self_: &mut <Self as rt::Differentiable>::Tangent,
            length: f64,
            d_length_: &mut f64,
            seed_: f64,
        ) -> rt::Result<f64, rt::WorkspaceFull> {
            rt::check_shape("the gradient of `self`", &*self, &*d_self_);
            workspace_
                .__lend(move |memory_| {
                    Self::energy__shared_run::<
                        _,
                    >(self, d_self_, length, d_length_, seed_, memory_)
                        .0
                })
        }
        #[inline(always)]
        fn energy__shared_grad<const RESULT_: bool>(
            &self,
            length: f64,
        ) -> (f64, (<Self as rt::Differentiable>::Tangent, f64)) {
            let first_ = rt::if_pure(|| {
                rt::Some({
                    let (mut d_self_, mut d_length_) = (
                        rt::zeros(&*self),
                        rt::zeros(&length),
                    );
                    (
                        Self::energy__shared_run::<
                            _,
                        >(
                            self,
                            &mut d_self_,
                            length,
                            &mut d_length_,
                            rt::one(),
                            rt::stack_space::<0>().arena().memory(rt::WeakZeros),
                        ),
                        (d_self_, d_length_),
                    )
                })
            });
            first_
                .or(|| {
                    let (mut d_self_, mut d_length_) = (
                        rt::zeros(&*self),
                        rt::zeros(&length),
                    );
                    (
                        Self::energy__shared_run::<
                            _,
                        >(
                                self,
                                &mut d_self_,
                                length,
                                &mut d_length_,
                                rt::one(),
                                rt::stack_space::<0>().arena().memory(rt::StrongZeros),
                            )
                            .0,
                        (d_self_, d_length_),
                    )
                })
        }
        ///The value and the gradient of `energy`.
        #[must_use]
        #[inline]
        fn energy_value_and_grad(
            &self,
            length: f64,
        ) -> (f64, (<Self as rt::Differentiable>::Tangent, f64)) {
            Self::energy__shared_grad::<true>(self, length)
        }
        ///The gradient of `energy`.
        #[must_use]
        #[inline]
        fn energy_grad(
            &self,
            length: f64,
        ) -> (<Self as rt::Differentiable>::Tangent, f64) {
            Self::energy__shared_grad::<false>(self, length).1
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
};
fn main() {}
