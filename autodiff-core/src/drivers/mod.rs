//! What the public functions do around the sweeps, written once for every function. Only what the crate's root
//! exports is public API.

mod arguments;
mod matrix;
#[warn(missing_docs)]
pub(crate) mod parameters;
mod passes;
mod second;
#[warn(missing_docs)]
mod workspace;

pub use self::arguments::*;
pub use self::matrix::*;
pub use self::parameters::Parameters;
pub use self::passes::*;
pub use self::second::*;
pub use self::workspace::{Workspace, WorkspaceFull};
