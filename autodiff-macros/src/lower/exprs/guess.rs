//! What can be told about constant expressions without lowering them.

use syn::{BinOp, Expr, UnOp};

use crate::ir::{FloatKind, Prim, SeqKind, Step, Ty};
use crate::lower::{Lowerer, Val};
use crate::syntax::exprs::{bare, is_compound_assignment, last_name, member_name, owner_name};
use crate::syntax::exprs::{called_name, is_part_of_variable};
use crate::syntax::macros::{MacroKind, macro_arguments, repetition};
use crate::syntax::members::{is_derived, made_type, maker};
use crate::syntax::patterns::bindings;
use crate::syntax::types::last_segment;

/// Integer methods that give the receiver's type and have no effect.
pub const INTEGER_METHODS: &[&str] = &[
    "abs",
    "abs_diff",
    "clamp",
    "count_ones",
    "div_ceil",
    "div_euclid",
    "ilog",
    "ilog10",
    "ilog2",
    "isqrt",
    "leading_zeros",
    "max",
    "min",
    "next_multiple_of",
    "next_power_of_two",
    "pow",
    "rem_euclid",
    "reverse_bits",
    "saturating_add",
    "saturating_mul",
    "saturating_sub",
    "signum",
    "trailing_zeros",
    "unsigned_abs",
    "wrapping_add",
    "wrapping_mul",
    "wrapping_sub",
];

/// Methods of numbers that give a `bool` and have no effect.
pub const NUMBER_TESTS: &[&str] = &[
    "is_finite",
    "is_infinite",
    "is_multiple_of",
    "is_nan",
    "is_negative",
    "is_normal",
    "is_positive",
    "is_power_of_two",
    "is_sign_negative",
    "is_sign_positive",
    "is_subnormal",
];

/// The functions of `Float` that give a constant.
pub const FLOAT_CONSTANTS: &[&str] = &[
    "zero",
    "one",
    "neg_zero",
    "infinity",
    "neg_infinity",
    "nan",
    "epsilon",
    "min_value",
    "max_value",
    "min_positive_value",
];

impl Lowerer<'_> {
    /// Whether to take the expression apart even though it is constant: its type is then known, and the reverse sweep
    /// can compute it again instead of storing it.
    pub fn is_transparent(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) | Expr::Path(_) | Expr::Paren(_) | Expr::Group(_) | Expr::Tuple(_) | Expr::Closure(_) => true,
            Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) || is_part_of_variable(&unary.expr),
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => self.guess_ty(&binary.left).is_scalar(),
            Expr::Binary(_) => true,
            Expr::Cast(cast) => self.types.read(&cast.ty).is_scalar(),
            Expr::Assign(assign) => matches!(*assign.left, Expr::Path(_)),
            // One half of a `split_at`.
            Expr::Field(half) if matches!(*half.base, Expr::MethodCall(_)) => self.is_transparent(&half.base),
            Expr::Field(_) | Expr::Index(_) => is_part_of_variable(expr),
            Expr::Reference(borrow) if matches!(*borrow.expr, Expr::Closure(_)) => true,
            Expr::Reference(borrow) => {
                let is_scratch = || {
                    let made = maker(&borrow.expr).and_then(made_type);
                    matches!(self.guess_ty(&borrow.expr), Ty::Float(_) | Ty::Seq(..))
                        || made.as_ref().and_then(last_segment).is_some_and(|it| is_derived(&it.ident) == Some(true))
                };
                // The block that brings imports to plain code would drop the temporary.
                let needs_variable = called_name(&borrow.expr).is_some() && !self.imports.all().0.is_empty();
                is_part_of_variable(&borrow.expr) || needs_variable || borrow.mutability.is_some() && is_scratch()
            }
            Expr::Array(_) | Expr::Repeat(_) => self.guess_ty(expr).is_fully_known(),
            Expr::If(_) | Expr::Match(_) | Expr::Call(_) => self.guess_ty(expr).is_scalar(),
            Expr::Block(block) => {
                matches!(&block.block.stmts[..], [syn::Stmt::Expr(only, None)] if self.is_transparent(only))
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let borrows_part = name.starts_with("split_at") || name.starts_with("as_") && name.ends_with("slice");
                self.guess_ty(expr).is_scalar()
                    || (borrows_part
                        && matches!(self.guess_ty(&call.receiver).peeled(), Ty::Seq(..))
                        && !self.scope.written(expr).iter().any(|lender| self.is_split_by_rustc(lender)))
            }
            _ => false,
        }
    }

    /// The expression's type, where its spelling settles it.
    pub fn guess_ty(&self, expr: &Expr) -> Ty {
        match bare(expr) {
            Expr::Lit(literal) => match &literal.lit {
                syn::Lit::Float(float) => Ty::Float(FloatKind::named(float.suffix()).unwrap_or(FloatKind::Inferred)),
                syn::Lit::Int(int) => FloatKind::named(int.suffix()).map_or(Ty::Int, Ty::Float),
                syn::Lit::Bool(_) => Ty::Bool,
                _ => Ty::Unknown,
            },
            Expr::Path(path) => match path.path.get_ident().and_then(|name| self.scope.val(name)) {
                Some(val) if !matches!(val, Val::Never) => self.ty(val),
                _ => self.constant_ty(&path.path),
            },
            Expr::Cast(cast) => self.types.read(&cast.ty),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.guess_ty(&unary.expr).after(&Step::Deref),
            Expr::Unary(unary) => self.guess_scalar(&unary.expr).unwrap_or(Ty::Unknown),
            Expr::Binary(binary) => self.guess_binary(binary),
            Expr::Field(field) => self.guess_ty(&field.base).after(&Step::Field(member_name(&field.member))),
            Expr::Index(index) => match (self.guess_ty(&index.expr).peeled(), bare(&index.index)) {
                (Ty::Seq(_, element), Expr::Range(_)) => Ty::Seq(SeqKind::Slice, element.clone()),
                (Ty::Seq(_, element), position) if self.guess_ty(position) == Ty::Int => (**element).clone(),
                _ => Ty::Unknown,
            },
            Expr::Reference(borrow) => Ty::Ref(self.guess_ty(&borrow.expr).into()),
            Expr::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|item| self.guess_ty(item)).collect()),
            Expr::Array(array) => self.guess_sequence(SeqKind::Array, array.elems.first()),
            Expr::Repeat(repeat) => self.guess_sequence(SeqKind::Array, Some(&repeat.expr)),
            Expr::Macro(call) => self.guess_macro(&call.mac),
            Expr::Struct(_) => Ty::Struct,
            Expr::Block(block) => self.guess_block(&block.block),
            Expr::If(branch) if !matches!(*branch.cond, Expr::Let(_)) => match &branch.else_branch {
                Some((_, other)) => self.guess_block(&branch.then_branch).unify(&self.guess_ty(other)),
                None => Ty::UNIT,
            },
            Expr::Match(cases)
                if self.guess_ty(&cases.expr).is_scalar()
                    && cases.arms.iter().all(|arm| bindings(&arm.pat).is_empty()) =>
            {
                cases.arms.iter().fold(Ty::Unknown, |ty, arm| ty.unify(&self.guess_ty(&arm.body)))
            }
            Expr::ForLoop(_) | Expr::While(_) | Expr::Assign(_) => Ty::UNIT,
            Expr::Call(call) => self.guess_call(call),
            Expr::MethodCall(call) => self.guess_method(call),
            _ => Ty::Unknown,
        }
    }

    fn guess_block(&self, block: &syn::Block) -> Ty {
        if let [syn::Stmt::Expr(only, None)] = &block.stmts[..] { self.guess_ty(only) } else { Ty::Unknown }
    }

    fn guess_sequence(&self, kind: SeqKind, element: Option<&Expr>) -> Ty {
        // A reference may be coerced on its way in.
        let element = element.map(|element| self.guess_ty(element)).filter(|ty| !ty.holds_reference());
        Ty::Seq(kind, element.unwrap_or(Ty::Unknown).into())
    }

    fn guess_macro(&self, call: &syn::Macro) -> Ty {
        if MacroKind::of(call) != MacroKind::Vec {
            return Ty::Unknown;
        }
        let repeated = repetition(call).map(|(element, _)| element);
        let first = repeated.or_else(|| macro_arguments(call)?.into_iter().next());
        self.guess_sequence(SeqKind::Vec, first.as_ref())
    }

    fn guess_binary(&self, binary: &syn::ExprBinary) -> Ty {
        use BinOp::*;
        if matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) | And(_) | Or(_)) {
            return Ty::Bool;
        }
        if is_compound_assignment(&binary.op) {
            return Ty::UNIT;
        }
        let sides = self.guess_scalar(&binary.left).zip(self.guess_scalar(&binary.right));
        sides.map_or(Ty::Unknown, |(left, right)| left.unify(&right))
    }

    /// The number or `bool` that the expression is, or refers to.
    fn guess_scalar(&self, expr: &Expr) -> Option<Ty> {
        Some(self.guess_ty(expr).peeled().clone()).filter(Ty::is_scalar)
    }

    fn guess_call(&self, call: &syn::ExprCall) -> Ty {
        let Expr::Path(path) = &*call.func else { return Ty::Unknown };
        let (owner, name) = (owner_name(&path.path), last_name(&path.path));
        let (name, takes_numbers) = (name.as_str(), || call.args.iter().all(|arg| self.guess_ty(arg).is_scalar()));
        match self.types.named(&owner) {
            _ if owner == "Vec" && (name == "new" || name == "with_capacity") => {
                self.guess_sequence(SeqKind::Vec, None)
            }
            ty @ Ty::Float(FloatKind::F32 | FloatKind::F64) if name == "from" => ty,
            Ty::Int if (name == "from" || INTEGER_METHODS.contains(&name)) && takes_numbers() => Ty::Int,
            ty @ Ty::Float(_) if FLOAT_CONSTANTS.contains(&name) || Prim::method(name, call.args.len()).is_some() => ty,
            _ => self.guess_collection_function(path).unwrap_or(Ty::Unknown),
        }
    }

    fn guess_method(&self, call: &syn::ExprMethodCall) -> Ty {
        let name = call.method.to_string();
        if let Some(kind) = self.generic_conversion(call) {
            return Ty::Float(kind);
        }
        match self.guess_ty(&call.receiver).peeled() {
            ty @ Ty::Float(_) if Prim::method(&name, call.args.len() + 1).is_some() => ty.clone(),
            Ty::Int if INTEGER_METHODS.contains(&name.as_str()) => Ty::Int,
            Ty::Int | Ty::Float(_) if NUMBER_TESTS.contains(&name.as_str()) => Ty::Bool,
            Ty::Seq(..) if name == "len" => Ty::Int,
            Ty::Seq(..) if name == "is_empty" => Ty::Bool,
            Ty::Seq(_, element) if name == "split_at" => {
                Ty::Tuple(vec![Ty::Ref(Ty::Seq(SeqKind::Slice, element.clone()).into()); 2])
            }
            Ty::Seq(_, element) if name == "to_vec" => Ty::Seq(SeqKind::Vec, element.clone()),
            _ if name == "len" && matches!(&*call.receiver, Expr::Path(path) if self.is_constant_path(path)) => Ty::Int,
            _ => Ty::Unknown,
        }
    }

    fn is_constant_path(&self, path: &syn::ExprPath) -> bool {
        let name = last_name(&path.path);
        name.len() > 1 && !name.contains(char::is_lowercase) && !self.names_variable(path)
    }

    /// The `T` of `T::from(value).unwrap()`.
    pub fn generic_conversion(&self, call: &syn::ExprMethodCall) -> Option<FloatKind> {
        let Expr::Call(inner) = &*call.receiver else { return None };
        let Expr::Path(path) = &*inner.func else { return None };
        let (owner, name) = (owner_name(&path.path), last_name(&path.path));
        let is_conversion = call.method == "unwrap"
            && inner.args.len() == 1
            && matches!(name.as_str(), "from" | "from_f64" | "from_f32" | "from_usize");
        (is_conversion && self.types.floats.contains(&owner)).then_some(FloatKind::Generic(owner))
    }

    /// The types of the standard library's constants.
    pub fn constant_ty(&self, path: &syn::Path) -> Ty {
        const MATHS: &[&str] = &["PI", "TAU", "SQRT_2", "LN_2", "LN_10", "LOG2_E", "LOG10_E"];
        const LIMITS: &[&str] = &["INFINITY", "NEG_INFINITY", "NAN", "EPSILON", "MAX", "MIN", "MIN_POSITIVE"];
        let (owner, name) = (owner_name(path), last_name(path));
        let is_maths = MATHS.contains(&name.as_str()) || name.starts_with("FRAC_");
        match self.types.named(&owner) {
            ty @ Ty::Float(_) if LIMITS.contains(&name.as_str()) => ty,
            Ty::Int if matches!(name.as_str(), "MAX" | "MIN" | "BITS") => Ty::Int,
            _ if is_maths && (owner.is_empty() || owner == "consts") => Ty::FLOAT,
            _ => Ty::Unknown,
        }
    }
}
