//! Branches, loops, jumps and patterns.

use crate::weigh;

programs! { x;
    else_if_chain { if x[0] > 1.0 { x[1] * x[2] } else if x[0] > 0.0 && x[1] < 0.0 { x[3].exp() } else { x[4] / x[5] } }
    match_with_guards {
        let mut s = 0.0;
        for (i, &e) in x.iter().enumerate() {
            s += match i {
                0 | 1 => e * s + e,
                n @ 2..=3 if e > 0.0 => e.powi(n as i32),
                _ => -e,
            };
        }
        s
    }
    match_on_a_float { match x[0] { v if v < 0.0 => v * v, 0.0..1.0 => x[1], v => v * x[2] } }
    match_on_an_ordering {
        match x[0].partial_cmp(&x[1]) {
            Some(std::cmp::Ordering::Less) => x[2] * x[0],
            Some(_) => x[3],
            None => unreachable!(),
        }
    }
    early_return { for i in 0..6 { for j in 0..i { if x[i] * x[j] > 2.0 { return x[i] / x[j]; } } } x[0] }
    labelled_jumps {
        let mut s = 1.0;
        'rows: for i in 0..6 {
            for j in 0..6 {
                if j > i {
                    continue 'rows;
                }
                if s > 4.0 {
                    break 'rows;
                }
                if x[j] < 0.0 {
                    continue;
                }
                s += (s * x[i]).sin() * x[j];
            }
            s *= 0.5;
        }
        s
    }
    loop_with_a_value { let mut p = x[0].abs() + 1.0; loop { p *= 1.5 + x[1] * x[1]; if p > 20.0 { break p.ln(); } } }
    labelled_block { let a = 'found: { if x[0] > 0.0 { break 'found x[1] * x[0]; } x[2] }; a * a }
    while_on_an_active_condition {
        let a = x[0].abs();
        let mut r = a + 1.0;
        while (r * r - a).abs() > 1e-13 {
            r = 0.5 * (r + a / r);
        }
        r
    }
    while_let {
        let mut stack = x.to_vec();
        let mut s = 0.0;
        while let Some(top) = stack.pop() {
            s = s * top + 1.0;
        }
        s
    }
    let_else {
        let [a, b, rest @ ..] = x else { return 0.0 };
        let Some(c) = rest.iter().find(|e| **e > 1.0) else { return a * b };
        a * c
    }
    let_chain { if let Some(a) = x.first() && *a > 0.0 && let [.., z] = x { a * z } else { x[1] } }
    shrinking_slice {
        let mut rest = x;
        let mut s = 0.0;
        while let [a, b, tail @ ..] = rest {
            s = s * a + b;
            rest = tail;
        }
        s
    }
    slice_chosen_at_run_time {
        let v = [x[0] * x[1], x[2]];
        let s: &[f64] = if x[0] > 0.0 { &x[2..] } else { &v };
        weigh(s)
    }
    deferred_initialisation {
        let a;
        let mut b;
        if x[0] > 0.0 {
            a = x[1];
            b = a * a;
        } else {
            b = x[2];
            a = b.exp();
        }
        b *= a;
        b
    }
    shadowing { let a = x[0]; let a = a * x[1]; let b = { let a = a.sin(); a * a }; let x = a * b; x * x }
    short_circuit_effects {
        let mut a = x[0];
        if x[1] > 0.0 && {
            a *= x[2];
            a > 0.0
        } || {
            a += x[3];
            false
        } {
            a * a
        } else {
            a
        }
    }
    loop_that_never_runs { let mut a = x[0]; for i in 6..x.len() { a *= x[i]; } a * a }
    becomes_active_late { let (mut a, mut b, mut c) = (1.0, 2.0, 3.0); for e in x { a *= b; b = c * 0.5; c = *e; } a }
    becomes_constant { let mut a = x[0]; let mut s = 0.0; for e in x { s += a * e; a = 2.0; } s }
    integer_from_a_float {
        let t = x[0].abs() * 2.0;
        let i = t.floor() as usize;
        let f = t - i as f64;
        x[i] * (1.0 - f) + x[i + 1] * f
    }
    local_items {
        const SCALE: f64 = 2.5;
        fn twice(n: usize) -> usize {
            2 * n
        }
        use std::f64::consts::PI;
        SCALE * x[twice(1)] * PI
    }
    assertions {
        assert!(x[0].is_finite(), "bad {}", x[0]);
        debug_assert_eq!(x.len(), 6);
        let a = x[0] * x[1];
        let text = format!("{a:.2}");
        assert!(!text.is_empty());
        if matches!(a, 0.0..) { a } else { -a }
    }
    reference_patterns { let t = (x[0], [x[1], x[2]]); let (ref a, [b, _]) = t; let &(_, [_, c]) = &t; a * b * c }
    names_like_generated_ones {
        let (d_x, seed, tape) = (x[0], x[1], x[2]);
        let d_seed = d_x * seed;
        let r#type = d_seed * tape;
        r#type * d_x
    }
    bool_as_a_number { f64::from(u8::from(x[0] > 0.0)) * x[1] + (x[2] < 0.0) as i32 as f64 * x[3] }
}

#[test]
fn conditional_compilation() {
    #[autodiff_core::differentiable(reverse)]
    fn configured(x: f64, case: u8) -> f64 {
        #[cfg(test)]
        let mut y = x * x;
        #[cfg(not(test))]
        let mut y = no_such_function(x);
        #[cfg(not(test))]
        {
            y *= 100.0;
        }
        #[cfg_attr(test, max_iters(1))]
        for _ in 0..1 {
            y *= x;
        }
        match case {
            #[cfg(not(test))]
            0 => 0.0,
            _ => y,
        }
    }
    assert_eq!(configured::value_and_grad(2.0, 0), (8.0, 12.0));
}
