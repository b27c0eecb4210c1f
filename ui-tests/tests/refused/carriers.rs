//! Each of these would carry a value past its derivative.

use std::cell::Cell;
use std::sync::{Mutex, OnceLock, mpsc};

use autodiff_core::differentiable;

#[differentiable(reverse)]
fn lock(x: f64) -> f64 {
    let total = Mutex::new(0.0_f64);
    *total.lock().unwrap() += x;
    let sum: f64 = *total.lock().unwrap();
    sum * x
}

#[differentiable(reverse)]
fn once(x: f64) -> f64 {
    let cache = OnceLock::<f64>::new();
    let _ = cache.set(x);
    cache.get().unwrap() * x
}

#[differentiable(reverse)]
fn channel(x: f64) -> f64 {
    let (sender, receiver) = mpsc::channel::<f64>();
    sender.send(x).unwrap();
    receiver.recv().unwrap() * x
}

#[differentiable(reverse)]
fn assertion(x: f64) -> f64 {
    let last = Cell::new(0.0_f64);
    assert!(last.replace(x) >= 0.0);
    last.get() * x
}

#[differentiable(reverse)]
fn error(x: f64) -> f64 {
    let clipped: Result<f64, f64> = if x < 1.0 { Ok(x) } else { Err(x * x) };
    match clipped {
        Ok(value) => value,
        Err(excess) => excess,
    }
}

fn main() {}
