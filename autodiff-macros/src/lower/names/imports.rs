//! The items and macros that blocks declare.
//!
//! Both sweeps must see the items, so those move to the top of the function. A `use` in an inner block, or a macro,
//! would change what names mean there, so it goes with each piece of code that is in its scope.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Block, Item, Stmt};

use crate::ir::for_import;
use crate::ir::{Code, Form, Imports, Inst, Op};
use crate::lower::Lowerer;
use crate::lower::exprs::captures::placeholder;
use crate::syntax::items::{declares, has_glob, rival_of};
use crate::syntax::mentions::Mentions;
use crate::syntax::walk::{idents, is_punct, leaves};

/// What the blocks around the current code have declared, outermost first.
#[derive(Clone, Default)]
pub struct Declared(Vec<Vec<Item>>);

/// The items that have moved to the top.
#[derive(Default)]
pub struct Hoisted {
    pub items: TokenStream,
    /// Those that came from inner blocks.
    pub inner: TokenStream,
    seen: HashSet<String>,
}

impl Declared {
    pub fn all(&self) -> Imports {
        self.those(&|_| true)
    }

    /// Those that code may need which calls no method.
    pub fn named_in(&self, code: &impl ToTokens) -> Imports {
        let is_named = |item: &Item| match item {
            Item::Macro(_) => has_macro(code),
            _ => idents(code).iter().any(|name| declares(item, name) || has_glob(item) && is_path_name(name)),
        };
        // One import may name another.
        if self.0.iter().flatten().any(is_named) { self.for_calls(code) } else { Imports::default() }
    }

    /// Those that any code may need.
    pub fn for_calls(&self, code: &impl ToTokens) -> Imports {
        self.those(&|item| !matches!(item, Item::Macro(_)) || has_macro(code))
    }

    fn those(&self, is_wanted: &dyn Fn(&Item) -> bool) -> Imports {
        let level = |items: &Vec<Item>| {
            Code(items.iter().filter(|item| is_wanted(item)).map(ToTokens::to_token_stream).collect())
        };
        Imports(self.0.iter().map(level).filter(|level| !level.to_token_stream().is_empty()).collect())
    }
}

/// Whether a glob import could give the name another meaning.
fn is_path_name(name: &syn::Ident) -> bool {
    let name = name.to_string();
    !name.starts_with("__") && !matches!(name.as_str(), "as" | "f32" | "f64" | "usize")
}

fn has_macro(code: &dyn ToTokens) -> bool {
    leaves(code).iter().any(|token| is_punct(token, '!'))
}

/// Gives a function or a constant a name of its own, and returns the import by which its block still knows it.
fn renamed(item: &mut Item) -> Option<Item> {
    let mut hasher = DefaultHasher::new();
    item.to_token_stream().to_string().hash(&mut hasher);
    let name = match item {
        Item::Const(syn::ItemConst { ident, .. }) | Item::Static(syn::ItemStatic { ident, .. }) => ident,
        Item::Fn(function) => &mut function.sig.ident,
        _ => return None,
    };
    let own = format_ident!("{name}_{}", hasher.finish() as u32, span = name.span());
    let written = std::mem::replace(name, own.clone());
    let own = for_import(&own);
    Some(syn::parse_quote!(use #own as #written;))
}

impl Lowerer<'_> {
    /// Brings a block's items into scope, until [`Self::leave_block`].
    pub fn enter_block(&mut self, block: &Block) {
        let is_outermost = std::ptr::eq(block, self.body);
        let items = block.stmts.iter().filter_map(|stmt| if let Stmt::Item(item) = stmt { Some(item) } else { None });
        let items = items.filter(|item| !matches!(item, Item::Macro(_))).cloned();
        let (mut imports, mut others): (Vec<_>, Vec<_>) =
            items.partition(|item| !is_outermost && matches!(item, Item::Use(_)));
        for item in others.iter_mut().filter(|item| !is_outermost && rival_of(item, self.body).is_some()) {
            imports.extend(renamed(item));
        }
        for glob in imports.iter().chain(&others).filter(|item| has_glob(item)) {
            self.confirm_variables_beside(glob, block);
        }
        self.imports.0.push(imports);
        for item in &others {
            self.hoist(item, is_outermost);
        }
    }

    pub fn leave_block(&mut self) {
        self.imports.0.pop();
    }

    fn hoist(&mut self, item: &Item, is_outermost: bool) {
        if !self.hoisted.seen.insert(item.to_token_stream().to_string()) {
            return;
        }
        if let Some(rival) = (!is_outermost).then(|| rival_of(item, self.body)).flatten() {
            self.errors.at(rival, "an inner block declares a type or a module with this name; rename one of the two");
        }
        let (imports, mut item) = (self.imports.for_calls(&TokenStream::new()), item.clone());
        let head = match &mut item {
            Item::Fn(function) if !imports.0.is_empty() => {
                let body = imports.around(function.block.to_token_stream());
                *function.block = syn::parse_quote!(#body);
                function.sig.to_token_stream()
            }
            Item::Const(constant) if !imports.0.is_empty() => {
                *constant.expr = syn::Expr::Verbatim(imports.around(constant.expr.to_token_stream()));
                constant.ty.to_token_stream()
            }
            other => other.to_token_stream(),
        };
        // What the rest of it names has to move too.
        let (names, around) = (idents(&head), self.imports.0.concat());
        for import in around.iter().filter(|import| matches!(import, Item::Use(_)) && !matches!(item, Item::Use(_))) {
            if names.iter().any(|name| declares(import, name)) {
                self.hoist(import, false);
            }
        }
        item.to_tokens(&mut self.hoisted.items);
        self.hoisted.inner.extend((!is_outermost).then(|| item.to_token_stream()));
    }

    /// Unlike other items, a macro is in scope only from where it stands.
    pub fn local_macro(&mut self, item: &Item) {
        let Item::Macro(definition) = item else { return };
        if definition.ident.is_none() {
            return self.hoist(item, true);
        }
        let text = definition.mac.tokens.to_string();
        let mut names = Mentions::of_tokens(definition.mac.tokens.clone()).names.into_iter().map(|(name, _)| name);
        let item = match names.find(|name| self.scope.has(name) && !text.contains(&format!("${name}"))) {
            // Its calls have been expanded, but for any that another macro hides.
            Some(variable) => {
                let message = "this macro names a variable, and a call of it cannot be expanded here; \
                               call it outside other macros, or pass the variable as an argument";
                let (name, error) =
                    (&definition.ident, quote_spanned!(variable.span()=> core::compile_error!(#message)));
                syn::parse_quote!(macro_rules! #name { ($($any:tt)*) => { #error }; })
            }
            None => item.clone(),
        };
        self.imports.0.last_mut().into_iter().for_each(|level| level.push(item.clone()));
    }

    /// Puts the imports around the user's code in an instruction.
    pub fn with_imports(&self, Inst { op, results, .. }: &mut Inst) {
        if self.imports.0.iter().all(Vec::is_empty) {
            return;
        }
        match op {
            Op::Opaque(opaque) => {
                let (imports, code) = (self.imports.for_calls(&opaque.code), &opaque.code);
                opaque.code = Code::new(match opaque.form {
                    _ if imports.0.is_empty() => return,
                    Form::Statement => {
                        let names: Vec<_> = results.iter().map(|var| placeholder(*var, self.span)).collect();
                        let modes = results.iter().map(|var| self.vars[*var].role.is_writable().then(|| quote!(mut)));
                        let inner = imports.around(quote!(#code (#(#names,)*)));
                        quote!(let (#(#modes #names,)*) = #inner;)
                    }
                    _ => imports.around(quote!(#code)),
                });
            }
            Op::Convert(code) | Op::Pure(code) | Op::Same(code) => {
                let has_method = code.to_token_stream().into_iter().any(|token| is_punct(&token, '.'));
                let imports = if has_method { self.imports.for_calls(code) } else { self.imports.named_in(code) };
                imports.enclose(code);
            }
            _ => {}
        }
    }
}
