use autodiff_core::differentiable;

#[differentiable(reverse)]
fn unknown_adaptor(x: &[f64]) -> f64 {
    x.iter().try_rfold(1.0, |product, v| Some(product * v)).unwrap()
}

#[differentiable(reverse)]
fn stepped_flatten(x: &[Vec<f64>]) -> f64 {
    let mut items = x.iter().flat_map(|row| row.iter().filter(|v| **v > 0.0));
    *items.next().unwrap()
}

#[differentiable(reverse)]
fn other_collection(x: &[f64]) -> f64 {
    let queue: std::collections::VecDeque<f64> = x.iter().copied().collect();
    queue[0]
}

fn total<'a>(items: impl Iterator<Item = &'a f64>) -> f64 {
    items.sum()
}

#[differentiable(reverse)]
fn passed_on(x: &[f64]) -> f64 {
    total(x.iter())
}

#[differentiable(reverse)]
fn reassigned(x: &[f64]) -> f64 {
    let mut items = x.iter();
    items.next();
    items = x[2..].iter();
    items.sum()
}

#[differentiable(reverse)]
fn lost_positions(x: &[f64]) -> f64 {
    *x.iter().chain(x).next_back().unwrap()
}

#[differentiable(reverse)]
fn unsupported_method(x: &[f64]) -> f64 {
    x.as_chunks::<2>().0[0][1]
}

#[differentiable(reverse)]
fn zip_of_a_borrowed_iterator(x: &[f64]) -> f64 {
    let mut items = x.iter();
    let head: f64 = items.by_ref().zip(0..2).map(|(v, _)| v).sum();
    head * items.sum::<f64>()
}

#[differentiable(reverse)]
fn chunk_of_unknown_length(x: &[f64]) -> f64 {
    let [a, b] = x.first_chunk().unwrap();
    a * b
}

#[differentiable(reverse)]
fn clone_with_state(x: &[f64]) -> f64 {
    let mut count = 0.0;
    let items = x.iter().map(move |v| {
        count += 1.0;
        v * count
    });
    items.clone().sum::<f64>() * items.sum::<f64>()
}

fn main() {}
