//! The calling convention: the hidden functions that a callee offers, their names, and the order of their arguments.
//!
//! For `fn f(x: &[f64], k: f64) -> f64`, with the runtime's types:
//!
//! ```text
//! forward half  (plain, (memory, mode of x, mode of k), x, k) -> (value, pullback, effects)
//! pullback      (slot of x, slot of k, seed)
//! linearized    (plain, x, k, tangent of x, tangent of k, pass) -> (value, tangent)
//! ```
//!
//! Second order is the forward half of the linearized function. Only a free function takes `plain`, the function itself,
//! which is what a stand-in calls where there is no companion. A method's receiver comes before everything else.
//!
//! A missing attribute shows up as a missing hidden function, so most of their names are the advice.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Span};
use quote::format_ident;

/// The generated functions that a differentiated body may call.
pub const NESTABLE: [&str; 3] = ["grad", "value_and_grad", "jvp"];

/// The runtime has stand-ins for plain functions of up to this many arguments.
pub const MAX_PLAIN_ARGUMENTS: usize = 8;

const LINEARIZED: &str = "__jvp";

/// What a linearized function takes, or is given.
pub struct Linearized<T> {
    pub plain: Option<T>,
    pub values: Vec<T>,
    /// One for each value, active or not.
    pub tangents: Vec<T>,
    /// A marker of the type `P_`. It gives each direction of a Jacobian its own copy of the code to optimize, and says
    /// whether the outputs have to be exact.
    pub pass: T,
}

impl<T> Linearized<T> {
    pub fn in_order(self) -> Vec<T> {
        self.plain.into_iter().chain(self.values).chain(self.tangents).chain([self.pass]).collect()
    }
}

/// Where the tangents are, among this many arguments of a linearized function.
pub fn tangent_positions(arguments: usize) -> std::ops::Range<usize> {
    let pass = arguments - 1;
    pass - pass / 2..pass
}

/// The forward half of a free function, in its companion.
pub fn forward_half(span: Span) -> Ident {
    Ident::new("__forward", span)
}

/// The forward half of a method, for a method call. That always borrows the receiver.
pub fn forward_method(name: &str, span: Span) -> Ident {
    hidden(name, reverse_mode(name), true, span)
}

/// The same, for a call by path, which passes a receiver as it is declared.
pub fn forward_function(name: &str, span: Span) -> Ident {
    hidden(name, reverse_mode(name), false, span)
}

/// What the linearization of a method is called, or with `None` that of a free function, in its companion.
pub fn linearized_name(method: Option<&str>) -> String {
    format!("{}{LINEARIZED}", method.unwrap_or_default().trim_start_matches("r#"))
}

pub fn is_linearized(name: &str) -> bool {
    name.ends_with(LINEARIZED)
}

/// The hidden function that has this [`linearized_name`].
pub fn hidden_jvp(linearized: &str, is_method_call: bool, span: Span) -> Ident {
    let is_nested = NESTABLE.contains(&linearized.trim_end_matches(LINEARIZED));
    hidden(linearized, if is_nested { "forward_and_hessian" } else { "forward" }, is_method_call, span)
}

/// The sibling whose result's type says whose method this is, and how it takes its receiver.
pub fn receiver_method(name: &str, span: Span) -> Ident {
    Ident::new(&format!("{}__add_differentiable_or_use_detach", name.trim_start_matches("r#")), span)
}

/// The function of a `Vec` that stands for a marked `Sum` or `Product`.
pub fn reduction(method: &str, of_references: bool) -> String {
    format!("__{method}_of_{}", if of_references { "references" } else { "values" })
}

/// The companion of a function that has a module's name, which an import of the function must not bring along.
pub fn keyed_companion(function: &Ident) -> Ident {
    format_ident!("{function}__companion")
}

/// What callers find that companion by, in any module of this crate.
pub fn key(function: &str) -> u64 {
    match ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION"].map(std::env::var_os) {
        [Some(own), _] if own == function => key_of_crate(function),
        package => hashed((function, package)),
    }
}

/// That of a function with its crate's name, which other crates can work out too.
pub fn key_of_crate(function: &str) -> u64 {
    hashed(function)
}

fn hashed(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The runtime's stand-in for the companion of a plain function. `writes` says whether an argument is `&mut`.
pub fn stand_in(arguments: usize, writes: bool) -> Ident {
    format_ident!("Plain{}{arguments}", if writes { "Mut" } else { "" })
}

/// To differentiate a function that is itself a derivative takes `hessian`.
fn reverse_mode(name: &str) -> &'static str {
    if is_linearized(name) || NESTABLE.contains(&name) { "hessian" } else { "reverse" }
}

fn hidden(name: &str, mode: &str, is_method_call: bool, span: Span) -> Ident {
    let otherwise = match name {
        // A companion is there, so its function is marked and lacks only the mode.
        LINEARIZED => "",
        _ if is_method_call => "_or_use_detach",
        _ => "_or_detach_the_call",
    };
    Ident::new(&format!("{}__add_differentiable_{mode}{otherwise}", name.trim_start_matches("r#")), span)
}
