//! Checkpoint policies and attributes, none of which may change a result.

use crate::oracle::check::LARGE_LIMIT;
use crate::oracle::random::Random;
use crate::print::replace_between;
use crate::program::{Node, Part, Sort};

/// The loop heads whose most iterations are known, so that `max_iters` can be exact.
const LIMITS: &[(&str, usize)] = &[
    ("for #u in 0..3usize", 3),
    ("for #u in 0..$U % 5", 4),
    ("for #u in (1..=$U % 6)", 5),
    ("for #S in &mut @!g", 2),
    ("while #u < 4", 4),
    ("loop {~ #u += 1", 4),
    ("loop { #k += 1", 3),
];

/// It has a stream of its own, so that a seed's program is the same with any attributes.
pub struct Steering {
    random: Random,
    /// One statement in this many gets an attribute.
    odds: Option<usize>,
    /// Nested arrays of the large size would not fit on a stack.
    has_large_limit: bool,
}

impl Steering {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(!seed);
        let odds = [None, Some(12), Some(5), Some(2)][random.below(4)];
        Self { random, odds, has_large_limit: false }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len())]
    }

    /// Options to follow the modes.
    pub fn policy(&mut self) -> Node {
        let policy = self.pick(&["auto", "auto", "store", "recompute"]);
        let rate =
            if policy == "auto" { self.pick(&["", "", ", ops_per_byte = 0", ", ops_per_byte = 50"]) } else { "" };
        Node::leaf(Sort::Steering, &format!(", checkpoint = {policy}{rate}"))
    }

    /// Attributes for the statement that starts `template`, if that is a `let` or a loop.
    pub fn attributes(&mut self, template: &str) -> Option<Node> {
        let head = template.trim_start_matches("#l: ");
        let is_loop = ["for ", "while ", "loop "].iter().any(|keyword| head.starts_with(keyword));
        let odds = self.odds.filter(|_| is_loop || head.starts_with("let "))?;
        let mut text = String::new();
        if self.random.one_in(if is_loop { odds } else { 2 * odds }) {
            let policies = ["store", "recompute", "snapshots = 1", "snapshots = 2", "snapshots = 5"];
            text += &format!("#[checkpoint({})] ", self.pick(&policies[..if is_loop { 5 } else { 2 }]));
        }
        if is_loop
            && self.random.one_in(odds)
            && let Some(limit) = self.limit(head)
        {
            text += &format!("#[max_iters({limit})] ");
        }
        Some(Node::leaf(Sort::Steering, &text))
    }

    fn limit(&mut self, head: &str) -> Option<usize> {
        let exact = LIMITS.iter().find(|(known, _)| head.starts_with(known)).map(|(_, limit)| *limit);
        exact.or_else(|| (!std::mem::replace(&mut self.has_large_limit, true)).then_some(LARGE_LIMIT))
    }
}

/// `recompute` and `snapshots` on a statement let its effects happen again, so a statement with effects gets `store`.
pub fn forbid_repeats(statement: &mut Node) {
    for part in &mut statement.parts {
        if let Part::Node(node @ Node { sort: Sort::Steering, .. }) = part {
            let text = replace_between(&node.text(), "#[checkpoint(", ')', |_| "#[checkpoint(store)".into());
            *node = Node::leaf(Sort::Steering, &text);
        }
    }
}
