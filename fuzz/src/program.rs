//! A generated program: a tree of source text, printed once for the macro and once for dual numbers.

/// What a piece of text is. Pieces of one sort can replace each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Float,
    Bool,
    Index,
    Slice,
    Vector,
    Array,
    Iterator,
    Option,
    Struct,
    Statement,
    /// One `+ value` of a function's result.
    Term,
    /// Attributes or options that change only what is stored.
    Steering,
    Function,
    List,
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Node(Node),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub sort: Sort,
    pub parts: Vec<Part>,
    /// The names that this node's own text declares. No two declarations share a name.
    pub declares: Vec<String>,
}

impl Node {
    pub fn leaf(sort: Sort, text: &str) -> Self {
        Self { sort, parts: vec![Part::Text(text.into())], declares: Vec::new() }
    }

    pub fn list(items: Vec<Node>) -> Self {
        Self { sort: Sort::List, parts: items.into_iter().map(Part::Node).collect(), declares: Vec::new() }
    }

    pub fn text(&self) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Node(node) => node.text(),
        };
        let end = if matches!(self.sort, Sort::Statement | Sort::Function) { "\n" } else { "" };
        self.parts.iter().map(text).collect::<String>() + end
    }

    /// This node and all below it, parents first.
    pub fn nodes(&self) -> Vec<&Node> {
        let mut nodes = vec![self];
        for part in &self.parts {
            if let Part::Node(child) = part {
                nodes.extend(child.nodes());
            }
        }
        nodes
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// The derivatives to check. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Modes {
    Reverse,
    Forward,
    Hessian,
}

/// The generated function that gives the gradient. A program uses one, so that the others are never compiled.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    ValueAndGrad,
    Vjp,
    /// `vjp_in`, with a workspace that has been used before.
    GrownWorkspace,
    /// `vjp_in`, over too few bytes if they turn out to be enough, and otherwise over just enough.
    FixedWorkspace,
}

impl Entry {
    pub const ALL: &[Self] = &[Self::ValueAndGrad, Self::Vjp, Self::GrownWorkspace, Self::FixedWorkspace];

    /// A closure with the signature of `f::vjp`.
    pub fn source(self) -> &'static str {
        match self {
            Self::ValueAndGrad => "|x, dx, seed| oracle::check::add_scaled(f::value_and_grad(x), dx, seed)",
            Self::Vjp => "|x, dx, seed| f::vjp(x, dx, seed)",
            Self::GrownWorkspace => {
                "|x, dx, seed| {
                    let mut workspace = autodiff_core::Workspace::new();
                    f::vjp_in(&mut workspace, x, &mut dx.to_vec(), seed).unwrap();
                    f::vjp_in(&mut workspace, x, dx, seed).unwrap()
                }"
            }
            Self::FixedWorkspace => {
                "|x, dx, seed| {
                    let mut measured = autodiff_core::Workspace::new();
                    f::vjp_in(&mut measured, x, &mut dx.to_vec(), seed).unwrap();
                    let over = |len: usize, dx: &mut [f64]| {
                        f::vjp_in(&mut autodiff_core::Workspace::over(&mut vec![0xa5; len + 1][1..]), x, dx, seed)
                    };
                    let (few, enough) = (measured.high_water() * 2 / 3, measured.high_water() + 15);
                    over(if over(few, &mut dx.to_vec()).is_ok() { few } else { enough }, dx).unwrap()
                }"
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Program {
    pub root: Node,
    pub simd: bool,
    pub modes: Modes,
    pub entry: Entry,
}

const TABLE: &str = "const TABLE: [f64; 7] = [0.3, 1.2, 0.8, 1.4, 0.6, 0.1, 0.9];\n";
const STRUCTS: &str = "DERIVE struct Pair { a: f64, b: [f64; 3] }
DERIVE struct Model { k: f64, v: Vec<f64>, pair: Pair, n: usize }\n";
const POINT: &str = "DERIVE struct Point(f64, f64); impl Copy for Point {}
#[differentiable(MODES)] impl std::ops::Add for Point { type Output = Self;
fn add(self, other: Self) -> Self { Self(self.0 + other.0, self.1 + other.1) } }
#[differentiable(MODES)] impl std::ops::Mul<f64> for Point { type Output = Self;
fn mul(self, by: f64) -> Self { Self(self.0 * by, self.1 * by) } }
#[differentiable(MODES)] impl Point { fn dot(self, other: Self) -> f64 { self.0 * other.0 + self.1 * other.1 }
fn squashed(&self) -> Self { Self(self.1.sin(), self.0.tanh()) } }\n";

impl Program {
    pub fn has_structs(&self) -> bool {
        self.root.text().contains("Model")
    }

    fn text(&self) -> String {
        let body = self.root.text();
        let if_used = |name, declaration| if body.contains(name) { declaration } else { "" };
        format!("{}{}{}{body}", if_used("TABLE", TABLE), if_used("Model", STRUCTS), if_used("Point", POINT))
    }

    /// The program as a user would write it.
    pub fn source(&self) -> String {
        let simd = if self.simd { "" } else { ", simd = false" };
        let modes = ["reverse", "reverse, forward", "hessian"][self.modes as usize];
        self.text()
            .replace("MODES", &format!("{modes}{simd}"))
            .replace("DERIVE", "#[derive(Clone, autodiff_core::Differentiable)]")
            .replace(['«', '¦', '»'], "")
    }

    /// The same text, for a scope where `f64` names the dual number.
    pub fn dual_source(&self) -> String {
        let text =
            without_attributes(&self.text()).replace("DERIVE", "#[derive(Clone)]").replace(" as f64)", ").cast()");
        wrap_literals(&text.replace('«', "update!(").replace('¦', ",").replace('»', ")"))
    }
}

fn without_attributes(text: &str) -> String {
    let mut pieces = text.split("#[");
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |kept, piece| kept + piece.split_once(']').map_or(piece, |(_, rest)| rest))
}

/// Turns `1.5` and `1.5f64` into `lit(1.5)`, and leaves `t.0` and `0..3` alone.
fn wrap_literals(mut text: &str) -> String {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut wrapped = String::new();
    while let Some(next) = text.chars().next() {
        let whole = digits(text);
        let fraction = text[whole..].strip_prefix('.').map_or(0, digits);
        if whole > 0 && fraction > 0 && !wrapped.ends_with(|c: char| c.is_alphanumeric() || c == '.' || c == '_') {
            let (literal, rest) = text.split_at(whole + 1 + fraction);
            wrapped += &format!("lit({literal})");
            text = rest.strip_prefix("f64").unwrap_or(rest);
        } else {
            wrapped.push(next);
            text = &text[next.len_utf8()..];
        }
    }
    wrapped
}
