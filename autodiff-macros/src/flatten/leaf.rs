//! The functions that callers inline.
//!
//! A caller makes a callee's code from the text of its file, and the callee's own attribute from the tokens that rustc
//! compiles. Each takes a fingerprint, and rustc confirms that the two are equal. So no text on disk is ever trusted.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Flat, Types, arithmetic_size};
use crate::ir::*;
use crate::syntax::options::Options;

/// In operations.
const MAX_SIZE: usize = 400;

/// A flat function of nothing but arithmetic and branches, on its parameters alone.
pub struct Leaf {
    pub fingerprint: u64,
    pub(super) function: Function,
    pub(super) types: Types,
    pub(super) size: usize,
    /// Whether it has `reverse`, `forward` and `hessian`.
    pub(super) modes: [bool; 3],
}

pub(super) fn modes(options: &Options) -> [bool; 3] {
    [options.reverse, options.forward, options.hessian]
}

impl Leaf {
    /// `name` is the one that the function is declared with.
    pub fn of(Flat { function, types, .. }: &Flat, name: &str, options: &Options) -> Option<Self> {
        let size =
            arithmetic_size(&function.body, types).filter(|size| *size <= MAX_SIZE && function.items.is_empty())?;
        let mut known: VarMap<usize> = function.params.iter().map(|param| param.var).zip(0..).collect();
        let is_passed = |var: Var| {
            types.of(var).is_settled() && (!function.vars.is_value(var) || types.of(var).scalars().is_some())
        };
        known.keys().all(is_passed).then_some(())?;
        let mut numbers = function.params.len()..;
        each_stmt(&function.body, &mut |stmt| known.extend(stmt.defined().iter().copied().zip(numbers.by_ref())));
        let (mut hasher, mut is_closed) = (DefaultHasher::new(), true);
        let mut var = |var: Var, hasher: &mut DefaultHasher| {
            is_closed &= known.contains_key(&var);
            (known.get(&var), format!("{:?} {:?}", types.of(var), function.vars[var].role)).hash(hasher);
        };
        name.hash(&mut hasher);
        function.params.iter().map(|param| param.var).chain(function.result.var()).for_each(|it| var(it, &mut hasher));
        Some(&function.result).filter(|result| result.var().is_none()).hash(&mut hasher);
        each_stmt(&function.body, &mut |stmt| {
            stmt.defined().iter().copied().chain(stmt.own_uses()).for_each(|it| var(it, &mut hasher));
            outline(stmt).hash(&mut hasher);
        });
        let leaf = || Self {
            fingerprint: hasher.finish(),
            function: function.clone(),
            types: types.clone(),
            size,
            modes: modes(options),
        };
        is_closed.then(leaf)
    }
}

/// All of a statement but its variables and its blocks' contents.
fn outline(stmt: &Stmt) -> String {
    let mut stmt = match stmt {
        Stmt::If(branch) => {
            return format!(
                "if {:?} {} {}",
                branch.condition.var().is_none().then_some(&branch.condition),
                branch.then.len(),
                branch.otherwise.len()
            );
        }
        other => other.clone(),
    };
    stmt.replace_operands(&mut |operand| operand.var().into_iter().for_each(|_| *operand = Operand::NONE));
    let Stmt::Inst(Inst { op, args, .. }) = stmt else { return "declare".to_owned() };
    let arg = |arg: &Arg| {
        format!("{:?} {:?} {:?};", std::mem::discriminant(arg), arg.operand(), arg.place().map(|place| &place.path))
    };
    let op = match op {
        Op::Pure(code) | Op::Convert(code) => code.for_message().replace(char::is_whitespace, ""),
        Op::Construct(Constructor::Struct { members, .. }) => members.join(","),
        other => format!("{other:?}"),
    };
    op + &args.iter().map(arg).collect::<String>()
}
