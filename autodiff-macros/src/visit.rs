//! `syn`'s visitors, behind `dyn`.
//!
//! Each type that implements one of `syn`'s own gets a copy of the code that walks the whole syntax tree, and a user's
//! first build would have to compile them all. As in `syn`, a function with a method's name visits the node's children.

macro_rules! visit {
    ($($method:ident: $node:ident,)*) => {
        pub trait Visit<'a>: AsVisit<'a> {
            $(fn $method(&mut self, node: &'a syn::$node) {
                $method(self.as_dyn(), node);
            })*
        }

        $(pub fn $method<'a>(visitor: &mut dyn Visit<'a>, node: &'a syn::$node) {
            syn::visit::$method(&mut Walker(visitor), node);
        })*

        impl<'a> syn::visit::Visit<'a> for Walker<&mut dyn Visit<'a>> {
            $(fn $method(&mut self, node: &'a syn::$node) {
                self.0.$method(node);
            })*
        }
    };
}

macro_rules! visit_mut {
    ($($method:ident: $node:ident,)*) => {
        pub trait VisitMut: AsVisitMut {
            fn visit_attributes_mut(&mut self, attributes: &mut Vec<syn::Attribute>) {
                for attribute in attributes {
                    syn::visit_mut::visit_attribute_mut(&mut Walker(self.as_dyn()), attribute);
                }
            }

            $(fn $method(&mut self, node: &mut syn::$node) {
                $method(self.as_dyn(), node);
            })*
        }

        $(pub fn $method(visitor: &mut dyn VisitMut, node: &mut syn::$node) {
            syn::visit_mut::$method(&mut Walker(visitor), node);
        })*

        impl syn::visit_mut::VisitMut for Walker<&mut dyn VisitMut> {
            fn visit_attributes_mut(&mut self, attributes: &mut Vec<syn::Attribute>) {
                self.0.visit_attributes_mut(attributes);
            }

            $(fn $method(&mut self, node: &mut syn::$node) {
                self.0.$method(node);
            })*
        }
    };
}

visit! {
    visit_attribute: Attribute,
    visit_block: Block,
    visit_expr: Expr,
    visit_ident: Ident,
    visit_item: Item,
    visit_local: Local,
    visit_macro: Macro,
    visit_pat: Pat,
    visit_pat_ident: PatIdent,
    visit_path: Path,
    visit_stmt: Stmt,
    visit_type: Type,
}

visit_mut! {
    visit_block_mut: Block,
    visit_expr_mut: Expr,
    visit_field_pat_mut: FieldPat,
    visit_field_value_mut: FieldValue,
    visit_item_mut: Item,
    visit_lifetime_mut: Lifetime,
    visit_pat_ident_mut: PatIdent,
    visit_pat_mut: Pat,
    visit_stmt_mut: Stmt,
    visit_type_mut: Type,
    visit_type_reference_mut: TypeReference,
}

struct Walker<V>(V);

pub trait AsVisit<'a> {
    fn as_dyn(&mut self) -> &mut dyn Visit<'a>;
}

impl<'a, V: Visit<'a>> AsVisit<'a> for V {
    fn as_dyn(&mut self) -> &mut dyn Visit<'a> {
        self
    }
}

pub trait AsVisitMut {
    fn as_dyn(&mut self) -> &mut dyn VisitMut;
}

impl<V: VisitMut> AsVisitMut for V {
    fn as_dyn(&mut self) -> &mut dyn VisitMut {
        self
    }
}
