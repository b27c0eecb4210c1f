//! Which kernel each method and operator has.

mod constructors;
mod decompositions;
mod geometry;
mod matrices;

pub use self::constructors::*;
pub use self::decompositions::*;
pub use self::geometry::*;
pub use self::matrices::*;
