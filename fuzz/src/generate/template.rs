//! Fills in one template. The marks are listed in the parent module.

use std::collections::HashMap;

use super::scope::{Access, Place, Scope};
use super::{Generator, generic, steering};
use crate::program::{Node, Part, Sort};

enum Token<'t> {
    Char(char),
    /// What is kept out of it, and its letter.
    Hole(char, char),
    /// A statement may start here, with this text.
    Boundary(&'t str),
    /// The kind, and the whole mark.
    New(char, &'t str),
    /// How the place is used, and its class with any digit.
    Pick(char, &'t str),
}

fn tokens(mut rest: &str) -> Vec<Token<'_>> {
    let (mut tokens, whole) = (Vec::new(), rest);
    while let Some(first) = rest.chars().next() {
        let before = whole[..whole.len() - rest.len()].trim_end();
        if before.is_empty() || before.ends_with(['{', ';', '~']) || before.ends_with("$Y") {
            tokens.push(Token::Boundary(rest));
        }
        rest = &rest[first.len_utf8()..];
        if !"$#@".contains(first) || rest.starts_with(['[', ' ']) {
            tokens.push(Token::Char(first));
            continue;
        }
        let usage = rest.chars().next().filter(|c| "=!?*".contains(*c));
        rest = &rest[usize::from(usage.is_some())..];
        let letter = rest.chars().next().expect("a mark has a letter");
        let (key, after) = rest.split_at(1 + usize::from(rest[1..].starts_with(|c: char| c.is_ascii_digit())));
        rest = after;
        tokens.push(match first {
            '$' => Token::Hole(usage.unwrap_or(' '), letter),
            '#' => Token::New(letter, key),
            _ => Token::Pick(usage.unwrap_or(' '), key),
        });
    }
    tokens
}

impl Generator {
    /// Returns nothing if the scope lacks what the template needs. Declarations are added to the scope.
    pub(super) fn expand(&mut self, sort: Sort, template: &str, outer: &mut Scope) -> Option<Node> {
        let lacks_result = |(mark, result)| template.contains(mark) && self.result != Some(result);
        if template.contains("$R") && self.result.is_none()
            || [("$E?", "$E"), ("$O?", "$O")].into_iter().any(lacks_result)
        {
            return None;
        }
        let has_metavariables = template.contains('€');
        if has_metavariables && self.in_macro {
            return None;
        }
        let template = if self.is_generic { generic::spell(template)? } else { template.into() };
        let tokens = tokens(&template);
        let mut scope = outer.clone();
        let picked = self.pick_places(&tokens, &mut scope)?;
        if self.is_quiet && (self.has_effects(&template) || picked.values().any(|place| self.has_effects(&place.text)))
        {
            return None;
        }
        let mut node = Node { sort, parts: Vec::new(), declares: Vec::new() };
        let (mut names, mut pending, mut brackets) = (HashMap::new(), Vec::new(), Vec::new());
        let mut text = String::new();
        for token in tokens {
            match token {
                Token::Char('~') => pending.drain(..).for_each(|(kind, name): (_, String)| scope.declare(kind, &name)),
                Token::Char(c) => {
                    match c {
                        '(' | '{' | '[' => brackets.push(scope.places.len()),
                        ')' | '}' | ']' => scope.places.truncate(brackets.pop().expect("brackets balance")),
                        _ => {}
                    }
                    text.push(c);
                }
                Token::Hole(usage, letter) => {
                    node.parts.push(Part::Text(std::mem::take(&mut text)));
                    let outside = (self.is_quiet, self.is_bare, self.in_macro);
                    self.in_macro |= has_metavariables;
                    (self.is_quiet, self.is_bare) = (outside.0 || usage == '?', outside.1 || usage == '!');
                    node.parts.push(Part::Node(self.hole(letter, &mut scope)));
                    (self.is_quiet, self.is_bare, self.in_macro) = outside;
                }
                Token::Boundary(rest) => {
                    if !self.is_bare
                        && let Some(attributes) = self.steering.attributes(rest)
                    {
                        node.parts.extend([Part::Text(std::mem::take(&mut text)), Part::Node(attributes)]);
                    }
                }
                Token::New(kind, key) => {
                    text += names.entry(key).or_insert_with(|| {
                        let name = if "zZ".contains(kind) { "self".into() } else { self.name(kind) };
                        pending.push((kind, name.clone()));
                        node.declares.push(name.clone());
                        name
                    });
                }
                Token::Pick(_, key) => text += &picked[key].text,
            }
        }
        node.parts.push(Part::Text(text));
        if self.has_effects(&node.text()) {
            steering::forbid_repeats(&mut node);
            self.effectful.extend(node.declares.iter().filter(|name| name.starts_with('c')).cloned());
        }
        let declared = scope.places.split_off(outer.places.len());
        if declared.iter().any(|place| place.root.starts_with(['s', 'c'])) {
            outer.borrow_from(&node.text());
        }
        outer.places.extend(declared);
        Some(node)
    }

    fn pick_places<'t>(&mut self, tokens: &[Token<'t>], scope: &mut Scope) -> Option<HashMap<&'t str, Place>> {
        let mut picked = HashMap::new();
        for token in tokens {
            let &Token::Pick(usage, key) = token else { continue };
            if picked.contains_key(key) {
                continue;
            }
            let class = &key[..1];
            let writing = if "qfa".contains(class) { Access::Elements } else { Access::Full };
            let (needed, left) = match usage {
                '=' => (writing, Access::Read),
                '!' => (writing, Access::Hidden),
                '*' => (writing, Access::Elements),
                '?' => (Access::Read, Access::Elements),
                _ => (Access::Read, Access::Read),
            };
            let fits: Vec<_> =
                scope.places.iter().filter(|p| p.classes.contains(class) && p.access >= needed).collect();
            let last = fits.len().checked_sub(1)?;
            // Recent variables are favoured, so that loop variables and parameters get used.
            let place = fits[self.random.below(last + 1).max(self.random.below(last + 1))].clone();
            scope.limit(left, |other| other.root == place.root);
            picked.insert(key, place);
        }
        Some(picked)
    }
}
