//! Instructions and stack, as QEMU lets a program see them.

use core::hint::black_box;

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m::register::msp;

/// With `-icount shift=10` an instruction takes 1024 ns, and the board's SysTick counts at 25 MHz.
const TICKS_PER_TEN_INSTRUCTIONS: u32 = 256;
const LARGEST_COUNT: u32 = 0xFF_FFFF;

/// How many words below the stack pointer are watched.
const WATCHED_WORDS: u32 = 4096;
const PAINT: u32 = 0xA5C3_5A3C;

#[derive(Clone, Copy)]
pub struct Usage {
    pub instructions: u32,
    pub stack_bytes: u32,
}

pub struct Meter {
    /// The instructions of an empty call.
    overhead: u32,
}

impl Meter {
    pub fn new(mut clock: SYST) -> Self {
        clock.set_clock_source(SystClkSource::Core);
        clock.set_reload(LARGEST_COUNT);
        clock.clear_current();
        clock.enable_counter();
        let meter = Self { overhead: usage_of(&mut || ()).instructions };
        let known = meter.measure(|| cortex_m::asm::delay(1000)).instructions;
        assert!((2000..2020).contains(&known), "1000 rounds of two instructions counted as {known}; is `-icount` on?");
        meter
    }

    /// `work` must take fewer than 655,000 instructions, after which the counter wraps.
    pub fn measure<R>(&self, mut work: impl FnMut() -> R) -> Usage {
        let usage = usage_of(&mut || drop(black_box(work())));
        Usage { instructions: usage.instructions - self.overhead, ..usage }
    }
}

#[inline(never)]
fn usage_of(work: &mut dyn FnMut()) -> Usage {
    let word = |depth: u32| core::ptr::with_exposed_provenance_mut::<u32>((msp::read() - 4 * depth) as usize);
    for depth in 1..=WATCHED_WORDS {
        // SAFETY: RAM below the stack pointer is unused, since no interrupt is enabled and the stack has room.
        unsafe { word(depth).write_volatile(PAINT) };
    }

    let start = SYST::get_current();
    black_box(work)();
    let ticks = start.wrapping_sub(SYST::get_current()) & LARGEST_COUNT;

    let mut depth = WATCHED_WORDS;
    // SAFETY: these are the words that were painted above.
    while depth > 0 && unsafe { word(depth).read_volatile() } == PAINT {
        depth -= 1;
    }
    assert!(depth < WATCHED_WORDS, "the stack went deeper than is watched");
    let instructions = (10 * ticks + TICKS_PER_TEN_INSTRUCTIONS / 2) / TICKS_PER_TEN_INSTRUCTIONS;
    Usage { instructions, stack_bytes: 4 * depth }
}
