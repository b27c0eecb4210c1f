//! The tokens of a source file, which may be of any edition, or no part of the crate at all.
//!
//! rustc's lexer is optimized whatever the profile, but what it rejects fails the whole build. So the text is checked first.

use proc_macro2::TokenStream;

const PREFIXES: &[&str] = &["b", "c", "r", "br", "cr"];

pub fn lex(text: &str) -> Option<TokenStream> {
    lexable(text)?.parse::<proc_macro::TokenStream>().ok().map(TokenStream::from)
}

/// What [`lex_marking`] adds.
pub const MARKER: &str = "__the_marked_name";

/// The tokens of the file that `span` is in, with a marker there. `None` unless the text at `span` starts with `expected`.
pub fn lex_marking(text: &str, span: proc_macro2::Span, expected: &str) -> Option<TokenStream> {
    let span = span.unwrap();
    let line: usize = text.split_inclusive('\n').take(span.line().checked_sub(1)?).map(str::len).sum();
    let (before, from_name) = text.split_at(line + text[line..].char_indices().nth(span.column().checked_sub(1)?)?.0);
    lex(&[before, MARKER, " ", from_name.strip_prefix(expected)?].concat())
}

/// The text without its comments, and with a space in whatever a later edition reserves. `None` if it is not Rust.
fn lexable(text: &str) -> Option<String> {
    let (mut rest, mut kept, mut closers) =
        (text.trim_start_matches('\u{feff}'), String::with_capacity(text.len()), Vec::new());
    while let Some(&first) = rest.as_bytes().first() {
        let mut is_spaced = false;
        let len = match first {
            b'/' if rest.starts_with("//") || rest.starts_with("/*") => {
                rest = &rest[comment(rest)?..];
                kept.push(' ');
                continue;
            }
            b'"' => quoted(rest)?,
            b'\'' => character_or_lifetime(rest)?,
            b'(' | b'[' | b'{' => {
                closers.push(if first == b'(' { b')' } else { first + 2 });
                1
            }
            b')' | b']' | b'}' => closers.pop().filter(|closer| *closer == first).map(|_| 1)?,
            b'#' => {
                is_spaced = true;
                1
            }
            b'`' | b'\\' => return None,
            _ if first.is_ascii_whitespace() || first.is_ascii_punctuation() && first != b'_' => 1,
            _ => {
                let len = Some(word(rest)).filter(|len| *len > 0)?;
                let (name, after) = rest.split_at(len);
                is_spaced = after.starts_with(['#', '"', '\'']);
                match is_spaced && PREFIXES.contains(&name) {
                    true => len + after_prefix(name, after)?,
                    false => len,
                }
            }
        };
        kept.push_str(&rest[..len]);
        kept.extend(is_spaced.then_some(' '));
        rest = &rest[len..];
    }
    closers.is_empty().then_some(kept)
}

fn word(text: &str) -> usize {
    text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len())
}

fn comment(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

/// Up to the next mark like the first that is not escaped.
fn quoted(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

fn character_or_lifetime(text: &str) -> Option<usize> {
    let mut letters = text[1..].chars();
    let is_character = letters.next()? == '\\' || letters.next() == Some('\'');
    if is_character {
        quoted(text)
    } else {
        Some(1 + word(&text[1..])).filter(|len| *len > 1 && !text[*len..].starts_with('\''))
    }
}

/// The rest of a literal or of a raw name, or 0 if `prefix` is only a name.
fn after_prefix(prefix: &str, text: &str) -> Option<usize> {
    let inside = text.trim_start_matches('#');
    let hashes = &text[..text.len() - inside.len()];
    match (prefix.ends_with('r'), inside.as_bytes().first()) {
        (true, Some(b'"')) => Some(2 * hashes.len() + 2 + inside[1..].find(&format!("\"{hashes}"))?),
        (true, _) if prefix == "r" && hashes.len() == 1 => Some(1 + word(inside)).filter(|len| *len > 1),
        (false, Some(b'"')) if hashes.is_empty() => quoted(text),
        (false, Some(b'\'')) if hashes.is_empty() && prefix == "b" => quoted(text),
        _ => Some(0),
    }
}

#[cfg(test)]
mod tests {
    use super::lexable;

    #[test]
    fn keeps_tokens_and_drops_comments() {
        let code = r##"fn f<'a>(r#in: &'a str) /* { /* ) */ */ { ('}', '\'', b'"', "\"(", r#"")"#, 'é') } // `"##;
        let expected = r##"fn f<'a>(r#in : &'a str)   { ('}', '\'', b'"' , "\"(", r#"")"# , 'é') }  "##;
        assert_eq!(lexable(code).as_deref(), Some(expected));
    }

    #[test]
    fn separates_what_later_editions_reserve() {
        assert_eq!(lexable(r##"m!(a#b x"y" #"z")"##).as_deref(), Some(r##"m!(a # b x "y" # "z")"##));
    }

    #[test]
    fn declines_what_is_not_rust() {
        for text in ["fn f() {", "f(]", "a `b`", "\"open", "/* open", "it's 'not' so", "1 × 2"] {
            assert_eq!(lexable(text), None, "{text}");
        }
    }
}
