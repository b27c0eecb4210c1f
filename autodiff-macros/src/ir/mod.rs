//! The intermediate representation that every pass reads and writes.
//!
//! A function is a tree of statements. Each instruction names its results, and reaches memory only through
//! [`Place`]s: the front end has replaced references by the places they point to, iterators by counted loops, and
//! closures by their bodies, and jumps by flags. `verify.rs` lists the invariants, and `print.rs` has the text form.

mod builder;
mod code;
mod concrete;
mod exactness;
mod iter;
mod op;
mod place;
mod prim;
#[cfg(any(test, feature = "verify"))]
mod print;
mod program;
mod steering;
mod tables;
mod ty;
#[cfg(any(test, feature = "verify"))]
pub mod verify;
mod walk;

use std::ops::{Index, IndexMut};

use proc_macro2::{Span, TokenStream};

pub use self::builder::Builder;
pub use self::code::*;
pub use self::concrete::*;
pub use self::exactness::Exactness;
use self::iter::{NamedVars, picks};
pub use self::op::*;
pub use self::place::*;
pub use self::prim::Prim;
pub use self::program::{Program, Routine};
pub use self::steering::*;
pub use self::tables::{VarMap, VarSet};
pub use self::ty::*;
pub use self::walk::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);

impl Var {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub enum Role {
    /// Defined once.
    Value,
    Mutable,
    /// Declared without a value, then assigned once on each path that reads it.
    Join,
    /// Holds a `&T`. A place rooted here is the `T`.
    Shared,
    /// Holds a `&mut T`.
    Exclusive,
    /// Holds an `Option<&mut T>`. An instruction that writes it is skipped when it is `None`.
    Optional,
    /// A `const` or `static`, by its path.
    Global(Code),
}

impl Role {
    pub fn is_writable(&self) -> bool {
        matches!(self, Self::Mutable | Self::Join | Self::Exclusive | Self::Optional)
    }

    /// Whether the function owns the variable's value, and so can move it.
    pub fn is_owned(&self) -> bool {
        matches!(self, Self::Value | Self::Mutable | Self::Join)
    }
}

#[derive(Clone, Debug)]
pub enum Name {
    Temporary,
    Given(String),
    /// A prefix on another variable's name, as in `d_x`.
    Prefixed(&'static str, Var),
    /// The condition of a branch between two versions of one loop, which compute the same thing.
    VersionTest,
}

/// How closely generated code has to follow a variable's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// The name is the macro's own, so one of the user's constants may have it too.
    Generated,
    Users,
    /// A macro of the user's is given the name, and may turn it into text.
    Exact,
}

#[derive(Clone, Debug)]
pub struct VarInfo {
    pub name: Name,
    pub spelling: Spelling,
    pub ty: Ty,
    pub role: Role,
    /// The type as the user spelled it, where they did.
    pub annotation: Option<Code>,
    /// Holds the tangent of `ty`, so that fields and variants are reached through the tangent's accessors.
    pub is_tangent: bool,
    /// Lowering has shown that no derivative gets from here to a result, and has left its uses as plain Rust.
    pub is_plain: bool,
    /// A parameter that is passed by value but borrows, as a view of an array does.
    pub is_view: bool,
    /// It seems to hold a reference, though its type does not show one. The reverse sweep does without it.
    pub borrows: bool,
    /// It may hold an `Err` that was made from an active value, so it counts as varied though no derivative enters it.
    pub is_tainted: bool,
    /// A constant temporary that is a method's receiver, and is active only in case the method writes it.
    pub is_scratch: bool,
    /// A new box, which rustc may coerce to a box of a trait object, or the tangent of what may have been coerced.
    pub is_coercible: bool,
    /// A `&mut` parameter of a closure, whose writes no caller needs undone.
    pub is_disposable: bool,
    /// A parameter of a closure that is only handed on to one call, be it a value, a `&` or a `&mut`. The IR takes it for
    /// a `&mut`, and the code names it as it is.
    pub is_forwarded: bool,
    /// The plain code that defines it makes temporaries, which last until the scope around it ends.
    pub holds_temporaries: bool,
    /// The `Vec` that a call's derivatives give in the place of an iterator.
    pub is_list: bool,
    /// What an attribute on the statement that made it asks for.
    pub checkpoint: Checkpoint,
    /// When vector code may not round it in another way. See `analysis/exactness.rs`.
    pub exactness: Exactness,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Vars(Vec<VarInfo>);

impl Vars {
    pub fn add(&mut self, name: Name, ty: Ty, role: Role, span: Span) -> Var {
        self.0.push(VarInfo {
            name,
            spelling: Spelling::Generated,
            ty,
            role,
            annotation: None,
            is_tangent: false,
            is_plain: false,
            is_view: false,
            borrows: false,
            is_tainted: false,
            is_scratch: false,
            is_coercible: false,
            is_disposable: false,
            is_forwarded: false,
            holds_temporaries: false,
            is_list: false,
            checkpoint: Checkpoint::Auto,
            exactness: Exactness::NEVER,
            span,
        });
        self.iter().next_back().expect("one was just added")
    }

    pub fn temporary(&mut self, ty: Ty, span: Span) -> Var {
        self.add(Name::Temporary, ty, Role::Value, span)
    }

    pub fn named(&mut self, name: &str, ty: Ty, role: Role, span: Span) -> Var {
        self.add(Name::Given(name.to_owned()), ty, role, span)
    }

    /// A [`Ty::Record`] that is defined once.
    pub fn record(&mut self, name: &str, span: Span) -> Var {
        self.named(name, Ty::Record, Role::Value, span)
    }

    pub fn is_value(&self, var: Var) -> bool {
        matches!(self[var].role, Role::Value)
    }

    /// Ends `block` with an instruction that gives a new temporary.
    pub fn define(
        &mut self,
        block: &mut Block,
        op: Op,
        args: impl IntoIterator<Item = Arg>,
        ty: Ty,
        span: Span,
    ) -> Var {
        let result = self.temporary(ty, span);
        block.push(Inst::new([result], op, args, span).into());
        result
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Var> + use<> {
        (0..self.0.len() as u32).map(Var)
    }

    /// The variable that `var` is an adjoint, a tangent or a copy of.
    pub fn original(&self, mut var: Var) -> Var {
        while let Name::Prefixed(_, original) = self[var].name {
            var = original;
        }
        var
    }

    pub fn is_version_test(&self, condition: &Operand) -> bool {
        condition.var().is_some_and(|var| matches!(self[var].name, Name::VersionTest))
    }

    pub fn operand_ty(&self, operand: &Operand) -> Ty {
        match operand {
            Operand::Var(var) => self[*var].ty.clone(),
            Operand::Lit(lit) => lit.ty(),
        }
    }

    pub fn place_ty(&self, place: &Place) -> Ty {
        place.path.iter().fold(self[place.root].ty.clone(), |ty, step| match step {
            Step::Index(index) if !matches!(self.operand_ty(index), Ty::Int | Ty::Key) => Ty::Unknown,
            _ => ty.after(step),
        })
    }

    pub fn arg_ty(&self, arg: &Arg) -> Ty {
        match arg {
            Arg::Value(operand) => self.operand_ty(operand),
            Arg::Read(place) | Arg::Duplicate(place) => self.place_ty(place),
            Arg::Ref(place) | Arg::Mut(place) => Ty::Ref(self.place_ty(place).into()),
        }
    }
}

impl Index<Var> for Vars {
    type Output = VarInfo;

    fn index(&self, var: Var) -> &VarInfo {
        &self.0[var.index()]
    }
}

impl IndexMut<Var> for Vars {
    fn index_mut(&mut self, var: Var) -> &mut VarInfo {
        &mut self.0[var.index()]
    }
}

/// Identifies a forward instruction across passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct Position(pub u32);

#[derive(Clone, Debug)]
pub struct Inst {
    pub results: Vec<Var>,
    pub op: Op,
    pub args: Vec<Arg>,
    pub span: Span,
    /// Set by [`number`].
    pub position: Position,
}

impl Inst {
    pub fn new(
        results: impl IntoIterator<Item = Var>,
        op: Op,
        args: impl IntoIterator<Item = Arg>,
        span: Span,
    ) -> Self {
        Self {
            results: results.into_iter().collect(),
            op,
            args: args.into_iter().collect(),
            span,
            position: Position(0),
        }
    }

    pub fn result(&self) -> Option<Var> {
        self.results.first().copied()
    }

    /// Every variable that its arguments name.
    pub fn inputs(&self) -> impl Iterator<Item = Var> {
        NamedVars { args: &self.args, path: &[], len: None }
    }

    pub fn roots(&self) -> impl Iterator<Item = Var> {
        picks(&self.args, Arg::root)
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        picks(&self.args, Arg::place)
    }

    pub fn written(&self) -> impl Iterator<Item = &Place> {
        picks(&self.args, |arg| if let Arg::Mut(place) = arg { Some(place) } else { None })
    }

    /// Whether it is a call that gives a lens.
    pub fn lends(&self, vars: &Vars) -> bool {
        matches!(self.op, Op::Call(_)) && self.results.iter().any(|var| vars[*var].ty.holds_lens())
    }

    /// Whether it is a call whose result the plain function would not give: a lens or a list.
    pub fn needs_derivative(&self, vars: &Vars) -> bool {
        self.lends(vars) || self.results.iter().any(|var| vars[*var].is_list)
    }

    /// The source of `result = source`, where that is a whole variable.
    pub fn copied(&self) -> Option<Var> {
        match (&self.op, &self.args[..]) {
            (Op::Use, [source @ (Arg::Value(_) | Arg::Read(_))]) => source.source()?.as_var(),
            _ => None,
        }
    }

    /// Whether running it again, with memory as it was, gives the same results and does nothing else.
    pub fn is_pure(&self) -> bool {
        self.op.is_repeatable() && self.written().next().is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    Inst(Inst),
    /// Brings a [`Role::Join`] variable into scope.
    Declare(Var),
    If(If),
    Loop(Loop),
    /// Front end only: a block that [`Stmt::Break`] leaves.
    Labelled(Label, Block),
    Break(Label),
    /// Front end only: statements that are not known yet.
    Hole(usize),
}

impl Stmt {
    pub fn op(results: impl IntoIterator<Item = Var>, op: Op, args: impl IntoIterator<Item = Arg>, span: Span) -> Self {
        Self::Inst(Inst::new(results, op, args, span))
    }

    pub fn branch(condition: impl Into<Operand>, then: Block, otherwise: Block) -> Self {
        Self::If(If { condition: condition.into(), then, otherwise })
    }

    pub fn inst(&self) -> Option<&Inst> {
        if let Self::Inst(inst) = self { Some(inst) } else { None }
    }
}

impl From<Inst> for Stmt {
    fn from(inst: Inst) -> Self {
        Self::Inst(inst)
    }
}

/// With the condition `true` and no `otherwise`, this is a plain block that bounds where its values are dropped.
#[derive(Clone, Debug)]
pub struct If {
    pub condition: Operand,
    pub then: Block,
    pub otherwise: Block,
}

impl If {
    pub fn is_scope(&self) -> bool {
        self.condition == Operand::TRUE && self.otherwise.is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub body: Block,
    /// The loop stops after an iteration that sets one of these flags.
    pub exits: Vec<Var>,
    pub steering: Steering,
    pub span: Span,
}

impl Loop {
    pub fn new(kind: LoopKind, body: Block, span: Span) -> Self {
        Self { kind, body, exits: Vec::new(), steering: Steering::default(), span }
    }

    /// `for index in 0..end`
    pub fn counted(index: Var, end: Operand, body: Block, span: Span) -> Self {
        Self::new(LoopKind::Range { index, start: Operand::int(0), end, order: Order::Ascending }, body, span)
    }

    /// The same loop around another body.
    pub fn around(&self, body: Block) -> Self {
        Self {
            kind: self.kind.clone(),
            body,
            exits: self.exits.clone(),
            steering: self.steering.clone(),
            span: self.span,
        }
    }
}

#[derive(Clone, Debug)]
pub enum LoopKind {
    Forever,
    Range {
        index: Var,
        start: Operand,
        end: Operand,
        order: Order,
    },
    /// Makes `result`, an array or `Option`, from the `element` of each iteration. `like` gives its length.
    Build {
        index: Var,
        result: Var,
        element: Operand,
        like: Option<Operand>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub var: Var,
    pub is_active: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub vars: Vars,
    pub params: Vec<Param>,
    pub body: Block,
    pub result: Operand,
    /// The items declared in the body, which both sweeps can see.
    pub items: TokenStream,
}
