//! The functions of the `libm` crate, under their `f64` names.
//!
//! One with no body is the [`Prim`] of that name. `real` is the function itself, and `__float(real, x, ".0")` is the
//! constant `real(x).0`.

use proc_macro2::Span;
use quote::{format_ident, quote};
use syn::ExprPath;

use super::{Definition, Form, Mark, Owner, find};
use crate::ir::{Arg, Prim, Ty};
use crate::lower::build::scope::Scope;
use crate::lower::{Lowered, Lowerer, Val};

pub const FUNCTIONS: &[Definition] = definitions! {
    impl Libm {
        // These give the operation's bits: IEEE 754 fixes them, or the operation is a call of this very function.
        fn sqrt | floor | ceil | round | trunc | erf | erfc | lgamma | tgamma(x);
        fn copysign | remainder(x, y);
        fn fabs(x) { __abs(x) }
        fn fma(x, y, z) { __mul_add(x, y, z) }
        fn fmod(x, y) { __rem(x, y) }
        fn j0(x) { __bessel_j(x, 0.0) }
        fn j1(x) { __bessel_j(x, 1.0) }
        fn jn(order, x) { __bessel_j(x, __bessel_order(order, x)) }
        fn y0(x) { __bessel_y(x, 0.0) }
        fn y1(x) { __bessel_y(x, 1.0) }
        fn yn(order, x) { __bessel_y(x, __bessel_order(order, x)) }

        #[Slopes] fn sin | cos | tan | asin | acos | atan | sinh | cosh | tanh | asinh | acosh | atanh(x);
        #[Slopes] fn cbrt | exp | exp2 | log2 | log10(x);
        #[Slopes] fn atan2 | hypot(x, y);
        #[Slopes] fn log(x) { __ln(x) }
        #[Slopes] fn log1p(x) { __ln_1p(x) }
        #[Slopes] fn expm1(x) { __exp_m1(x) }
        #[Slopes] fn exp10(x) { __powf(10.0, x) }
        #[Slopes] fn pow(x, y) { __powf(x, y) }
        #[Slopes] fn fmax | fmaximum | fmaximum_num(x, y) { __max(x, y) }
        #[Slopes] fn fmin | fminimum | fminimum_num(x, y) { __min(x, y) }
        #[Slopes] fn fdim(x, y) { __max(__sub(x, y), 0.0) }
        #[Slopes] fn nextafter(x, y) { x }
        #[Slopes] fn ldexp | scalbn(x, exponent) { __mul(x, __float(real, 1.0, __index(exponent))) }

        fn rint | roundeven(x) { __float(real, x) }
        fn sincos(x) { (__sloped_as(__float(real, x, ".0"), __sin(x)), __sloped_as(__float(real, x, ".1"), __cos(x))) }
        fn modf(x) { (__sloped_as(__float(real, x, ".0"), x), __float(real, x, ".1")) }
        fn lgamma_r(x) { (__lgamma(x), __integer(real, x, ".1")) }
        fn remquo(x, y) { (__remainder(x, y), __integer(real, x, y, ".1")) }
        fn frexp(x) {
            let scaled = __mul(x, __float(real, x, ".0 / __arg0"));
            (__sloped_as(__float(real, x, ".0"), scaled), __integer(real, x, ".1"))
        }
    }
};

/// The function with this name, in either precision.
pub fn named(name: &str, arity: usize) -> Option<Definition> {
    let of_f64 = |name: &str| find(&[Owner::Libm], name, Form::Arity(arity));
    of_f64(name).or_else(|| of_f64(&name.strip_suffix('f').map_or(name.replace("f_", "_"), str::to_owned)))
}

impl Lowerer<'_> {
    pub fn libm_call(&mut self, function: Definition, path: &ExprPath, args: Vec<Val>) -> Lowered<Val> {
        let args = args.into_iter().map(|arg| self.scalar(arg).map(Val::from)).collect::<Lowered<Vec<_>>>()?;
        let mut scope = Scope::default();
        scope.bind(&syn::Ident::new("real", Span::call_site()), Val::Function(path.clone().into()));
        let model = match Prim::named(function.name).filter(|_| !function.has_body()) {
            Some(prim) => self.math(prim, args.clone()),
            None => self.define_in(scope, function, args.clone()),
        }?;
        if !function.is(Mark::Slopes) {
            return Ok(model);
        }
        let value = self.real_part(path, &args, "", Ty::FLOAT)?;
        self.math(Prim::SlopedAs, vec![value, model])
    }

    /// The constant `function(args) part`. If it is a float, it has the precision of the first argument.
    pub(super) fn real_part(&mut self, function: &ExprPath, args: &[Val], part: &str, ty: Ty) -> Lowered<Val> {
        let ty = Some(self.ty(&args[0])).filter(|first| first.is_float() && ty.is_float()).unwrap_or(ty);
        let args = args.iter().map(|arg| self.scalar(arg.clone()).map(Arg::from)).collect::<Lowered<Vec<_>>>()?;
        let names = (0..args.len()).map(|index| format_ident!("__arg{index}"));
        let part: proc_macro2::TokenStream = part.parse().expect("the library's definitions parse");
        Ok(self.pure(quote!(#function(#(#names),*) #part), args, ty).into())
    }
}
