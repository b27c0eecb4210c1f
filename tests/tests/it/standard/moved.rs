//! `mem::take` and its relatives, which move what they give.

use std::mem;

use autodiff_core::differentiable;

use crate::allocation::bytes_allocated;
use autodiff_tests::trace::{Forward, Function, Guard, Reverse, of, seen};

#[differentiable(reverse, forward)]
fn relax(mut v: Vec<f64>, i: usize) -> Vec<f64> {
    v[i] = v[i].sin() * v[i + 1];
    v
}

/// Besides the derivative, checks that the gradient of 200 steps on a long vector allocates no more than a few copies of it.
fn copies_nothing(f: Function, reverse: Reverse, forward: Forward) {
    of(6)(f, reverse, forward);
    let x = vec![0.5; 20_000];
    let copies = bytes_allocated(|| reverse(&x)) / size_of_val(&x[..]);
    assert!(copies < 20, "{copies} copies");
}

traced! { x, copies_nothing;
    take {
        let mut v = x.to_vec();
        for i in 0..x.len().min(201) - 1 { v = relax(mem::take(&mut v), i); }
        v.iter().map(|e| e * e).sum()
    }
    replace {
        let mut v = x.to_vec();
        for i in 0..x.len().min(201) - 1 { v = relax(mem::replace(&mut v, Vec::new()), i); }
        v.iter().map(|e| e * e).sum()
    }
    take_of_an_element {
        let mut rows = vec![x.to_vec(), x.to_vec()];
        for i in 0..x.len().min(201) - 1 { rows[i % 2] = relax(mem::take(&mut rows[i % 2]), i); }
        rows[0][2] * rows[1][3]
    }
    take_of_an_option {
        let mut slot = Some(x.to_vec());
        for i in 0..x.len().min(201) - 1 { slot = Some(relax(slot.take().unwrap(), i)); }
        slot.unwrap().iter().map(|e| e * e).sum()
    }
}

traced! { x, of(6);
    replaced_values_are_read_again {
        let (mut v, mut slot, mut s) = (x.to_vec(), None, 0.0);
        for i in 0..3 {
            s += v[i] * v[i + 1];
            let next = vec![s.sin(); 5];
            let old = mem::replace(&mut v, next);
            s *= old[1].cos();
            if let Some(older) = slot.replace(old) { s += older[0] * older[2]; }
        }
        s + v[0] * v[1]
    }
    replaced_constants_are_dropped_once {
        let mut guards = vec![Guard(1.0), Guard(2.0)];
        let old = mem::replace(&mut guards[usize::from(x[0] > 0.0)], Guard(3.0));
        x[1] * old.0 * seen(9.0)
    }
}

curved! { x;
    second_derivatives {
        let (mut v, mut slot, mut s) = (x.to_vec(), Some(vec![x[0]; 6]), x[1]);
        for i in 0..3 {
            let old = mem::take(&mut v);
            v = slot.replace(old.iter().map(|e| (e * s).sin()).collect()).unwrap();
            s += old[i] * v[i + 1];
        }
        s * slot.take().map_or(1.0, |last| last[2]) * slot.take().map_or(x[3], |last| last[0])
    }
}
