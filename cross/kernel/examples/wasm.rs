//! A WebAssembly module that exports the checks.

#![no_std]

#[unsafe(no_mangle)]
extern "C" fn failed_check() -> u32 {
    kernel::failed_check::<true>()
}
