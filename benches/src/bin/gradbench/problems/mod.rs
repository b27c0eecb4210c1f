//! One module for each problem: the objective as a user would write it, and `evaluate`, which calls it or its derivative.

mod ba;
mod descent;
mod det;
mod gmm;
mod hello;
mod ht;
mod kmeans;
mod llsq;
mod lse;
mod lstm;
mod ode;
mod particle;
mod saddle;

use serde_json::Value;

use crate::input::Result;
use crate::timer::Timer;

/// Runs the named function on an input, and returns its output.
pub type Evaluate = fn(&str, Value, &mut Timer) -> Result<Value>;

pub fn find(module: &str) -> Result<Evaluate> {
    Ok(match module {
        "ba" => ba::evaluate,
        "det" => det::evaluate,
        "gmm" => gmm::evaluate,
        "hello" => hello::evaluate,
        "ht" => ht::evaluate,
        "kmeans" => kmeans::evaluate,
        "llsq" => llsq::evaluate,
        "lse" => lse::evaluate,
        "lstm" => lstm::evaluate,
        "ode" => ode::evaluate,
        "particle" => particle::evaluate,
        "saddle" => saddle::evaluate,
        _ => return Err(format!("there is no module `{module}`").into()),
    })
}
