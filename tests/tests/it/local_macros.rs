//! `macro_rules!` in a body or a marked `mod`. The derivative's value is compared with that of rustc's own expansion.

use autodiff_core::differentiable;
use autodiff_tests::check::check_all_modes;
use autodiff_tests::trace::{Guard, check, of, seen};

fn gain() -> f64 {
    1.5
}

traced! { x, of(4);
    a_fragment_is_one_operand_and_runs_where_it_is_written {
        macro_rules! square { ($e:expr) => { $e * $e }; }
        2.0 / square!(x[0] + seen(1.0)) - square!(square!(x[1] - x[2])).sin() + square!(-x[3]).powi(2)
    }
    tokens_are_not_grouped {
        macro_rules! doubled { ($($t:tt)*) => { $($t)* * 2.0 }; }
        doubled!(x[0].sin() + x[1]) * x[2]
    }
    a_macro_names_the_variables_that_its_definition_sees {
        let scale = x[0].exp();
        macro_rules! scaled { ($e:expr) => { scale * $e }; }
        let scale = x[1].cos();
        let x = &x[2..];
        scaled!(scale + x[0]) + [3.0, 4.0].iter().map(|scale| scaled!(scale)).sum::<f64>()
    }
    a_macros_variable_hides_none_of_its_callers {
        macro_rules! blend { ($a:expr, $b:expr) => {{ let t = $a; let u = $b; t * t + u.sin() }}; }
        macro_rules! step { ($name:ident) => { let t = $name * 0.5; let $name = t.sin() + t; }; }
        let (t, u) = (x[0], x[1]);
        step!(u);
        step!(t);
        blend!(u, blend!(t, u) * t) * t
    }
    a_variable_hides_no_function_that_a_macro_names {
        macro_rules! amplified { ($e:expr) => { gain() * $e }; }
        let gain = x[0];
        amplified!(gain * gain)
    }
    one_pattern_binds_a_name_from_each_side {
        macro_rules! with { ($name:ident => $e:expr) => {{ let (v, $name) = (x[0], x[1]); v.exp() * $e }}; }
        with!(v => v.sin())
    }
    labels_are_hygienic {
        let mut total = 0.0;
        macro_rules! twice { ($body:block) => { 'outer: for k in 0..3 { if k == 2 { break 'outer; } $body } }; }
        'outer: for k in 0..3 {
            twice!({ total += x[k] * x[3]; if k == 1 { continue 'outer; } });
            total *= 1.5;
        }
        total
    }
    statements_write_and_jump {
        let mut state = [x[0], x[1]];
        macro_rules! update { ($($i:literal $op:tt $e:expr);+ $(;)?) => { $(state[$i] $op $e;)+ }; }
        macro_rules! leave_if { ($test:expr) => { if $test { return state[0] * state[1]; } }; }
        for i in 0..4 {
            update! { 0 += state[1] * x[2]; 1 *= x[3] - 0.5; }
            leave_if!(i == 2);
        }
        0.0
    }
    recursion_and_inner_rules {
        macro_rules! horner {
            (@at $t:ident; $c:expr) => { $c };
            (@at $t:ident; $c:expr, $($rest:expr),+) => { $c + $t * horner!(@at $t; $($rest),+) };
            ($t:expr; $($c:expr),+) => {{ let t = $t; horner!(@at t; $($c),+) }};
        }
        let t = x[1];
        horner!(x[0] + 1.0; 1.0, t, -x[2], x[3] - t)
    }
    nested_repetitions {
        macro_rules! table { ($($w:literal: [$($v:expr),*]),*) => { 0.0 $(+ 1.0 $(* ($v + $w))*)* }; }
        table!(1.0: [x[0], x[1]], 5.0: [], -2.0: [x[2], x[3], x[0]])
    }
    a_fragment_that_is_passed_on_keeps_its_kind {
        macro_rules! kind { ($i:ident) => { 2.0 * $i }; ($l:literal) => { 3.0 * $l }; ($e:expr) => { 5.0 * $e }; }
        macro_rules! through { ($e:expr) => { kind!($e) }; }
        let v = x[0] * x[1];
        kind!(v) * through!(v) + through!(2.0) * v
    }
    types_patterns_and_paths {
        macro_rules! real { () => { f64 }; }
        macro_rules! pair { ($a:pat, $b:pat) => { Some(($a, $b)) }; }
        macro_rules! apply { ($t:ty, $f:path, $m:ident, $e:expr) => { $f(<$t>::from($e)).$m() }; }
        let pair!(a, b) = x.first().zip(x.last()) else { unreachable!() };
        let c: real!() = a * b;
        apply!(f64, f64::sin, exp, c)
    }
    inside_standard_macros {
        let v = x[0];
        macro_rules! at { ($i:expr) => {{ let text = format!("{v}"); assert!(text.len() > 1); x[$i] * v }}; }
        let v = 2;
        assert!(at!(1).is_finite(), "{v}");
        vec![at!(v); 2][1] * vec![at!(1), at!(3)][1] * format!("{v}").len() as f64
    }
    a_later_definition_wins {
        macro_rules! rate { () => { x[0] }; }
        macro_rules! grown { () => { rate!().exp() }; }
        let first = grown!();
        let second = { macro_rules! rate { () => { x[1] }; } grown!() };
        first * second.sin() + rate!()
    }
    a_macro_defines_one {
        macro_rules! define { ($name:ident = $e:expr) => { let held = $e; macro_rules! $name { ($k:expr) => { held * $k }; } }; }
        define!(first = x[0]);
        define!(second = x[1]);
        first!(x[2]).sin() + second!(2.0)
    }
    a_statement_macros_value_lives_to_the_end_of_the_block {
        macro_rules! hold { ($n:expr) => { let _guard = Guard($n); }; }
        let inner = { hold!(1.0); hold!(2.0); x[0] * seen(3.0) };
        inner * seen(4.0)
    }
    a_macro_with_a_cfg_stays_plain {
        macro_rules! note { ($e:expr) => { #[cfg(test)] seen($e); }; }
        note!(1.0);
        x[0] * seen(2.0)
    }
}

#[differentiable(hessian)]
mod springs {
    const STIFFNESS: f64 = 3.0;

    macro_rules! energy {
        ($stretch:expr) => {{
            let d = $stretch;
            0.5 * STIFFNESS * d * d + $crate::local_macros::springs::softened(d)
        }};
    }

    #[derive(autodiff_core::Differentiable)]
    pub struct Spring(pub f64);

    impl Spring {
        pub fn stored(&self, length: f64) -> f64 {
            energy!(length - self.0)
        }
    }

    pub fn softened(d: f64) -> f64 {
        d.cos()
    }

    pub fn chain(x: &[f64]) -> f64 {
        x.windows(2).map(|d| energy!(d[1] - d[0]) * Spring(d[0]).stored(1.0)).sum()
    }
}

#[test]
fn a_marked_mod_shares_its_macros() {
    use springs::chain;
    check(4, chain, chain::value_and_grad, chain::jvp);
    check_all_modes(chain, chain::grad, chain::jvp, chain::hvp);
}
