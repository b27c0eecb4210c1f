//! Running code that may make or change an error, without letting it near a value that has a derivative.

use super::saved;

/// Takes the place of a value. Other code cannot make one, so it can only hand this one on or fail.
pub struct StandIn(());

#[inline(always)]
pub fn passed<E>() -> Result<StandIn, E> {
    Ok(StandIn(()))
}

/// Runs a macro that may return an `Err`.
#[inline(always)]
pub fn outcome<E>(check: impl FnOnce() -> Result<StandIn, E>) -> Result<StandIn, E> {
    check()
}

#[diagnostic::on_unimplemented(
    message = "this has the name of a method of `Option` and `Result`, but its receiver is a `{Self}`",
    note = "call your own method by its path, as in `Type::context(value, ..)`"
)]
pub trait Fallible {
    type Value;
    type Emptied;

    fn emptied(self) -> (Self::Emptied, Option<Self::Value>);
}

impl<T> Fallible for Option<T> {
    type Value = T;
    type Emptied = Option<StandIn>;

    #[inline(always)]
    fn emptied(self) -> (Self::Emptied, Option<T>) {
        (self.is_some().then_some(StandIn(())), self)
    }
}

impl<T, E> Fallible for Result<T, E> {
    type Value = T;
    type Emptied = Result<StandIn, E>;

    #[inline(always)]
    fn emptied(self) -> (Self::Emptied, Option<T>) {
        self.map_or_else(|error| (Err(error), None), |value| (passed(), Some(value)))
    }
}

/// `source`, with whatever `change` makes of its failure.
#[inline(always)]
pub fn refilled<F: Fallible, E>(
    source: F,
    change: impl FnOnce(F::Emptied) -> Result<StandIn, E>,
) -> Result<F::Value, E> {
    let (emptied, value) = source.emptied();
    change(emptied).map(|_| saved(value))
}
