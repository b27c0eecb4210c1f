//! What the public functions do around the sweeps, written once for every function. Nothing here is public API.

mod arguments;
mod matrix;
mod passes;
mod second;

pub use self::arguments::*;
pub use self::matrix::*;
pub use self::passes::*;
pub use self::second::*;
