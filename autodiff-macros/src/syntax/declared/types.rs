//! Aliases and structs.

use quote::{ToTokens, quote};
use syn::{Type, Visibility};

use super::items::Kind;
use super::scopes::{Found, Namespace, Within};
use super::{Context, Declarations, Fact, names};
use crate::ir::{Code, Concrete, FloatKind, SeqKind, Struct};
use crate::syntax::exprs::member_name;
use crate::syntax::types::{INTEGERS, bare, first_argument};

impl Declarations {
    /// A type that is written in the function.
    pub fn ty(&mut self, ty: &Type) -> Concrete {
        self.read(ty, &self.own.clone())
    }

    /// The same for a type or a struct literal's path that lowering has kept.
    pub fn spelled(&mut self, code: &Code) -> Concrete {
        syn::parse2(quote!(#code)).map_or(Concrete::Open, |ty| self.ty(&ty))
    }

    /// Whether each struct in it has the same name and the same fields in this function.
    pub fn sees(&mut self, ty: &Concrete) -> bool {
        match ty {
            Concrete::Struct(it) => self.named(std::slice::from_ref(&it.name), &self.own.clone()).as_ref() == Some(ty),
            Concrete::Seq(_, element, _) => self.sees(element),
            Concrete::Tuple(items) => items.iter().all(|item| self.sees(item)),
            _ => true,
        }
    }

    pub(super) fn read(&mut self, ty: &Type, context: &Context) -> Concrete {
        match bare(ty) {
            Type::Infer(_) => Concrete::Open,
            Type::Tuple(tuple) => Concrete::Tuple(tuple.elems.iter().map(|item| self.read(item, context)).collect()),
            Type::Slice(slice) => Concrete::Seq(SeqKind::Slice, self.read(&slice.elem, context).into(), None),
            Type::Array(array) => {
                Concrete::Seq(SeqKind::Array, self.read(&array.elem, context).into(), self.count(&array.len, context))
            }
            Type::Path(syn::TypePath { qself: None, path, .. }) => match (names(path), &path.segments[0]) {
                (Some(names), _) => self.named(&names, context).unwrap_or(Concrete::Other),
                (None, first) if first.ident == "Vec" && path.segments.len() == 1 => {
                    let is_own = matches!(self.find(&["Vec".to_owned()], Namespace::Types, context), Found::Item(..));
                    let element = first_argument(first).filter(|_| !is_own).map(|element| self.read(element, context));
                    element.map_or(Concrete::Other, |element| Concrete::Seq(SeqKind::Vec, element.into(), None))
                }
                _ => Concrete::Other,
            },
            _ => Concrete::Other,
        }
    }

    pub(super) fn named(&mut self, path: &[String], context: &Context) -> Option<Concrete> {
        match path {
            [name] if name == "Self" => return Some(context.self_ty.clone()),
            [name] if primitive(name).is_some() => return primitive(name),
            _ => {}
        }
        let ty = match self.find(path, Namespace::Types, context) {
            Found::Item(within, Kind::Alias(text)) => {
                let alias = syn::parse_str::<syn::ItemType>(&text).ok().filter(|it| it.generics.params.is_empty())?;
                self.deeper(|this| Some(this.read(&alias.ty, &Context::elsewhere(&within))))?
            }
            Found::Item(within, Kind::Struct(text)) => self.structure(&within, &text),
            _ => return None,
        };
        if context.is_own && ty != Concrete::Other {
            self.note(Fact::Type(path.join("::"), ty.clone()));
        }
        Some(ty)
    }

    fn structure(&mut self, within: &Within, text: &str) -> Concrete {
        if let Some((.., known)) = self.structs.iter().find(|(scope, known, _)| scope == within && known == text) {
            return known.clone();
        }
        // Inside itself, it is not modelled.
        let index = self.structs.len();
        self.structs.push((within.clone(), text.to_owned(), Concrete::Other));
        if let Some(read) = self.read_struct(within, text) {
            self.structs[index].2 = Concrete::Struct(read.clone().into());
            self.note(Fact::Type(read.name, self.structs[index].2.clone()));
        }
        self.structs[index].2.clone()
    }

    fn read_struct(&mut self, within: &Within, text: &str) -> Option<Struct> {
        let item = syn::parse_str::<syn::ItemStruct>(text).ok().filter(|item| item.generics.params.is_empty())?;
        let (name, user) = (item.ident.to_string(), self.own.within.clone()?);
        let has = |attributes: &[syn::Attribute], word| {
            attributes.iter().any(|it| it.to_token_stream().to_string().contains(word))
        };
        let is_named = matches!(
            self.find(std::slice::from_ref(&name), Namespace::Types, &self.own),
            Found::Item(scope, Kind::Struct(found)) if scope == *within && found == text
        );
        is_named.then_some(())?;
        let is_derived = has(&item.attrs, "Differentiable") && !has(&item.attrs, "differentiable");
        let is_seen = |field: &syn::Field| match &field.vis {
            Visibility::Public(_) => true,
            Visibility::Restricted(reach) if reach.path.is_ident("crate") => true,
            _ => user.is_inside(within),
        };
        let is_conditional = |field: &syn::Field| field.attrs.iter().any(|it| it.path().is_ident("cfg"));
        let fields = item.fields.members().zip(&item.fields).take_while(|(_, field)| !is_conditional(field));
        let fields = fields.filter(|(_, field)| is_seen(field) && !has(&field.attrs, "differentiable"));
        let context = Context::elsewhere(within);
        // In a derived struct, a field with no derive is a constant, which lowering has seen to.
        let mut read = |ty| Some(self.read(ty, &context)).filter(|ty| !is_derived || ty.is_derived());
        let fields = fields.map(|(member, field)| (member_name(&member), read(&field.ty).unwrap_or(Concrete::Other)));
        let fields = Vec::from_iter(fields);
        let has_drop = within.file.drops.iter().any(|head| head.contains(&name));
        let is_transparent = is_derived && fields.len() == item.fields.len() && !has_drop;
        Some(Struct { name, fields, is_derived, is_transparent })
    }

    /// Where a struct that has been read is declared.
    pub(super) fn home_of(&self, ty: &Concrete) -> Option<Within> {
        let is_it = |known: &Concrete| matches!(ty, Concrete::Struct(_)) && known == ty;
        self.structs.iter().find(|(.., known)| is_it(known)).map(|(within, ..)| within.clone())
    }
}

pub fn primitive(name: &str) -> Option<Concrete> {
    let integer = INTEGERS.iter().find(|integer| **integer == name && name != "char");
    let number = integer.map(|name| Concrete::Int(Some(name))).or(FloatKind::named(name).map(Concrete::Float));
    number.or((name == "bool").then_some(Concrete::Bool))
}
