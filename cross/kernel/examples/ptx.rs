//! A CUDA kernel. Each thread takes the gradient for one row of rates.

#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]

use core::arch::nvptx::_thread_idx_x;

type Row = [f32; 16];

/// # Safety
///
/// It is launched as one block, and `rates` and `gradients` each have a row for every thread.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn misfit_gradients(rates: *const Row, gradients: *mut Row, weights: &Row, observed: f32) {
    // SAFETY: both rows exist, and no other thread uses them.
    let (rates, gradient) = unsafe {
        let row = _thread_idx_x() as usize;
        (&*rates.add(row), &mut *gradients.add(row))
    };
    kernel::misfit::vjp(rates, gradient, weights, observed, 1.0);
}
