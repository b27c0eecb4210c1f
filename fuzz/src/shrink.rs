//! Cuts a failing program down while it keeps failing the same way.

use std::io;

use crate::program::{Node, Part, Program, Sort, words};
use crate::runner::{Outcome, Runner};

/// Candidates compiled together. Small, because the first that fails makes the rest stale.
const BATCH: usize = 6;

pub fn shrink(runner: &Runner, mut program: Program, mut outcome: Outcome) -> io::Result<(Program, Outcome)> {
    let mut tried = std::collections::HashSet::new();
    loop {
        let size = program.source().len();
        let mut candidates: Vec<_> = edits(&program.root)
            .into_iter()
            .filter(|(edit, root)| !tried.contains(edit) && declares_its_names(root))
            .map(|(edit, root)| (edit, Program { root, ..program.clone() }))
            .filter(|(_, candidate)| candidate.source().len() < size)
            .collect();
        candidates.sort_by_cached_key(|(_, candidate)| candidate.source().len());
        let (edits, candidates): (Vec<_>, Vec<_>) = candidates.into_iter().take(BATCH).unzip();
        if candidates.is_empty() {
            return Ok((program, outcome));
        }
        let mut smaller = None;
        for ((edit, found), candidate) in edits.into_iter().zip(runner.run(0, &candidates)?).zip(candidates) {
            if is_same_failure(&outcome, &found) {
                smaller.get_or_insert((candidate, found));
            } else {
                tried.insert(edit);
            }
        }
        (program, outcome) = smaller.unwrap_or((program, outcome));
    }
}

fn is_same_failure(a: &Outcome, b: &Outcome) -> bool {
    match (a, b) {
        (Outcome::Mismatch(_), Outcome::Mismatch(_)) => true,
        (Outcome::CompileError(a), Outcome::CompileError(b)) => words(a).take(4).eq(words(b).take(4)),
        _ => false,
    }
}

/// Every tree that is one replacement away, with the old and new text of what was replaced.
fn edits(node: &Node) -> Vec<((String, String), Node)> {
    let simplest = simplest(node.sort).iter().map(|text| Node::leaf(node.sort, text));
    let inner = node.nodes().into_iter().skip(1).filter(|inner| inner.sort == node.sort && node.sort != Sort::List);
    let mut found: Vec<_> = simplest.chain(inner.cloned()).map(|new| ((node.text(), new.text()), new)).collect();
    for (i, part) in node.parts.iter().enumerate() {
        let Part::Node(child) = part else { continue };
        for (edit, child) in edits(child) {
            let mut parent = node.clone();
            parent.parts[i] = Part::Node(child);
            found.push((edit, parent));
        }
    }
    found
}

fn simplest(sort: Sort) -> &'static [&'static str] {
    match sort {
        Sort::Float => &["x[0]", "0.5f64"],
        Sort::Bool => &["true", "false"],
        Sort::Index => &["1usize"],
        Sort::Slice => &["x"],
        Sort::Vector => &["x.to_vec()"],
        Sort::Array => &["[x[0]; 3]"],
        Sort::Iterator => &["x.iter().copied()"],
        Sort::Option => &["Some(x[0])"],
        Sort::Result => &["Ok::<f64, usize>(x[0])"],
        Sort::Enum => &["Shape::Line(x[0])"],
        Sort::Statement | Sort::Term | Sort::Steering | Sort::Function => &[""],
        Sort::Struct | Sort::List => &[],
    }
}

/// Saves compiling most of the candidates that are not valid Rust.
fn declares_its_names(root: &Node) -> bool {
    let (text, nodes) = (root.text(), root.nodes());
    let Some((helpers, _)) = text.split_once("pub fn f(") else { return false };
    let is_generated = |word: &&str| matches!(word.as_bytes(), [_, b'_', b'0'..=b'9', ..]);
    let is_declared = |word| nodes.iter().flat_map(|node| &node.declares).any(|name| name.trim_matches('\'') == word);
    words(helpers).all(|word| word != "x") && words(&text).filter(is_generated).all(is_declared)
}
