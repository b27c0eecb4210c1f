//! Prints a program once for the macro and once for dual numbers.

use crate::generate::items;
use crate::program::{Modes, Program, words};

impl Program {
    fn text(&self) -> String {
        let body = self.root.text();
        let is_used = |names: &str| words(&body).any(|word| names.split(' ').any(|name| name == word));
        let items = items::SHARED.iter().filter(|(names, _)| is_used(names)).map(|(_, item)| format!("{item}\n"));
        let text = (items.collect::<String>() + &body).replace('€', "$");
        let swapped = || text.split("f32").map(|piece| piece.replace("f64", "f32")).collect::<Vec<_>>().join("f64");
        if self.is_single { swapped() } else { text }
    }

    /// The program as a user would write it.
    pub fn source(&self) -> String {
        if self.modes == Modes::None {
            return self.unmarked().replace(['«', '¦', '»'], "").replace(" COPIED", "");
        }
        let simd = if self.simd { "" } else { ", simd = false" };
        let modes = ["", "reverse", "reverse, forward", "hessian"][self.modes as usize];
        // Second derivatives through a custom rule are those of its forward rule.
        let forward_rule = format!("#[differentiable(reverse{simd})]");
        let text = self.text().replace("FORWARD_RULE", if self.modes == Modes::Hessian { &forward_rule } else { "" });
        let text = replace_between(&text, "RULES(", ')', |name| match self.modes {
            Modes::None | Modes::Reverse => format!("reverse = vjp_{name}"),
            Modes::Forward => format!("reverse = vjp_{name}, forward = jvp_{name}"),
            Modes::Hessian => format!("hessian, reverse = vjp_{name}, forward = jvp_{name}"),
        });
        text.replace("MODES", &format!("{modes}{simd}"))
            .replace("DERIVE", "#[derive(Clone, autodiff_core::Differentiable)]")
            .replace(['«', '¦', '»'], "")
            .replace(" COPIED", "")
    }

    /// The same text, for a scope where `f64` and `f32` name dual numbers.
    pub fn dual_source(&self) -> String {
        let mut text =
            self.unmarked().replace('«', "update!(").replace('¦', ",").replace('»', ")").replace(" COPIED", ".clone()");
        for target in ["f64", "f32", "usize"] {
            text = text.replace(&format!(" as {target})"), &format!(").cast_{target}()"));
        }
        wrap_literals(&text, if self.is_single { "f32" } else { "f64" })
    }

    fn unmarked(&self) -> String {
        let text = replace_between(&self.text(), "#[", ']', |_| String::new());
        text.replace("FORWARD_RULE", "").replace("DERIVE", "#[derive(Clone)]")
    }
}

/// Replaces each `start`, the next `end` and the text between them.
pub fn replace_between(text: &str, start: &str, end: char, replacement: impl Fn(&str) -> String) -> String {
    let mut pieces = text.split(start);
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |kept, piece| {
        let (inside, rest) = piece.split_once(end).expect("brackets balance");
        kept + &replacement(inside) + rest
    })
}

/// Replaces each float literal, and leaves `t.0` and `0..3` alone. `replacement` gets the text before it, its digits,
/// its suffix and the text after it.
pub fn replace_literals(whole: &str, replacement: impl Fn(&str, &str, Option<&str>, &str) -> String) -> String {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (mut replaced, mut text) = (String::new(), whole);
    while let Some(next) = text.chars().next() {
        let before = &whole[..whole.len() - text.len()];
        let integer = digits(text);
        let fraction = text[integer..].strip_prefix('.').map_or(0, digits);
        if integer > 0 && fraction > 0 && !before.ends_with(|c: char| c.is_alphanumeric() || c == '.' || c == '_') {
            let (literal, rest) = text.split_at(integer + 1 + fraction);
            let suffix = ["f64", "f32"].into_iter().find(|suffix| rest.starts_with(suffix));
            text = &rest[suffix.map_or(0, str::len)..];
            replaced += &replacement(before, literal, suffix, text);
        } else {
            replaced.push(next);
            text = &text[next.len_utf8()..];
        }
    }
    replaced
}

/// A literal with no suffix has the program's own width.
fn wrap_literals(text: &str, width: &str) -> String {
    replace_literals(text, |before, literal, suffix, after| {
        let starts_extremum = ["max(", "min("].iter().any(|call| {
            after.strip_prefix('.').is_some_and(|after| after.starts_with(call))
                || before.ends_with(call) && after.starts_with(',')
        });
        match before.ends_with("T::from(") {
            true => literal.into(),
            false => {
                format!(
                    "{}::lit({literal}){}",
                    suffix.unwrap_or(width),
                    if starts_extremum { ".literal()" } else { "" }
                )
            }
        }
    })
}
