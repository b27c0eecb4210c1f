//! Working on a function whose tokens come from a file's text, and not from rustc.
//!
//! Lowering tells bindings and calls apart by their spans, and rustc gives one span to all the tokens of a text. Those of
//! `proc_macro2`'s own lexer each have one. The two kinds cannot be mixed, so only text may cross in or out.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use proc_macro2::fallback;

thread_local! {
    static FILE: RefCell<Option<PathBuf>> = const { RefCell::new(None) };
}

/// Runs `work`, in which every token counts as written in `file`.
pub fn inside<T>(file: &Path, work: impl FnOnce() -> T) -> T {
    let _outer = Outer(switch_to(Some(file.to_owned())));
    work()
}

/// Runs `work` with rustc's tokens.
pub fn outside<T>(work: impl FnOnce() -> T) -> T {
    let _outer = current_file().map(|_| Outer(switch_to(None)));
    work()
}

pub fn current_file() -> Option<PathBuf> {
    FILE.with_borrow(Clone::clone)
}

fn switch_to(file: Option<PathBuf>) -> Option<PathBuf> {
    if file.is_some() {
        fallback::force()
    } else {
        fallback::unforce()
    }
    FILE.replace(file)
}

/// What to go back to, after a panic too.
struct Outer(Option<PathBuf>);

impl Drop for Outer {
    fn drop(&mut self) {
        switch_to(self.0.take());
    }
}
