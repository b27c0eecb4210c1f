//! A bare-metal program that QEMU's user mode can run. Its exit code is the check that failed.

#![no_std]
#![no_main]

use core::arch::global_asm;

// 93 is Linux's `exit`, and takes its argument in the register that holds a result.
#[cfg(target_arch = "aarch64")]
global_asm!(".globl _start", "_start: bl {}", "mov x8, 93", "svc 0", sym kernel::failed_check::<true>);
#[cfg(target_arch = "riscv32")]
global_asm!(".globl _start", "_start: call {}", "li a7, 93", "ecall", sym kernel::failed_check::<false>);
// On 32-bit Arm it is 1.
#[cfg(target_arch = "arm")]
global_asm!(".globl _start", ".thumb_func", "_start: bl {}", "movs r7, 1", "svc 0", sym kernel::failed_check::<false>);
