//! Respells a template for a function whose floats are `T: Float`.

use crate::print::{replace_between, replace_literals};

/// Text that needs more than `Float` gives: casts, inherent methods, structs of `f64`, or arithmetic on references.
const CONCRETE: &[&str] = &[
    " as f",
    "total_cmp",
    "NEG_INFINITY",
    "trace::show",
    "Model",
    "Pair",
    "Point",
    "$P",
    ".iter().sum",
    "#r1 * #r2",
    "#f * #r",
    "| #k1 * #k2",
];

pub fn spell(template: &str) -> Option<String> {
    if CONCRETE.iter().any(|text| template.contains(text)) {
        return None;
    }
    let template = replace_between(template, "«", '»', |assignment| {
        let [place, operator, value] = assignment.split('¦').collect::<Vec<_>>()[..] else { panic!("in {template}") };
        // An overloaded operator borrows its place first, which only a plain variable survives.
        match ["@=f ", "@!f "].contains(&place) && operator == "+=" {
            true => format!("{place}{operator}{value}"),
            false => format!("{place}= {place}{} ({value})", operator.trim_end_matches('=')),
        }
    });
    Some(replace_literals(&template, |_, literal, _, _| format!("T::from({literal}).unwrap()")).replace("f64", "T"))
}
