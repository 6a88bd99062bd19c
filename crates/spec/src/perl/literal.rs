//! Parses strings and numbers to the text that Perl would give them, and refuses the forms whose
//! meaning would differ.

use winnow::ascii::{digit1, multispace0, multispace1};
use winnow::combinator::{alt, cut_err, delimited, not, opt, peek, preceded, repeat, separated};
use winnow::token::{any, none_of, one_of, take_till, take_while};
use winnow::{ModalResult, Parser};

use super::syntax::{Expression, Input, Kind, expected, refuse, word};
use crate::diagnostic::Span;

/// A string in either kind of quotes, as it is written. If it never ends, the error is at its start.
pub(super) fn quoted<'a>(input: &mut Input<'a>) -> ModalResult<&'a str> {
    let quote = peek(one_of(['\'', '"'])).parse_next(input)?;
    let inside = repeat::<_, _, (), _, _>(0.., alt((preceded('\\', any), none_of(quote))));
    match opt((quote, inside, quote).take()).parse_next(input)? {
        Some(text) => Ok(text),
        None => refuse(input, expected("this string to be closed")),
    }
}

pub(super) fn single_quoted(input: &mut Input<'_>) -> ModalResult<Kind> {
    peek(quoted).parse_next(input)?;
    let character = alt((preceded('\\', one_of(['\\', '\''])), none_of('\'')));
    delimited('\'', repeat(0.., character), '\'').map(Kind::Text).parse_next(input)
}

pub(super) fn double_quoted(input: &mut Input<'_>) -> ModalResult<Kind> {
    peek(quoted).parse_next(input)?;
    let lone_at = ('@', not(one_of(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '{')));
    let character = alt((escape, lone_at.value('@'), none_of(['"', '$', '@', '\\'])));
    let part = alt((repeat(1.., character).map(Kind::Text), interpolated)).with_span();
    let part =
        part.map(|(kind, at)| Expression { span: Span { start: at.start, end: at.end }, kind });
    delimited('"', repeat(0.., part), '"').map(Kind::Interpolation).parse_next(input)
}

fn escape(input: &mut Input<'_>) -> ModalResult<char> {
    let meaning = any.verify_map(|escaped: char| match escaped {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        _ => (!escaped.is_ascii_alphanumeric()).then_some(escaped),
    });
    let what = expected("`n`, `r`, `t` or punctuation after a backslash");
    preceded('\\', cut_err(meaning).context(what)).parse_next(input)
}

fn interpolated(input: &mut Input<'_>) -> ModalResult<Kind> {
    let sigil = one_of(['$', '@']).parse_next(input)?;
    let braced = input.starts_with('{');
    let name = cut_err(alt((delimited('{', word, '}'), word)));
    let name = name.context(expected("a variable")).parse_next(input)?;
    if !braced && ["[", "{", "->[", "->{", "::"].iter().any(|it| input.starts_with(it)) {
        return refuse(input, expected("a plain variable: put its name in braces"));
    }
    Ok(Kind::Variable(format!("{sigil}{name}")))
}

/// `qw(…)`
pub(super) fn quoted_words(input: &mut Input<'_>) -> ModalResult<Kind> {
    let item = take_till(1.., |c: char| c.is_ascii_whitespace() || c == ')').with_span();
    let item = item.map(|(text, at): (&str, _)| Expression {
        span: Span { start: at.start, end: at.end },
        kind: Kind::Text(text.into()),
    });
    let close = preceded(multispace0, cut_err(')').context(expected("`)`")));
    let open = ("qw", multispace0, '(', multispace0);
    delimited(open, separated(0.., item, multispace1), close).map(Kind::Group).parse_next(input)
}

pub(super) fn number(input: &mut Input<'_>) -> ModalResult<Kind> {
    let digits = || take_while(0.., |c: char| c.is_ascii_alphanumeric() || c == '_');
    let written = (opt('-'), digits(), opt(('.', digit1, digits()))).take();
    let text = cut_err(written.verify_map(as_perl_prints));
    text.context(expected("a number")).map(Kind::Text).parse_next(input)
}

fn as_perl_prints(written: &str) -> Option<String> {
    let written = written.replace('_', "");
    let (sign, digits) = written.strip_prefix('-').map_or((1, &*written), |rest| (-1, rest));
    let integer = match digits.as_bytes() {
        [b'0', b'x', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', b'b', ..] => u64::from_str_radix(&digits[2..], 2),
        [b'0', b'0'..=b'9', ..] => u64::from_str_radix(digits, 8),
        _ if digits.bytes().all(|digit| digit.is_ascii_digit()) => digits.parse(),
        _ => {
            // Perl keeps fifteen digits, and outside this range it would print an exponent.
            let rounded: f64 = format!("{:.14e}", written.parse::<f64>().ok()?).parse().ok()?;
            let plain = rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs());
            return plain.then(|| (rounded + 0.0).to_string());
        }
    };
    Some((sign * i128::from(integer.ok()?)).to_string())
}
