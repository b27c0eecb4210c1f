//! The operations on floats.
//!
//! To add a float method, give it a row here and its partials in `ad/partials.rs`. Lowering finds it by its name, and the
//! check of that name and the runtime's rule are generated. One that is not continuous also goes in [`Prim::jumps`].

/// How an operation is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Operator(char),
    /// A method that `num_traits::Float` has too.
    Method,
    /// A method of `f32` and `f64` alone.
    Inherent,
    /// A function of the runtime's, since floats have no such method.
    Function,
    /// A function that only derivative code calls.
    Generated,
}

macro_rules! prims {
    ($($form:expr, cost $cost:expr => $($variant:ident $name:literal $arity:literal),*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Prim { $($($variant,)*)* }

        impl Prim {
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            /// The method's name; for an operator, its trait's method.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            /// The number of operands, counting the receiver.
            pub fn arity(self) -> usize {
                match self { $($(Self::$variant => $arity,)*)* }
            }

            /// What it takes, in additions.
            pub fn cost(self) -> u8 {
                match self { $($(Self::$variant)|* => $cost,)* }
            }

            fn form(self) -> Form {
                use Form::*;
                match self { $($(Self::$variant)|* => $form,)* }
            }
        }
    };
}

prims! {
    Operator('+'), cost 1 => Add "add" 2;
    Operator('-'), cost 1 => Sub "sub" 2, Neg "neg" 1;
    Operator('*'), cost 1 => Mul "mul" 2;
    Operator('/'), cost 3 => Div "div" 2;
    Operator('%'), cost Self::EXPENSIVE => Rem "rem" 2;

    Method, cost 1 => Abs "abs" 1, Copysign "copysign" 2, Max "max" 2, Min "min" 2,
        ToDegrees "to_degrees" 1, ToRadians "to_radians" 1;
    Method, cost 2 => Powi "powi" 2, MulAdd "mul_add" 3;
    Method, cost 3 => Recip "recip" 1, Sqrt "sqrt" 1, Clamp "clamp" 3,
        Floor "floor" 1, Ceil "ceil" 1, Round "round" 1, Trunc "trunc" 1, Signum "signum" 1;
    Method, cost Self::EXPENSIVE => AbsSub "abs_sub" 2, Fract "fract" 1, Cbrt "cbrt" 1, Hypot "hypot" 2, Powf "powf" 2,
        Exp "exp" 1, Exp2 "exp2" 1, ExpM1 "exp_m1" 1,
        Ln "ln" 1, Ln1p "ln_1p" 1, Log "log" 2, Log2 "log2" 1, Log10 "log10" 1,
        Sin "sin" 1, Cos "cos" 1, Tan "tan" 1, Asin "asin" 1, Acos "acos" 1, Atan "atan" 1, Atan2 "atan2" 2,
        Sinh "sinh" 1, Cosh "cosh" 1, Tanh "tanh" 1, Asinh "asinh" 1, Acosh "acosh" 1, Atanh "atanh" 1;

    Inherent, cost 3 => RoundTiesEven "round_ties_even" 1, DivEuclid "div_euclid" 2;
    Inherent, cost Self::EXPENSIVE => Midpoint "midpoint" 2, RemEuclid "rem_euclid" 2,
        NextUp "next_up" 1, NextDown "next_down" 1;

    Function, cost Self::EXPENSIVE => Erf "erf" 1, Erfc "erfc" 1, Lgamma "lgamma" 1, Tgamma "tgamma" 1,
        Polygamma "polygamma" 2, BesselJ "bessel_j" 2, BesselY "bessel_y" 2, Remainder "remainder" 2;

    Generated, cost 1 => Select "select" 3, StrongMul "strong_mul" 2;
    Generated, cost 3 => StrongDiv "strong_div" 2;
    Generated, cost Self::EXPENSIVE => PowiSlope "powi_slope" 3, SlopedAs "sloped_as" 2;
}

impl Prim {
    /// The [`cost`](Self::cost) of a call to the maths library.
    pub const EXPENSIVE: u8 = 30;

    /// The float method with this name and number of operands.
    pub fn method(name: &str, arity: usize) -> Option<Self> {
        let is_method = |prim: &Self| matches!(prim.form(), Form::Method | Form::Inherent);
        Self::ALL.iter().copied().filter(is_method).find(|prim| prim.name() == name && prim.arity() == arity)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|prim| prim.name() == name)
    }

    pub fn symbol(self) -> Option<char> {
        if let Form::Operator(symbol) = self.form() { Some(symbol) } else { None }
    }

    /// Whether there is an `op=` too.
    pub fn can_assign(self) -> bool {
        self.symbol().is_some() && self.arity() == 2
    }

    pub fn is_generated(self) -> bool {
        self.form() == Form::Generated
    }

    pub fn is_function(self) -> bool {
        matches!(self.form(), Form::Function | Form::Generated)
    }

    pub fn is_in_float_trait(self) -> bool {
        self.form() != Form::Inherent
    }

    /// About as fast as reading a stored value back.
    pub fn is_cheap(self) -> bool {
        self.cost() == 1
    }

    /// Piecewise constant, so that no derivative flows through it.
    pub fn is_step(self) -> bool {
        use Prim::*;
        matches!(self, Floor | Ceil | Round | RoundTiesEven | Trunc | Signum | DivEuclid)
    }

    /// Whether a small change in this operand can make a large one in the result.
    pub fn jumps(self, operand: usize) -> bool {
        use Prim::*;
        self.is_step()
            || matches!(
                (self, operand),
                (Rem | RemEuclid | Remainder | Fract, _) | (Copysign | Clamp, 1..) | (Atan2, 0)
            )
    }
}
