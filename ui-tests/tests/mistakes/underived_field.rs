#![allow(dead_code)]
use autodiff_core::*;

// add: #[derive(Differentiable)]
struct Mount {
    offset: f64,
}

#[derive(Differentiable)]
struct Spring {
    stiffness: f64,
    mount: Mount, // cause
}

fn main() {}
