//! Macros that the crate defines outside the marked item.

use autodiff_core::differentiable;

#[macro_use]
mod series {
    macro_rules! power_series {
        ($x:expr; $($coefficient:expr),*) => {{
            let (mut sum, mut power) = (0.0, 1.0);
            $(sum += power * $coefficient; power *= $x;)*
            sum + 0.0 * power
        }};
    }
}

macro_rules! name_the_numbers {
    ($ty:ty: $($name:ident = $value:expr),+) => { $(let $name = <$ty>::from($value).unwrap();)+ };
}

macro_rules! cubic_or_leave {
    ($x:expr) => {
        match $x {
            value if value > 1e9 => return 0.0,
            value => power_series!(value; 1.0, 0.0, -2.0, $crate::crate_macros::gain()),
        }
    };
}

macro_rules! present {
    ($name:ident) => {
        Some($name)
    };
}

pub fn gain() -> f64 {
    0.5
}

#[differentiable(hessian)]
fn eased<T: num_traits::Float>(t: T) -> T {
    name_the_numbers!(T: two = 2, ten = 10);
    two.powf(t / ten) * t
}

curved! {x;
    have_variables_of_their_own {
        let (sum, power) = (x[0], x[1]);
        power_series!(sum - power; 1.0, power, sum * x[2]) * sum
    }
    declare_what_they_are_given { eased(x[0]) * eased(x[1]) }
    bind_in_a_pattern {
        let value = x[0].sin();
        let either = |candidate: Option<f64>| match candidate {
            present!(value) => value * value,
            None => value,
        };
        either(Some(x[1])) * either(None)
    }
    call_each_other_and_jump { cubic_or_leave!(x[0] * x[1]) * x[2] }
}
