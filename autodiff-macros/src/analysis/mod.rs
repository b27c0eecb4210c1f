//! Facts about the IR, as side tables.

pub mod activity;
pub mod exactness;
pub mod sealing;
pub mod timeline;
