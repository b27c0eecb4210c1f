//! Times the value and gradient of small functions: ours, ours without SIMD, and by hand.
//!
//! usage: kernels [generic | slices]

mod generic;
mod slices;

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("generic") => generic::print_table(),
        Some("slices") => slices::print_table(),
        _ => {
            generic::print_table();
            println!();
            slices::print_table();
        }
    }
}
