//! Each pass, checked through the IR's text form. A failure prints the text.

mod analysis;
mod flatten;
mod forward;
mod lowering;
mod opt;
mod reverse;

use crate::ir::verify::TRACE;

/// The IR on both sides of one pass, without the variables' numbers, which any change to an earlier pass moves.
struct Step {
    before: String,
    after: String,
}

/// The first run of `pass` in `#[differentiable(options)] function`.
fn step(pass: &str, options: &str, function: &str) -> Step {
    TRACE.take();
    let expansion = crate::api::differentiable(options.parse().unwrap(), function.parse().unwrap()).to_string();
    let trace = TRACE.take();
    let at = trace.iter().position(|(name, _)| name == pass).unwrap_or_else(|| panic!("no `{pass}` in: {expansion}"));
    Step { before: unnumbered(&trace[at.saturating_sub(1)].1), after: unnumbered(&trace[at].1) }
}

fn unnumbered(text: &str) -> String {
    let mut is_number = false;
    let keeps = |c: &char| {
        is_number = *c == '#' || (is_number && c.is_ascii_digit());
        !is_number
    };
    text.chars().filter(keeps).collect()
}

impl Step {
    /// How often `text` occurs before the pass and after it.
    #[track_caller]
    fn changes(self, text: &str, from: usize, to: usize) -> Self {
        let Self { before, after } = &self;
        let found = (before.matches(text).count(), after.matches(text).count());
        assert_eq!(found, (from, to), "`{text}`, from:\n{before}to:\n{after}");
        self
    }

    #[track_caller]
    fn has(self, text: &str, count: usize) -> Self {
        assert_eq!(self.after.matches(text).count(), count, "`{text}` in:\n{}", self.after);
        self
    }

    #[track_caller]
    fn lacks(self, text: &str) -> Self {
        self.has(text, 0)
    }
}
