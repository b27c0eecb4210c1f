//! The rules of one `macro_rules!`: matching a call against them, and writing out the one that matches.
//!
//! rustc refuses a call that a rule could match in two ways, so to try every way is to find the one that it finds.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};

use super::marks::Mark;
use super::tokens::{self, Token};
use crate::syntax::walk::regroup;

pub struct Rules(Vec<(Vec<Part>, Vec<Part>)>);

/// A part of either side of a rule.
enum Part {
    Token(Token),
    Group(Group, Vec<Part>),
    /// `$name`, with a kind on the left side.
    Variable {
        tokens: [Token; 2],
        name: String,
        kind: String,
    },
    Repetition {
        parts: Vec<Part>,
        separator: Option<Token>,
        operator: String,
    },
}

#[derive(Clone)]
enum Capture {
    One(TokenStream),
    Many(Vec<Captures>),
}

type Captures = HashMap<String, Capture>;

/// The kinds as which each text has been captured. A fragment that is passed on matches by its kind, not its tokens.
#[derive(Default)]
pub struct Fragments(HashMap<String, Vec<String>>);

impl Rules {
    pub fn read(definition: TokenStream) -> Option<Self> {
        let rule = |rule: &[Token]| match rule {
            [matcher, _, body] => Some((parts(matcher.group()?, true)?, parts(body.group()?, false)?)),
            _ => None,
        };
        let tokens = tokens::split(definition);
        let rules = tokens.split(|token| token.text() == ";").filter(|rule| !rule.is_empty());
        rules.map(rule).collect::<Option<_>>().map(Self)
    }

    pub fn expand(&self, input: TokenStream, mark: Mark, fragments: &mut Fragments) -> Option<TokenStream> {
        let (input, mut matcher) = (tokens::split(input), Matcher { fragments, is_in_doubt: false });
        let (captures, body) = self.0.iter().find_map(|(parts, body)| Some((matcher.whole(parts, &input)?, body)))?;
        transcribed(body, &captures, mark).filter(|_| !matcher.is_in_doubt || self.0.len() == 1)
    }
}

fn parts(group: &Group, has_kinds: bool) -> Option<Vec<Part>> {
    let (mut tokens, mut read) = (tokens::split(group.stream()).into_iter().peekable(), Vec::new());
    let is_operator = |token: &Token| matches!(token.text().as_str(), "*" | "+" | "?");
    while let Some(token) = tokens.next() {
        let follower = tokens.next_if(|next| {
            token.text() == "$" && (next.is_group(Delimiter::Parenthesis) || matches!(next.0[0], TokenTree::Ident(_)))
        });
        read.push(match (token.group(), follower) {
            (Some(group), _) if group.delimiter() != Delimiter::None => {
                Part::Group(group.clone(), parts(group, has_kinds)?)
            }
            (_, None) => Part::Token(token),
            (_, Some(name)) if name.text() == "crate" => Part::Token(name),
            (_, Some(name)) if name.group().is_none() => {
                let kind = if has_kinds { tokens.nth(1)?.text() } else { String::new() };
                Part::Variable { name: name.0[0].to_string(), tokens: [token, name], kind }
            }
            (_, Some(repeated)) => {
                let separator = tokens.next_if(|next| !is_operator(next));
                let operator = tokens.next_if(is_operator)?.text();
                Part::Repetition { parts: parts(repeated.group()?, has_kinds)?, separator, operator }
            }
        });
    }
    Some(read)
}

fn variables(parts: &[Part]) -> Vec<&String> {
    let of_part = |part| match part {
        &Part::Token(_) => Vec::new(),
        Part::Variable { name, .. } => vec![name],
        Part::Group(_, parts) | Part::Repetition { parts, .. } => variables(parts),
    };
    parts.iter().flat_map(of_part).collect()
}

struct Matcher<'a> {
    fragments: &'a mut Fragments,
    /// Which rule matches may depend on the edition, or on a fragment's kind that is not known.
    is_in_doubt: bool,
}

/// A way to match so far: what is left of the input, and what has been captured.
type Way<'t, C> = (&'t [Token], C);

impl Matcher<'_> {
    fn whole(&mut self, parts: &[Part], input: &[Token]) -> Option<Captures> {
        self.ways(parts, input).into_iter().find_map(|(rest, captures)| rest.is_empty().then_some(captures))
    }

    fn ways<'t>(&mut self, parts: &[Part], input: &'t [Token]) -> Vec<Way<'t, Captures>> {
        let mut ways = vec![(input, Captures::new())];
        for (index, part) in parts.iter().enumerate() {
            for (input, earlier) in std::mem::take(&mut ways) {
                for (rest, mut captures) in self.part(part, parts.get(index + 1), input) {
                    captures.extend(earlier.clone());
                    ways.push((rest, captures));
                }
            }
        }
        ways
    }

    fn part<'t>(&mut self, part: &Part, next: Option<&Part>, input: &'t [Token]) -> Vec<Way<'t, Captures>> {
        Vec::from_iter(match part {
            Part::Token(token) => after(token, input).map(|rest| (rest, Captures::new())),
            Part::Group(expected, parts) => {
                let group = input.first().and_then(Token::group).filter(|it| it.delimiter() == expected.delimiter());
                group.and_then(|group| Some((&input[1..], self.whole(parts, &tokens::split(group.stream()))?)))
            }
            Part::Variable { name, kind, .. } => {
                // Only an edition in which a `pat` has no alternatives lets a `|` follow it.
                let is_single = kind == "pat" && matches!(next, Some(Part::Token(token)) if token.text() == "|");
                let len = self.fragment_len(if is_single { "pat_param" } else { kind }, input);
                len.map(|len| (&input[len..], [(name.clone(), self.captured(kind, &input[..len]))].into()))
            }
            Part::Repetition { parts, separator, operator } => {
                let ways = self.repetitions(parts, separator.as_ref(), input).into_iter();
                let allowed = ways.filter(|(_, all)| !matches!((operator.as_str(), all.len()), ("+", 0) | ("?", 2..)));
                let each = |all: Vec<_>| {
                    variables(parts).into_iter().map(|name| (name.clone(), Capture::Many(all.clone()))).collect()
                };
                return allowed.map(|(rest, all)| (rest, each(all))).collect();
            }
        })
    }

    fn repetitions<'t>(
        &mut self,
        parts: &[Part],
        separator: Option<&Token>,
        input: &'t [Token],
    ) -> Vec<Way<'t, Vec<Captures>>> {
        let (mut ways, mut index) = (vec![(input, Vec::new())], 0);
        while let Some((before, earlier)) = ways.get(index).cloned() {
            let start = separator.filter(|_| index > 0).map_or(Some(before), |separator| after(separator, before));
            let longer = start.map(|start| self.ways(parts, start)).into_iter().flatten();
            let longer = longer.filter(|(rest, _)| rest.len() < before.len());
            ways.extend(longer.map(|(rest, captures)| (rest, [earlier.clone(), vec![captures]].concat())));
            index += 1;
        }
        ways
    }

    /// How many tokens a fragment of this kind takes from the start of `input`.
    fn fragment_len(&mut self, kind: &str, input: &[Token]) -> Option<usize> {
        let Some(first) = input.first() else { return (kind == "vis").then_some(0) };
        if kind != "tt" && first.is_group(Delimiter::None) && !self.accepts(kind, first.group()?) {
            return (kind == "vis").then_some(0);
        }
        let text = first.text();
        let parse: fn(ParseStream<'_>) -> syn::Result<()> = match kind {
            "tt" => return Some(1),
            "ident" => return (matches!(first.0[0], TokenTree::Ident(_)) && text != "_").then_some(1),
            "lifetime" => return (matches!(first.0[..], [_, TokenTree::Ident(_)])).then_some(1),
            "expr" | "expr_2021" if text == "let" => return None,
            "expr" | "expr_2021" => {
                self.is_in_doubt |= text == "_" || text == "const";
                skip::<syn::Expr>
            }
            "stmt" if text == "let" => {
                return Some(
                    input
                        .iter()
                        .position(|token| matches!(token.text().as_str(), ";" | "," | "=>"))
                        .unwrap_or(input.len()),
                );
            }
            "stmt" => skip::<syn::Expr>,
            "pat" => |input| syn::Pat::parse_multi_with_leading_vert(input).map(drop),
            "pat_param" => |input| syn::Pat::parse_single(input).map(drop),
            "literal" => skip::<syn::Lit>,
            "block" => skip::<syn::Block>,
            "ty" => skip::<syn::Type>,
            "path" => skip::<syn::Path>,
            "item" => skip::<syn::Item>,
            "meta" => skip::<syn::Meta>,
            "vis" => skip::<syn::Visibility>,
            _ => return None,
        };
        let rest = |input: ParseStream<'_>| parse(input).and_then(|()| input.parse::<TokenStream>());
        let rest = rest.parse2(tokens::joined(input));
        self.is_in_doubt |= kind == "stmt";
        input.len().checked_sub(tokens::split(rest.ok()?).len())
    }

    /// Whether a fragment of this kind can start with one that has been captured before.
    fn accepts(&mut self, kind: &str, fragment: &Group) -> bool {
        let accepts = |captured: &String| match (kind, captured.as_str()) {
            ("expr" | "expr_2021" | "stmt", "expr" | "expr_2021" | "literal" | "path" | "block") => true,
            ("pat" | "pat_param", "pat" | "pat_param" | "expr" | "expr_2021" | "literal" | "path") => true,
            ("literal", "expr" | "expr_2021") | ("ty" | "path" | "meta", "ty" | "path") | ("item", "vis") => true,
            _ => kind == captured,
        };
        let kinds = self.fragments.0.get(&fragment.stream().to_string());
        let answers: Vec<_> = kinds.into_iter().flatten().map(accepts).collect();
        // One from a macro around the function has only its tokens to tell by.
        let is_either = || syn::parse2::<syn::Type>(fragment.stream()).is_ok();
        self.is_in_doubt |= answers.contains(&true) && answers.contains(&false) || answers.is_empty() && is_either();
        answers.is_empty() || answers.contains(&true)
    }

    fn captured(&mut self, kind: &str, input: &[Token]) -> Capture {
        let stream = match input {
            _ if matches!(kind, "tt" | "ident" | "lifetime" | "stmt") => return Capture::One(tokens::joined(input)),
            [only] if only.is_group(Delimiter::None) => only.group().map(Group::stream).unwrap_or_default(),
            _ => tokens::joined(input),
        };
        self.fragments.0.entry(stream.to_string()).or_default().push(kind.to_owned());
        Capture::One(TokenTree::from(Group::new(Delimiter::None, stream)).into())
    }
}

fn skip<T: Parse>(input: ParseStream<'_>) -> syn::Result<()> {
    input.parse::<T>().map(drop)
}

fn after<'t>(token: &Token, input: &'t [Token]) -> Option<&'t [Token]> {
    let (first, rest) = input.split_first()?;
    (first.group().is_none() && first.text() == token.text()).then_some(rest)
}

fn transcribed(parts: &[Part], captures: &Captures, mark: Mark) -> Option<TokenStream> {
    let mut written = TokenStream::new();
    let marked = |token: &Token| Vec::from_iter(token.0.iter().map(|tree| mark.on_token(tree)));
    for part in parts {
        match part {
            Part::Token(token) => written.extend(marked(token)),
            Part::Group(group, parts) => {
                written.extend([regroup(group, group.delimiter(), transcribed(parts, captures, mark)?)]);
            }
            Part::Variable { tokens, name, .. } => match captures.get(name) {
                Some(Capture::One(fragment)) => written.extend(fragment.clone()),
                Some(Capture::Many(_)) => return None,
                // It belongs to a macro that this one defines.
                None => written.extend(tokens.iter().flat_map(marked)),
            },
            Part::Repetition { parts, separator, .. } => {
                let repeated = variables(parts).into_iter().filter_map(|name| match captures.get(name)? {
                    Capture::Many(all) => Some((name, all)),
                    Capture::One(_) => None,
                });
                let repeated: Vec<_> = repeated.collect();
                for index in 0..repeated.first()?.1.len() {
                    let mut captures = captures.clone();
                    for (name, all) in &repeated {
                        captures.insert((*name).clone(), all.get(index)?[*name].clone());
                    }
                    written.extend(separator.iter().filter(|_| index > 0).flat_map(marked));
                    written.extend(transcribed(parts, &captures, mark)?);
                }
            }
        }
    }
    Some(written)
}
