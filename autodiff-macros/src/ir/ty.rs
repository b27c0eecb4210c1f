//! What the macro knows of a type. It sees only spelling, so most types are `Unknown` and left to rustc.

use super::{Member, Step};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    F32,
    F64,
    /// A type parameter bounded by `Float`.
    Generic(String),
    /// One of the above, as rustc decides.
    Inferred,
}

impl FloatKind {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "f32" => Some(Self::F32),
            "f64" => Some(Self::F64),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::F32 => Some("f32"),
            Self::F64 => Some("f64"),
            Self::Generic(name) => Some(name),
            Self::Inferred => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SeqKind {
    Slice,
    Array,
    Vec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CollectionKind {
    Deque,
    HashMap,
    BTreeMap,
}

impl CollectionKind {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "VecDeque" => Some(Self::Deque),
            "BTreeMap" => Some(Self::BTreeMap),
            _ => name.ends_with("HashMap").then_some(Self::HashMap),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Unknown,
    Float(FloatKind),
    Int,
    Bool,
    /// Text, or anything else that is known to have no derivative.
    Constant,
    Tuple(Vec<Ty>),
    Seq(SeqKind, Box<Ty>),
    /// An `Option` or a `Result`.
    Maybe(Box<Ty>),
    Ref(Box<Ty>),
    /// With the type of its items, or of a map's values.
    Collection(CollectionKind, Box<Ty>),
    /// The runtime's copy of a map's key, by which the map and its tangent are indexed.
    Key,
    /// A struct or enum of the user's, whose methods are therefore not the standard library's.
    Struct,
    /// Such a struct, with the types of the fields that its declaration shows.
    Derived(Vec<(Member, Ty)>),
    /// A closure that crosses a call. Its adjoint is a closure too, which differentiates one call of it.
    Closure,
    /// Something that generated code made for the reverse sweep. It borrows nothing.
    Record,
    /// What a function gives in the place of a `&mut`: the way from an argument to its part. It borrows nothing.
    /// An integer index that a type has located is one too.
    Lens,
    Lanes(FloatKind),
    Mask(FloatKind),
}

impl Ty {
    pub const UNIT: Self = Self::Tuple(Vec::new());
    pub const FLOAT: Self = Self::Float(FloatKind::Inferred);

    pub fn float_kind(&self) -> Option<&FloatKind> {
        if let Self::Float(kind) = self { Some(kind) } else { None }
    }

    pub fn collection_kind(&self) -> Option<CollectionKind> {
        if let Self::Collection(kind, _) = self.peeled() { Some(*kind) } else { None }
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// Whether a literal has to be converted to be of this type.
    pub fn is_generic_float(&self) -> bool {
        matches!(self, Self::Float(FloatKind::Generic(_)))
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Float(_) | Self::Int | Self::Bool)
    }

    pub fn is_copy(&self) -> bool {
        match self {
            Self::Tuple(items) => items.iter().all(Self::is_copy),
            Self::Seq(SeqKind::Array, element) => element.is_copy(),
            Self::Ref(_) | Self::Closure | Self::Lens | Self::Lanes(_) | Self::Mask(_) => true,
            _ => self.is_scalar(),
        }
    }

    pub fn may_have_derivative(&self) -> bool {
        self.contains(&|ty| {
            matches!(ty, Self::Unknown | Self::Float(_) | Self::Struct | Self::Derived(_) | Self::Closure)
        })
    }

    pub fn is_fully_known(&self) -> bool {
        !self.contains(&|ty| {
            matches!(
                ty,
                Self::Unknown | Self::Struct | Self::Derived(_) | Self::Constant | Self::Collection(..) | Self::Key
            )
        })
    }

    pub fn holds_reference(&self) -> bool {
        self.contains(&|ty| matches!(ty, Self::Ref(_)))
    }

    pub fn holds_lens(&self) -> bool {
        self.contains(&|ty| *ty == Self::Lens)
    }

    fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Tuple(items) => items.iter().any(|item| item.contains(test)),
                Self::Seq(_, inner) | Self::Collection(_, inner) | Self::Maybe(inner) | Self::Ref(inner) => {
                    inner.contains(test)
                }
                _ => false,
            }
    }

    /// The type behind any references.
    pub fn peeled(&self) -> &Self {
        if let Self::Ref(target) = self { target.peeled() } else { self }
    }

    pub fn after(&self, step: &Step) -> Self {
        match (step, self, self.peeled()) {
            (Step::Downcast(ty), ..) => ty.clone(),
            (Step::InSome, ..) => self.clone(),
            (Step::Deref, Self::Ref(target), _) => (**target).clone(),
            (Step::Field(member), _, Self::Tuple(items)) => {
                member.parse().ok().and_then(|index: usize| items.get(index).cloned()).unwrap_or(Self::Unknown)
            }
            (Step::Field(member), _, Self::Derived(fields)) => {
                fields.iter().find(|(name, _)| name == member).map_or(Self::Unknown, |(_, ty)| ty.clone())
            }
            (Step::Index(_) | Step::Element(_), _, Self::Seq(_, inner) | Self::Collection(_, inner))
            | (Step::Payload | Step::Element(_), _, Self::Maybe(inner)) => (**inner).clone(),
            (Step::Range { .. }, _, Self::Seq(_, element)) => Self::Seq(SeqKind::Slice, element.clone()),
            (Step::Range { .. }, ..) => Self::Seq(SeqKind::Slice, Self::Unknown.into()),
            _ => Self::Unknown,
        }
    }

    /// Combines two descriptions of one type.
    pub fn unify(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Unknown, _) | (Self::Float(FloatKind::Inferred), Self::Float(_)) => other.clone(),
            (Self::Tuple(a), Self::Tuple(b)) if a.len() == b.len() => {
                Self::Tuple(a.iter().zip(b).map(|(a, b)| a.unify(b)).collect())
            }
            (Self::Seq(kind, a), Self::Seq(_, b)) => Self::Seq(*kind, a.unify(b).into()),
            (Self::Collection(kind, a), Self::Collection(_, b)) => Self::Collection(*kind, a.unify(b).into()),
            (Self::Maybe(a), Self::Maybe(b)) => Self::Maybe(a.unify(b).into()),
            (Self::Ref(a), Self::Ref(b)) if !matches!(**a, Self::Ref(_)) => Self::Ref(a.unify(b.peeled()).into()),
            _ => self.clone(),
        }
    }

    /// Records that the part of this type at `path` is a `found`.
    pub fn refine(&mut self, path: &[Step], found: &Self) {
        match (path, self) {
            ([], ty) => *ty = ty.unify(found),
            ([Step::Index(_), rest @ ..], Self::Seq(_, inner) | Self::Collection(_, inner))
            | ([Step::Payload, rest @ ..], Self::Maybe(inner)) => {
                inner.refine(rest, found);
            }
            ([Step::Field(member), rest @ ..], Self::Tuple(items)) => {
                if let Some(item) = member.parse().ok().and_then(|index: usize| items.get_mut(index)) {
                    item.refine(rest, found);
                }
            }
            _ => {}
        }
    }
}
