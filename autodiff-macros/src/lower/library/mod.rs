//! The standard library's methods, written in the subset of Rust that lowering handles itself.
//!
//! A call is lowered by inlining its definition, so none of these needs a derivative rule. All that lowering knows
//! about a method's name comes from the signature here, so to add a method is to add its definition:
//!
//! | In a definition | Means |
//! | --- | --- |
//! | `impl Slice`, `&self`, `&mut self`, `self` | Where rustc finds the method, which the witness has it confirm |
//! | `first \| first_mut` | Several names. One with `_mut` in it takes `&mut self` |
//! | `a..b` | The argument is a range, with these bounds |
//! | `<like>` | The call has a length in its turbofish, and `like` is an array of that length |
//! | `-> Part` | It gives references to the receiver's elements |
//! | `-> Iter`, `-> Take` | It gives an iterator, or that very adaptor |
//! | No body | An adaptor made of the arguments as they are, or else a method that lowering does itself |
//! | `__name` | A helper here, one of the [`intrinsics`], an operation on floats, or an adaptor |

/// A table of [`Definition`]s.
macro_rules! definitions {
    ($(impl $owner:ident {$(
        $(#[$mark:ident])* fn $($name:ident)|+ $(<$length:ident>)? ($($params:tt)*) $(-> $gives:ident)?
        $({ $($body:tt)* })? $(;)?
    )*})*) => {
        &[$($(Definition {
            owner: super::Owner::$owner,
            marks: &[$(super::Mark::$mark),*],
            name: stringify!($($name)+),
            length: stringify!($($length)?),
            params: stringify!($($params)*),
            gives: stringify!($($gives)?),
            body: stringify!($({ $($body)* })?),
        },)*)*]
    };
}

mod collections;
mod containers;
mod intrinsics;
pub mod iterators;
pub mod itertools;
pub mod libm;

use std::collections::HashMap;
use std::sync::LazyLock;

use self::iterators::Kind;
use super::build::scope::Scope;
use super::calls::closure::Closure;
use super::{Lowered, Lowerer, Val};

#[derive(Clone, Copy)]
pub struct Definition {
    pub owner: Owner,
    marks: &'static [Mark],
    pub name: &'static str,
    length: &'static str,
    params: &'static str,
    gives: &'static str,
    body: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Slice,
    Vec,
    Array,
    /// And `Result`.
    Option,
    Bool,
    Deque,
    /// `HashMap` and `BTreeMap`.
    Map,
    /// What their `entry` gives.
    Entry,
    Iterator,
    /// The functions of `core::iter`.
    Iter,
    /// The functions of `core::mem`.
    Mem,
    Libm,
    Adaptor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// It is an instruction of the IR, or nothing.
    Primitive,
    /// It has no definition, and so is not taken for an extension trait's either.
    Refused,
    /// Other standard types have the name too, so it is `Iterator`'s only on what is known to be an iterator.
    Ambiguous,
    /// The name is enough to take a constant receiver for an iterator, or a lone function for `core::iter`'s.
    Telling,
    /// It gives only the function's slopes. The function's value may differ in rounding, or at extremes, zeros and NaN.
    Slopes,
    /// It is a method of `itertools`' trait.
    Itertools,
    /// It gives tuples, whose length is inferred.
    Tuples,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Value,
    Shared,
    Exclusive,
}

/// How a call is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// With this many arguments, the receiver included.
    Arity(usize),
    /// The same, of which the first after the receiver is a range.
    Range(usize),
    /// With a length in a turbofish.
    Length,
}

static BY_NAME: LazyLock<HashMap<&str, Vec<Definition>>> = LazyLock::new(|| {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for definition in containers::METHODS
        .iter()
        .chain(collections::METHODS)
        .chain(iterators::METHODS)
        .chain(itertools::METHODS)
        .chain(libm::FUNCTIONS)
    {
        for name in definition.name.split_whitespace() {
            by_name.entry(name).or_default().push(Definition { name, ..*definition });
        }
    }
    by_name
});

pub const SEQUENCE: &[Owner] = &[Owner::Slice, Owner::Vec];

fn overloads(owners: &[Owner], name: &str) -> impl Iterator<Item = Definition> {
    BY_NAME.get(name).into_iter().flatten().copied().filter(|definition| owners.contains(&definition.owner))
}

/// A definition with this name, whatever its arguments.
pub fn named(owners: &[Owner], name: &str) -> Option<Definition> {
    overloads(owners, name).next()
}

pub fn find(owners: &[Owner], name: &str, form: Form) -> Option<Definition> {
    overloads(owners, name).find(|definition| definition.form() == form)
}

impl Definition {
    pub fn is(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }

    pub fn receiver(&self) -> Receiver {
        match self.params.strip_prefix('&').map(str::trim_start) {
            Some(rest) if rest.starts_with("mut") || self.name.contains("_mut") => Receiver::Exclusive,
            Some(_) => Receiver::Shared,
            None => Receiver::Value,
        }
    }

    pub fn writes(&self) -> bool {
        self.receiver() == Receiver::Exclusive
    }

    pub fn lends(&self) -> bool {
        self.gives == "Part"
    }

    pub fn gives_iterator(&self) -> bool {
        !self.gives.is_empty() && !self.lends()
    }

    pub fn adaptor(&self) -> Option<Kind> {
        Kind::named(self.gives)
    }

    pub fn has_body(&self) -> bool {
        !self.body.is_empty()
    }

    fn params(&self) -> impl Iterator<Item = &str> {
        let words = self.params.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.chain([self.length]).filter(|word| !matches!(*word, "" | "mut"))
    }

    pub fn form(&self) -> Form {
        match self.params().count() {
            _ if !self.length.is_empty() => Form::Length,
            count if self.params.contains("..") => Form::Range(count - 1),
            count => Form::Arity(count),
        }
    }
}

impl Lowerer<'_> {
    /// Inlines the definition, whose body can also name what is in `scope`.
    pub(super) fn define_in(&mut self, scope: Scope, definition: Definition, args: Vec<Val>) -> Lowered<Val> {
        let syntax = self.knowledge.parsed.entry((definition.params, definition.body)).or_insert_with(|| {
            let source = format!("|{}| {}", Vec::from_iter(definition.params()).join(","), definition.body);
            syn::parse_str::<syn::ExprClosure>(&source).expect("the library's definitions parse").into()
        });
        let closure = Closure::from_library(syntax.clone(), scope);
        self.inline(&closure, args)
    }

    pub(super) fn define(&mut self, definition: Definition, args: Vec<Val>) -> Lowered<Val> {
        match definition.adaptor() {
            Some(kind) if !definition.has_body() => self.adaptor(kind, args).map(Val::Iter),
            _ => self.define_in(Scope::default(), definition, args),
        }
    }

    /// Inlines a method that the library is known to have.
    pub(super) fn library(&mut self, owner: Owner, name: &str, args: Vec<Val>) -> Lowered<Val> {
        self.define(find(&[owner], name, Form::Arity(args.len())).expect("the library has it"), args)
    }
}
