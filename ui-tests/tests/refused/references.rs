use autodiff_core::differentiable;

fn first(v: &mut [f64]) -> &mut f64 {
    &mut v[0]
}

#[differentiable(reverse)]
fn unseen_target(x: f64) -> f64 {
    let mut v = [0.0; 2];
    *first(&mut v) = x;
    v[0]
}

#[differentiable(reverse)]
fn stored_mutable(mut x: f64, mut y: f64) -> f64 {
    let mut all = vec![&mut x];
    all.push(&mut y);
    *all[0] *= 2.0;
    x
}

/// The failure comes before any use of `first`, which must not make it a constant.
#[differentiable(reverse)]
fn stored_vectors(x: &[f64]) -> f64 {
    let (mut first, mut second) = (x.to_vec(), x.to_vec());
    let mut all = vec![&mut first];
    all.push(&mut second);
    all[0][0] *= 2.0;
    first[0]
}

type Six = (f64, f64, f64, f64, f64, f64);

#[differentiable(reverse)]
fn too_many_targets(a: Six, b: Six, c: Six, which: u8) -> f64 {
    *match which {
        0 => &a.0,
        1 => &a.1,
        2 => &a.2,
        3 => &a.3,
        4 => &a.4,
        5 => &a.5,
        6 => &b.0,
        7 => &b.1,
        8 => &b.2,
        9 => &b.3,
        10 => &b.4,
        11 => &b.5,
        12 => &c.0,
        13 => &c.1,
        14 => &c.2,
        15 => &c.3,
        _ => &c.4,
    }
}

#[differentiable(reverse)]
fn pointed_at_a_later_variable(mut x: f64) -> f64 {
    let mut target = &mut x;
    let mut y = *target * 2.0;
    target = &mut y;
    *target *= 3.0;
    y
}

fn main() {}
