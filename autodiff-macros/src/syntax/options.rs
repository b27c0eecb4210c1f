//! The arguments of `#[differentiable(..)]`.

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Ident, LitBool, Path, Token, parse_quote};

use crate::errors::Errors;
use crate::ir::Checkpoint;

/// Writing an `f64` and reading it back costs about four additions.
const DEFAULT_OPS_PER_BYTE: f64 = 0.5;

#[derive(Clone)]
pub struct Options {
    pub reverse: bool,
    pub reverse_rule: Option<Path>,
    pub forward: bool,
    pub forward_rule: Option<Path>,
    pub hessian: bool,
    /// The result is a float and a constant.
    pub aux: bool,
    pub wrt: Option<Vec<Ident>>,
    pub checkpoint: Checkpoint,
    pub ops_per_byte: f64,
    pub explain: bool,
    pub simd: bool,
    pub recursive: bool,
    /// The option `dyn`.
    pub objects: bool,
    pub skip: bool,
    pub runtime: Path,
    /// The `macro_rules!` that a marked `mod` has before the item.
    pub macros: Vec<syn::ItemMacro>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            reverse: false,
            reverse_rule: None,
            forward: false,
            forward_rule: None,
            hessian: false,
            aux: false,
            wrt: None,
            checkpoint: Checkpoint::Auto,
            ops_per_byte: DEFAULT_OPS_PER_BYTE,
            explain: false,
            simd: true,
            recursive: false,
            objects: false,
            skip: false,
            runtime: parse_quote!(::autodiff_core),
            macros: Vec::new(),
        }
    }
}

impl Options {
    /// These options, overridden by those in `tokens`. A function in an annotated `impl` or `mod` starts from its.
    pub fn with(mut self, tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut mistakes = Vec::new();
        let parser = syn::meta::parser(|meta| {
            if let Err(error) = self.read(&meta) {
                mistakes.push(error);
                while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
                    meta.input.parse::<proc_macro2::TokenTree>()?;
                }
            }
            Ok(())
        });
        let parsed = parser.parse2(tokens);
        mistakes.extend(parsed.err());
        if mistakes.is_empty() && !self.reverse && !self.forward && !self.skip {
            let message = "name a mode, as in `#[differentiable(reverse)]`: `reverse`, `forward` or `hessian`";
            errors.at(Span::call_site(), message);
            // Its callers then add no errors.
            self.reverse = true;
        }
        mistakes.into_iter().for_each(|error| errors.push(error));
        self
    }

    /// Whether some mode has no custom rule.
    pub fn reads_body(&self) -> bool {
        (self.reverse && self.reverse_rule.is_none()) || (self.forward && self.forward_rule.is_none())
    }

    fn read(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let name = meta.path.get_ident().map(Ident::to_string).unwrap_or_default();
        match name.as_str() {
            "reverse" => {
                (self.reverse, self.reverse_rule) = (true, rule(meta, &name, "vjp")?.or(self.reverse_rule.take()))
            }
            "forward" => {
                (self.forward, self.forward_rule) = (true, rule(meta, &name, "jvp")?.or(self.forward_rule.take()))
            }
            "hessian" => (self.reverse, self.forward, self.hessian) = (true, true, true),
            "wrt" => {
                if !meta.input.peek(syn::token::Paren) {
                    return Err(meta.error("list the active parameters in parentheses: `wrt(a, b)`"));
                }
                let names;
                syn::parenthesized!(names in meta.input);
                let names = Punctuated::<Ident, Token![,]>::parse_terminated_with(&names, Ident::parse_any)?;
                self.wrt.get_or_insert_default().extend(names);
            }
            "checkpoint" => {
                let policy = meta.value().and_then(|value| value.parse::<Ident>()).map(|policy| policy.to_string());
                self.checkpoint = match policy.as_deref() {
                    Ok("auto") => Checkpoint::Auto,
                    Ok("store") => Checkpoint::Store,
                    Ok("recompute") => Checkpoint::Recompute,
                    _ => return Err(meta.error("write `checkpoint = auto`, `store` or `recompute`")),
                };
            }
            "ops_per_byte" => {
                let rate = match meta.value().and_then(|value| value.parse()) {
                    Ok(syn::Lit::Int(rate)) => rate.base10_parse().ok(),
                    Ok(syn::Lit::Float(rate)) => rate.base10_parse().ok(),
                    _ => None,
                };
                let rate = rate.filter(|rate| (0.0..=1e6).contains(rate));
                self.ops_per_byte = rate.ok_or_else(|| meta.error("write `ops_per_byte = N`, from 0 to a million"))?;
            }
            "aux" => self.aux = true,
            "explain" => self.explain = true,
            "simd" => {
                let value = meta.value().and_then(|value| value.parse::<LitBool>());
                self.simd = value.map_err(|_| meta.error("write `simd = false` or `simd = true`"))?.value;
            }
            "crate" => self.runtime = meta.value().map_err(|_| meta.error("write `crate = path`"))?.parse()?,
            "recursive" => self.recursive = true,
            "dyn" => self.objects = true,
            "skip" => self.skip = true,
            _ => {
                return Err(meta.error(
                    "unknown option; the options are `reverse`, `forward`, `hessian`, `reverse = rule`, `forward = rule`, \
                     `wrt(..)`, `aux`, `simd = false`, \
                     `checkpoint = policy`, `ops_per_byte = N`, `explain`, `recursive`, `dyn`, `skip` and `crate = path`",
                ));
            }
        }
        if meta.input.is_empty() || meta.input.peek(Token![,]) {
            Ok(())
        } else {
            Err(meta.input.error(format!("expected `,` after `{name}`")))
        }
    }
}

/// The custom rule after a mode, if there is one.
fn rule(meta: &ParseNestedMeta<'_>, mode: &str, model: &str) -> syn::Result<Option<Path>> {
    let mistake = |_| meta.error(format!("write `{mode} = path`, naming a function with the signature of `{model}`"));
    meta.input.peek(Token![=]).then(|| meta.value()?.parse().map_err(mistake)).transpose()
}
