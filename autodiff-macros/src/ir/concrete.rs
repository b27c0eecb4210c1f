//! A type in as much detail as the crate's declarations give: with the lengths of arrays, and the fields of structs.

use std::rc::Rc;

use super::{FloatKind, Member, SeqKind, Step, Ty};

#[derive(Clone, Debug, PartialEq)]
pub enum Concrete {
    /// Nothing has settled it yet.
    Open,
    /// A reference, or anything else that is not modelled. It agrees with every type.
    Other,
    Float(FloatKind),
    Int(Option<&'static str>),
    Bool,
    Tuple(Vec<Concrete>),
    /// With an array's length.
    Seq(SeqKind, Box<Concrete>, Option<usize>),
    Struct(Rc<Struct>),
}

/// A struct that has no parameters, and goes by its own name in the function.
#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    pub name: String,
    /// The fields that the function may name.
    pub fields: Vec<(Member, Concrete)>,
    /// Whether it has the plain derive. Of any other struct only the types of the fields are taken.
    pub is_derived: bool,
    /// Whether those are all that there is to it: it is derived, and has no other field and no `Drop`.
    pub is_transparent: bool,
}

/// Two descriptions of one type that cannot both be true.
pub struct Conflict;

impl Concrete {
    pub const USIZE: Self = Self::Int(Some("usize"));

    pub fn of(ty: &Ty) -> Self {
        match ty {
            Ty::Unknown | Ty::Struct => Self::Open,
            Ty::Float(kind) if !ty.is_generic_float() => Self::Float(kind.clone()),
            Ty::Int => Self::Int(None),
            Ty::Bool => Self::Bool,
            Ty::Tuple(items) => Self::Tuple(items.iter().map(Self::of).collect()),
            Ty::Seq(kind, element) => Self::Seq(*kind, Self::of(element).into(), None),
            _ => Self::Other,
        }
    }

    /// `known`, with what this adds to it.
    pub fn refining(&self, known: &Ty) -> Ty {
        let part = |step: Step| known.after(&step);
        match self {
            Self::Open | Self::Other => known.clone(),
            Self::Float(kind) => Ty::Float(kind.clone()),
            Self::Int(_) => Ty::Int,
            Self::Bool => Ty::Bool,
            Self::Tuple(_) => {
                Ty::Tuple(self.members().into_iter().map(|(step, ty)| ty.refining(&part(step))).collect())
            }
            Self::Seq(kind, element, _) => Ty::Seq(*kind, element.refining(&part(Step::index(0))).into()),
            Self::Struct(it) if !it.is_derived => known.clone(),
            Self::Struct(it) => Ty::Derived(it.fields.iter().map(|(name, ty)| (name.clone(), ty.ty())).collect()),
        }
    }

    pub fn ty(&self) -> Ty {
        self.refining(&Ty::Unknown)
    }

    /// Adds what `other` says of the same type. Returns whether that is news.
    pub fn merge(&mut self, other: &Self) -> Result<bool, Conflict> {
        match (&mut *self, other) {
            (Self::Other, _) | (_, Self::Open | Self::Other) => Ok(false),
            (Self::Float(_), Self::Float(FloatKind::Inferred)) | (Self::Int(_), Self::Int(None)) => Ok(false),
            (Self::Open, _) | (Self::Float(FloatKind::Inferred), Self::Float(_)) | (Self::Int(None), Self::Int(_)) => {
                *self = other.clone();
                Ok(true)
            }
            (Self::Tuple(own), Self::Tuple(others)) if own.len() == others.len() => {
                own.iter_mut().zip(others).try_fold(false, |is_news, (own, other)| Ok(own.merge(other)? || is_news))
            }
            (Self::Seq(kind, element, len), Self::Seq(other_kind, other, other_len))
                if kind == other_kind && len.zip(*other_len).is_none_or(|(own, other)| own == other) =>
            {
                let is_news = len.is_none() && other_len.is_some();
                *len = len.or(*other_len);
                Ok(element.merge(other)? || is_news)
            }
            (own, other) if own == other => Ok(false),
            _ => Err(Conflict),
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Float(_) | Self::Int(_) | Self::Bool)
    }

    /// Whether each struct in it, outside other structs, has the derive.
    pub fn is_derived(&self) -> bool {
        match self {
            Self::Tuple(items) => items.iter().all(Self::is_derived),
            Self::Seq(_, element, _) => element.is_derived(),
            Self::Struct(it) => it.is_derived,
            _ => true,
        }
    }

    /// Whether nothing about it is left for rustc to infer.
    pub fn is_settled(&self) -> bool {
        match self {
            Self::Open | Self::Other | Self::Float(FloatKind::Inferred) | Self::Int(None) => false,
            Self::Tuple(items) => items.iter().all(Self::is_settled),
            Self::Seq(kind, element, len) => element.is_settled() && (*kind != SeqKind::Array || len.is_some()),
            Self::Float(_) | Self::Int(_) | Self::Bool | Self::Struct(_) => true,
        }
    }

    /// How many scalars it has, if it is *flat*: a fixed number of them, of settled types, and nothing else.
    pub fn scalars(&self) -> Option<usize> {
        match self {
            Self::Tuple(items) => items.iter().map(Self::scalars).sum(),
            Self::Struct(it) if it.is_transparent => it.fields.iter().map(|(_, ty)| ty.scalars()).sum(),
            Self::Seq(SeqKind::Array, element, len) => element.scalars()?.checked_mul((*len)?),
            _ => (self.is_scalar() && self.is_settled()).then_some(1),
        }
    }

    /// The fields or elements, each with the step to it.
    pub fn members(&self) -> Vec<(Step, &Self)> {
        match self {
            Self::Tuple(items) => (0..).map(|index: usize| Step::Field(index.to_string())).zip(items).collect(),
            Self::Struct(it) => it.fields.iter().map(|(name, ty)| (Step::Field(name.clone()), ty)).collect(),
            Self::Seq(_, element, Some(len)) => (0..*len).map(|index| (Step::index(index), &**element)).collect(),
            _ => Vec::new(),
        }
    }

    pub fn field(&self, member: &str) -> Option<&Self> {
        match self {
            Self::Tuple(items) => items.get(member.parse::<usize>().ok()?),
            Self::Struct(it) => it.fields.iter().find(|(name, _)| name == member).map(|(_, ty)| ty),
            _ => None,
        }
    }

    /// The type of a literal's suffix.
    pub fn suffix(&self) -> Option<&str> {
        match self {
            Self::Float(kind) => kind.name(),
            Self::Int(name) => *name,
            _ => None,
        }
    }

    /// As Rust spells it, with `_` for what is not known. `__rt` is the runtime.
    pub fn spelled(&self) -> String {
        match self {
            Self::Bool => "bool".to_owned(),
            Self::Tuple(items) => format!("({})", items.iter().map(|item| item.spelled() + ",").collect::<String>()),
            Self::Seq(SeqKind::Slice, element, _) => format!("[{}]", element.spelled()),
            Self::Seq(SeqKind::Vec, element, _) => format!("__rt::Vec<{}>", element.spelled()),
            Self::Seq(SeqKind::Array, element, len) => {
                format!("[{}; {}]", element.spelled(), len.map_or("_".to_owned(), |len| len.to_string()))
            }
            Self::Struct(it) => it.name.clone(),
            _ => self.suffix().unwrap_or("_").to_owned(),
        }
    }
}
