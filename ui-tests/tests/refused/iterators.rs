use autodiff_core::differentiable;

#[differentiable(reverse)]
fn unknown_adaptor(x: &[f64]) -> f64 {
    **x.iter().peekable().peek_mut().unwrap()
}

#[differentiable(reverse)]
fn stepped_flatten(x: &[Vec<f64>]) -> f64 {
    let mut items = x.iter().flat_map(|row| row.iter().filter(|v| **v > 0.0));
    *items.next().unwrap()
}

#[differentiable(reverse)]
fn other_collection(x: &[f64]) -> f64 {
    let all: std::collections::LinkedList<f64> = x.iter().copied().collect();
    *all.front().unwrap()
}

fn total<'a>(items: impl Iterator<Item = &'a f64>) -> f64 {
    items.sum()
}

#[differentiable(reverse)]
fn passed_on(x: &[f64]) -> f64 {
    total(x.iter())
}

#[differentiable(reverse)]
fn returned_without_end(x: f64) -> impl Iterator<Item = f64> {
    (0..).map(move |i| x * f64::from(i))
}

#[differentiable(reverse)]
fn returned_with_effects(x: &[f64]) -> impl Iterator<Item = f64> {
    x.iter().inspect(|v| println!("{v}")).map(|v| v * v)
}

#[differentiable(reverse)]
fn reassigned(x: &[f64]) -> f64 {
    let mut items = x.iter();
    items.next();
    items = x[2..].iter();
    items.sum()
}

#[differentiable(reverse)]
fn flatten_from_the_back(x: &[Vec<f64>]) -> f64 {
    let mut items = x.iter().flatten();
    *items.next_back().unwrap()
}

#[differentiable(reverse)]
fn unsupported_method(x: &mut [f64]) -> f64 {
    x.as_chunks_mut::<2>().0[0][1]
}

#[differentiable(reverse)]
fn cycle_after_a_closure(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).cycle().take(9).sum()
}

#[differentiable(reverse)]
fn chunk_of_unknown_length(x: &[f64]) -> f64 {
    let pair: &[f64; 2] = x.first_chunk().unwrap();
    pair[0] * pair[1]
}

#[differentiable(reverse)]
fn clone_with_state(x: &[f64]) -> f64 {
    let mut weights = x.iter().rev();
    let items = x.iter().map(move |v| v * weights.next().unwrap());
    items.clone().sum::<f64>() * items.sum::<f64>()
}

#[differentiable(reverse)]
fn capacity(x: &[f64]) -> f64 {
    let mut window = x.to_vec();
    window.reserve(16);
    window[0] * window.capacity() as f64
}

#[differentiable(reverse)]
fn skip_after_step_by(x: &[f64]) -> f64 {
    x.iter().map_while(|v| (*v > 0.0).then_some(v * v)).step_by(2).skip(1).sum()
}

#[differentiable(reverse)]
fn nth_after_step_by(x: &[f64]) -> f64 {
    x.iter().map_while(|v| (*v > 0.0).then_some(v * v)).step_by(2).nth(1).unwrap()
}

fn main() {}
