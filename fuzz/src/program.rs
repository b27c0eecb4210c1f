//! A generated program: a tree of source text.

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
    Result,
    Struct,
    Enum,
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
    /// No attribute: only the generator and the oracle are on trial.
    None,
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

    /// A closure with the signature of `f::vjp`. It leaves the events of its last run in the trace.
    pub fn source(self) -> &'static str {
        match self {
            Self::ValueAndGrad => "|x, dx, seed| oracle::check::add_scaled(f::value_and_grad(x), dx, seed)",
            Self::Vjp => "|x, dx, seed| f::vjp(x, dx, seed)",
            Self::GrownWorkspace => {
                "|x, dx, seed| {
                    let mut workspace = autodiff_core::Workspace::new();
                    f::vjp_in(&mut workspace, x, &mut dx.to_vec(), seed).unwrap();
                    oracle::trace::take();
                    f::vjp_in(&mut workspace, x, dx, seed).unwrap()
                }"
            }
            Self::FixedWorkspace => {
                "|x, dx, seed| {
                    let mut measured = autodiff_core::Workspace::new();
                    f::vjp_in(&mut measured, x, &mut dx.to_vec(), seed).unwrap();
                    let over = |len: usize, dx: &mut [_]| {
                        oracle::trace::take();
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
    /// `f32` and `f64` trade places in the text.
    pub is_single: bool,
    pub modes: Modes,
    pub entry: Entry,
    /// The names of the topics that it draws on.
    pub topics: Vec<&'static str>,
}
