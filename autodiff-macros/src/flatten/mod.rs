//! Makes a call, a struct or a small array cost what the same arithmetic does when it is written flat.
//!
//! With the crate's [declarations](Declarations), [`infer`] finds the types that lowering could not see. [`expand`] then
//! inlines [leaves](Leaf), unrolls short loops and works out constant indices, and [`scalarize`] gives each number in a
//! small aggregate a variable of its own. Whatever they do not understand stays as it is.

mod expand;
mod infer;
mod inline;
mod leaf;
mod literals;
mod scalarize;
mod unroll;

use std::rc::Rc;

pub use self::leaf::Leaf;
use crate::ir::*;
use crate::opt::dead_code::{self, Panics};
use crate::opt::{numbering, simplify};
use crate::syntax::declared::{Declarations, Fact, Source, primitive};
use crate::syntax::options::Options;
use crate::syntax::signature::Signature;

pub struct Flat {
    pub function: Function,
    /// What it takes for true.
    pub facts: Vec<Fact>,
    /// Whether it is any better than the function that it was made from.
    pub is_gain: bool,
    types: Types,
}

/// The type of each variable.
#[derive(Clone, Default)]
struct Types(VarMap<Concrete>);

/// Gives a callee's code, if it is a leaf.
pub type Leaves<'a> = &'a dyn Fn(&Source) -> Option<Rc<Leaf>>;

/// `None` if the types do not add up, which is for rustc to report.
pub fn flatten(
    function: &Function,
    signature: &Signature,
    options: &Options,
    source: Option<&Source>,
    leaves: Leaves<'_>,
) -> Option<Flat> {
    let (mut declarations, mut function) = (Declarations::new(source, signature, function), function.clone());
    let mut inferred = infer::infer(&mut function, signature, &mut declarations).ok()?;
    let mut is_gain = expand::expand(&mut function, &mut inferred, &mut declarations, options, leaves);
    let (mut types, tidy) = (inferred.types, |function: &mut Function| {
        let Function { vars, body, result, .. } = function;
        dead_code::remove(body, vars, result.var(), Panics::Keep);
    });
    function.pass("expand", tidy);
    function.pass("scalarize", |function| is_gain |= scalarize::scalarize(function, &mut types));
    function.pass("forwarding", |function| {
        numbering::reuse_values(function);
        scalarize::remove_overwritten(function, &types);
        literals::spread(function);
        tidy(function);
    });
    simplify(&mut function);
    is_gain |= !declarations.facts.is_empty();
    Some(Flat { function, facts: declarations.facts, is_gain, types })
}

impl Types {
    fn of(&self, var: Var) -> &Concrete {
        self.0.get(&var).unwrap_or(&Concrete::Other)
    }

    fn operand(&self, operand: &Operand) -> Concrete {
        match operand {
            Operand::Var(var) => self.of(*var).clone(),
            Operand::Lit(Lit::Int(_, suffix)) if !suffix.is_empty() => primitive(suffix).unwrap_or(Concrete::Other),
            Operand::Lit(literal) => Concrete::of(&literal.ty()),
        }
    }

    /// The type of what an argument gives, or refers to.
    fn arg(&self, arg: &Arg) -> Concrete {
        match arg {
            Arg::Value(operand) => self.operand(operand),
            Arg::Read(place) | Arg::Duplicate(place) => self.place(place, true),
            Arg::Ref(place) | Arg::Mut(place) => self.place(place, false),
        }
    }

    fn is_tuple(&self, arg: &Arg) -> bool {
        is_by_value(arg) && matches!(self.arg(arg), Concrete::Tuple(_))
    }

    /// The last index of a place that `is_sized` cannot be a range, whatever its type.
    fn place(&self, place: &Place, is_sized: bool) -> Concrete {
        let (mut ty, mut sliced) = (self.of(place.root), None);
        for (depth, step) in place.path.iter().enumerate() {
            let is_element = place.path.get(depth + 1).map_or(is_sized, |next| matches!(next, Step::Field(_)));
            (ty, sliced) = match (ty, step) {
                (Concrete::Open, _) => return Concrete::Open,
                (Concrete::Seq(_, element, _), Step::Range { .. }) => (ty, Some(element)),
                (Concrete::Seq(_, element, _), Step::Index(index) | Step::Element(index)) => {
                    match self.operand(index) {
                        Concrete::Int(_) => (&**element, None),
                        _ if is_element => (&**element, None),
                        _ => return Concrete::Other,
                    }
                }
                (_, Step::Field(member)) | (Concrete::Struct(_), Step::Variant(_, member)) => {
                    (ty.field(member).unwrap_or(&Concrete::Other), None)
                }
                _ => return Concrete::Other,
            };
        }
        sliced.map_or_else(|| ty.clone(), |element| Concrete::Seq(SeqKind::Slice, element.clone(), None))
    }

    /// A new variable.
    fn add(&mut self, vars: &mut Vars, ty: &Concrete, span: proc_macro2::Span) -> Var {
        let var = vars.temporary(ty.ty(), span);
        self.0.insert(var, ty.clone());
        var
    }
}

fn is_by_value(arg: &Arg) -> bool {
    !matches!(arg, Arg::Ref(_) | Arg::Mut(_))
}

/// The primitive type that a cast names.
fn cast_target(inst: &Inst) -> Option<Concrete> {
    let (Op::Pure(code) | Op::Convert(code)) = &inst.op else { return None };
    primitive(Some(code).filter(|code| *code.means() == Meaning::Cast)?.for_message().strip_prefix("__arg0 as ")?)
}

fn annotation(ty: &Concrete) -> Option<Code> {
    Some(Code::written(Meaning::Unknown, &ty.spelled()))
}

/// Whether all that the instruction does is in sight, so that it can be copied or left out.
fn is_arithmetic(inst: &Inst, types: &Types) -> bool {
    use {Constructor::*, Helper::*, Meaning::*};
    let is_known = match &inst.op {
        Op::Use | Op::Math(_) | Op::Binary(_) | Op::Not | Op::CheckIndex => inst.args.iter().all(is_by_value),
        Op::Store | Op::Update(_) | Op::Len | Op::Runtime(CheckRange | RangeAt | RangeLen | InclusiveLen) => true,
        Op::Construct(constructor) => {
            matches!(constructor, Tuple | Array | RepeatArray(_) | Struct { has_rest: false, .. })
        }
        op => matches!(op.meaning(), Min | AtMostFirst | Negation | NegativeInteger) || cast_target(inst).is_some(),
    };
    let is_flat = |arg: &Arg| match arg {
        Arg::Value(Operand::Lit(_)) => true,
        Arg::Ref(place) => matches!(types.place(place, false), Concrete::Seq(..)),
        Arg::Mut(place) => types.place(place, true).scalars().is_some(),
        other => types.arg(other).scalars().is_some(),
    };
    is_known && inst.args.iter().all(is_flat) && inst.results.iter().all(|var| types.of(*var).scalars().is_some())
}

/// How many operations the block has, if it has no loop and only arithmetic.
fn arithmetic_size(block: &[Stmt], types: &Types) -> Option<usize> {
    let is_free = |inst: &Inst| matches!((&inst.op, &inst.args[..]), (Op::Use, [Arg::Value(_)]));
    let size = |stmt: &Stmt| match stmt {
        Stmt::Inst(inst) => is_arithmetic(inst, types).then(|| usize::from(!is_free(inst))),
        Stmt::Declare(var) => types.of(*var).scalars().map(|_| 1),
        Stmt::If(branch) => {
            Some(1 + arithmetic_size(&branch.then, types)? + arithmetic_size(&branch.otherwise, types)?)
        }
        _ => None,
    };
    block.iter().map(size).sum()
}
