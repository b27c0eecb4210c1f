//! Operands, and the places in memory that instructions read and write.

use super::{Code, FloatKind, Imports, NamedVars, Ty, Var};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lit {
    Unit,
    /// `None`, as the argument of a call.
    None,
    Bool(bool),
    /// The value and the type suffix, if any.
    Int(u128, String),
    /// The digits and the type suffix, if any.
    Float(String, String),
}

impl Lit {
    pub fn ty(&self) -> Ty {
        match self {
            Self::Unit => Ty::UNIT,
            Self::None => Ty::Maybe(Ty::Unknown.into()),
            Self::Bool(_) => Ty::Bool,
            Self::Int(..) => Ty::Int,
            Self::Float(_, suffix) => Ty::Float(FloatKind::named(suffix).unwrap_or(FloatKind::Inferred)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Var(Var),
    Lit(Lit),
}

impl Operand {
    pub const UNIT: Self = Self::Lit(Lit::Unit);
    pub const NONE: Self = Self::Lit(Lit::None);
    pub const TRUE: Self = Self::Lit(Lit::Bool(true));
    pub const FALSE: Self = Self::Lit(Lit::Bool(false));

    pub fn int(value: usize) -> Self {
        Self::Lit(Lit::Int(value as u128, String::new()))
    }

    pub fn float(value: f64) -> Self {
        Self::Lit(Lit::Float(format!("{value:?}"), String::new()))
    }

    pub fn var(&self) -> Option<Var> {
        if let Self::Var(var) = self { Some(*var) } else { None }
    }

    pub fn as_int(&self) -> Option<usize> {
        if let Self::Lit(Lit::Int(value, _)) = self { usize::try_from(*value).ok() } else { None }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Self::Lit(Lit::Float(digits, _)) = self { digits.parse().ok() } else { None }
    }
}

impl From<Var> for Operand {
    fn from(var: Var) -> Self {
        Self::Var(var)
    }
}

/// A field of a struct, tuple or enum variant: a name, or a position in digits.
pub type Member = String;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub path: Code,
    pub name: String,
    pub imports: Imports,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(Member),
    /// A field of the variant that the place is known to hold.
    Variant(Variant, Member),
    /// What a `Some` or an `Ok` holds.
    Payload,
    Index(Operand),
    /// An element of an array or the payload of an `Option`, where the macro cannot tell which it is.
    Element(Operand),
    /// A sub-slice, already checked to be in bounds.
    Range {
        start: Operand,
        len: Operand,
    },
    Deref,
    /// The same place, as the last step of a call's argument that is passed as `Some(&mut place)`.
    InSome,
    /// The part that a function has returned a `&mut` to. `call` tells that call from others, whose lenses differ in type.
    Through {
        lens: Operand,
        call: u64,
    },
    /// The same memory as a number or a slice of numbers, where a test of its real type has allowed that.
    Downcast(Ty),
}

impl Step {
    pub fn index(position: usize) -> Self {
        Self::Index(Operand::int(position))
    }

    pub fn operands(&self) -> Vec<&Operand> {
        match self {
            Self::Index(index) | Self::Element(index) | Self::Through { lens: index, .. } => vec![index],
            Self::Range { start, len } => vec![start, len],
            Self::Field(_) | Self::Variant(..) | Self::Payload | Self::Deref | Self::InSome | Self::Downcast(_) => {
                Vec::new()
            }
        }
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Operand> {
        match self {
            Self::Index(index) | Self::Element(index) | Self::Through { lens: index, .. } => vec![index],
            Self::Range { start, len } => vec![start, len],
            Self::Field(_) | Self::Variant(..) | Self::Payload | Self::Deref | Self::InSome | Self::Downcast(_) => {
                Vec::new()
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Var,
    pub path: Vec<Step>,
}

impl Place {
    pub fn then(&self, step: Step) -> Self {
        let mut place = self.clone();
        place.path.push(step);
        place
    }

    pub fn field(&self, member: impl ToString) -> Self {
        self.then(Step::Field(member.to_string()))
    }

    pub fn with_root(&self, root: Var) -> Self {
        Self { root, path: self.path.clone() }
    }

    pub fn as_var(&self) -> Option<Var> {
        self.path.is_empty().then_some(self.root)
    }

    /// The place without its last step, and that step.
    pub fn split_last(&self) -> Option<(Self, &Step)> {
        let (last, path) = self.path.split_last()?;
        Some((Self { root: self.root, path: path.to_vec() }, last))
    }

    pub fn index_vars(&self) -> impl Iterator<Item = Var> {
        NamedVars { args: &[], path: &self.path, len: None }
    }

    /// Whether Rust would let the value be moved out, which a read then might do.
    pub fn has_only_fields(&self) -> bool {
        self.path.iter().all(|step| matches!(step, Step::Field(_)))
    }

    pub fn is_in_some(&self) -> bool {
        self.path.last() == Some(&Step::InSome)
    }

    pub fn passes_field(&self) -> bool {
        self.path.iter().any(|step| matches!(step, Step::Field(_) | Step::Variant(..)))
    }

    /// Whether the borrow checker accepts a `&mut` to this place together with any borrow of `other`.
    pub fn is_visibly_disjoint(&self, other: &Self) -> bool {
        let fields = self.path.iter().zip(&other.path).map_while(|steps| match steps {
            (Step::Field(a), Step::Field(b)) => Some((a, b)),
            _ => None,
        });
        self.root != other.root || fields.into_iter().any(|(a, b)| a != b)
    }
}

impl From<Var> for Place {
    fn from(root: Var) -> Self {
        Self { root, path: Vec::new() }
    }
}

/// How an instruction takes one of its inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Value(Operand),
    /// Copies or moves the value, as naming the place in Rust does.
    Read(Place),
    /// Leaves the value where it is, even if it is not `Copy`.
    Duplicate(Place),
    Ref(Place),
    Mut(Place),
}

impl Arg {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Read(place) | Self::Duplicate(place) | Self::Ref(place) | Self::Mut(place) => Some(place),
            Self::Value(_) => None,
        }
    }

    pub fn place_mut(&mut self) -> Option<&mut Place> {
        match self {
            Self::Read(place) | Self::Duplicate(place) | Self::Ref(place) | Self::Mut(place) => Some(place),
            Self::Value(_) => None,
        }
    }

    pub fn operand(&self) -> Option<&Operand> {
        if let Self::Value(operand) = self { Some(operand) } else { None }
    }

    /// The variable or the part of one that holds the input.
    pub fn source(&self) -> Option<Place> {
        self.place().cloned().or_else(|| self.root().map(Place::from))
    }

    pub fn root(&self) -> Option<Var> {
        match self {
            Self::Read(place) | Self::Duplicate(place) | Self::Ref(place) | Self::Mut(place) => Some(place.root),
            Self::Value(operand) => operand.var(),
        }
    }

    /// The root, then the variables that index it.
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        NamedVars { args: std::slice::from_ref(self), path: &[], len: None }
    }
}

impl From<Operand> for Arg {
    fn from(operand: Operand) -> Self {
        Self::Value(operand)
    }
}

impl From<Var> for Arg {
    fn from(var: Var) -> Self {
        Self::Value(var.into())
    }
}
