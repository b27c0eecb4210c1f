//! The operations on floats.

macro_rules! prims {
    ($($variant:ident $name:literal $arity:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Prim { $($variant,)* }

        impl Prim {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The method's name; for an operator, its trait's method.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The number of operands, counting the receiver.
            pub fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }
        }
    };
}

prims! {
    Add "add" 2, Sub "sub" 2, Mul "mul" 2, Div "div" 2, Rem "rem" 2, Neg "neg" 1,
    Abs "abs" 1, AbsSub "abs_sub" 2, Copysign "copysign" 2, Max "max" 2, Min "min" 2, Clamp "clamp" 3,
    Recip "recip" 1, MulAdd "mul_add" 3, Midpoint "midpoint" 2, RemEuclid "rem_euclid" 2, Fract "fract" 1,
    ToDegrees "to_degrees" 1, ToRadians "to_radians" 1, NextUp "next_up" 1, NextDown "next_down" 1,
    Sqrt "sqrt" 1, Cbrt "cbrt" 1, Hypot "hypot" 2, Powi "powi" 2, Powf "powf" 2,
    Exp "exp" 1, Exp2 "exp2" 1, ExpM1 "exp_m1" 1,
    Ln "ln" 1, Ln1p "ln_1p" 1, Log "log" 2, Log2 "log2" 1, Log10 "log10" 1,
    Sin "sin" 1, Cos "cos" 1, Tan "tan" 1, Asin "asin" 1, Acos "acos" 1, Atan "atan" 1, Atan2 "atan2" 2,
    Sinh "sinh" 1, Cosh "cosh" 1, Tanh "tanh" 1, Asinh "asinh" 1, Acosh "acosh" 1, Atanh "atanh" 1,
    Floor "floor" 1, Ceil "ceil" 1, Round "round" 1, RoundTiesEven "round_ties_even" 1, Trunc "trunc" 1,
    Signum "signum" 1, DivEuclid "div_euclid" 2,
    Erf "erf" 1, Erfc "erfc" 1, Lgamma "lgamma" 1, Tgamma "tgamma" 1, Digamma "digamma" 1,
    BesselJ "bessel_j" 2, BesselY "bessel_y" 2, Remainder "remainder" 2,
    Select "select" 3, StrongMul "strong_mul" 2, StrongDiv "strong_div" 2, PowiSlope "powi_slope" 2,
    SlopedAs "sloped_as" 2,
}

impl Prim {
    /// The float method with this name and number of operands.
    pub fn method(name: &str, arity: usize) -> Option<Self> {
        let is_method = |prim: &Self| prim.symbol().is_none() && !prim.is_function();
        Self::ALL.iter().copied().filter(is_method).find(|prim| prim.name() == name && prim.arity() == arity)
    }

    pub fn is_named(name: &str) -> bool {
        Self::ALL.iter().any(|prim| prim.name() == name)
    }

    pub fn symbol(self) -> Option<char> {
        match self {
            Self::Add => Some('+'),
            Self::Sub | Self::Neg => Some('-'),
            Self::Mul => Some('*'),
            Self::Div => Some('/'),
            Self::Rem => Some('%'),
            _ => None,
        }
    }

    /// Only derivative code has these.
    pub fn is_generated(self) -> bool {
        matches!(self, Self::Select | Self::StrongMul | Self::StrongDiv | Self::PowiSlope | Self::SlopedAs)
    }

    /// Written as a function of the runtime's, since floats have no such method.
    pub fn is_function(self) -> bool {
        use Prim::*;
        self.is_generated() || matches!(self, Erf | Erfc | Lgamma | Tgamma | Digamma | BesselJ | BesselY | Remainder)
    }

    /// Whether the runtime gets a rule from its row, for operands of unknown type. That of `powi` is written by hand.
    pub fn has_runtime_rule(self) -> bool {
        !self.is_function() && !self.is_step() && self != Self::Powi
    }

    /// Piecewise constant, so that no derivative flows through it.
    pub fn is_step(self) -> bool {
        use Prim::*;
        matches!(self, Floor | Ceil | Round | RoundTiesEven | Trunc | Signum | DivEuclid)
    }

    /// Whether `num_traits::Float` has the method too.
    pub fn is_in_float_trait(self) -> bool {
        use Prim::*;
        !matches!(self, Midpoint | RemEuclid | DivEuclid | RoundTiesEven | NextUp | NextDown)
    }

    /// The [`cost`](Self::cost) of a call to the maths library.
    pub const EXPENSIVE: u8 = 30;

    /// What it takes, in additions.
    pub fn cost(self) -> u8 {
        match self {
            _ if self.is_cheap() => 1,
            Self::Powi | Self::MulAdd => 2,
            Self::Div | Self::StrongDiv | Self::Recip | Self::Sqrt | Self::Clamp => 3,
            _ if self.is_step() => 3,
            _ => Self::EXPENSIVE,
        }
    }

    /// About as fast as reading a stored value back.
    pub fn is_cheap(self) -> bool {
        use Prim::*;
        matches!(self, Add | Sub | Mul | StrongMul | Neg | Abs | Copysign | Max | Min | Select | ToDegrees | ToRadians)
    }
}
