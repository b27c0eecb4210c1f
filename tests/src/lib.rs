//! What the integration tests share: a gradient checker, and functions to call from another crate.

pub mod check;
pub mod exported;
pub mod strict;
pub mod trace;

/// Runs each page's snippets. Those of `ecosystem.md` run in `ecosystem-tests`.
macro_rules! manual {
    ($($name:ident $page:literal)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $page))]
        struct $name;
    )*};
}

manual! {
    Readme "README.md"
    Checkpointing "docs/checkpointing.md"
    Embedded "docs/embedded.md"
    Expansion "docs/expansion.md"
    ExistingCrates "docs/existing-crates.md"
    Forward "docs/forward.md"
    GettingStarted "docs/getting-started.md"
    Migrating "docs/migrating.md"
    Numerics "docs/numerics.md"
}

/// Has the name of its crate, as the main function of a small one often does.
#[autodiff_core::differentiable(hessian)]
pub fn autodiff_tests(x: f64) -> f64 {
    x * x.sin()
}
