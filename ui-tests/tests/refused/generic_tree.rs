use autodiff_core::{Differentiable, differentiable};

#[derive(Differentiable)]
struct Tree<T>(T, Vec<Tree<T>>);

#[differentiable(reverse)]
impl<T: autodiff_core::Real> Tree<T> {
    fn total(&self) -> T {
        self.1.iter().fold(self.0, |sum, branch| sum + branch.total())
    }
}

fn main() {}
