//! Parses the declarative subset of Perl that descriptions use: assignments of strings, integers,
//! barewords, variables, arrays and hashes, joined by `.` and `|`.

use winnow::ascii::{multispace1, till_line_ending};
use winnow::combinator::{alt, cut_err, delimited, eof, fail, opt, peek, preceded, repeat};
use winnow::error::{ContextError, StrContext, StrContextValue};
use winnow::stream::{LocatingSlice, Location};
use winnow::token::{any, none_of, one_of, take_while};
use winnow::{ModalResult, Parser};

use crate::error::Problem;

/// How deep brackets may nest, which bounds the recursion here and in evaluation.
const NESTING_LIMIT: usize = 32;

type Input<'a> = LocatingSlice<&'a str>;

pub(crate) struct Assignment {
    /// With its sigil.
    pub(crate) variable: String,
    pub(crate) value: Expression,
}

pub(crate) struct Expression {
    pub(crate) offset: usize,
    pub(crate) kind: Kind,
}

pub(crate) enum Kind {
    /// A string, a number or a bareword.
    Text(String),
    /// With its sigil. A reference reads as the variable itself.
    Variable(String),
    /// `a . b`, or a string with variables in it.
    Concatenation(Vec<Expression>),
    /// `a | b`
    Union(Vec<Expression>),
    /// `[…]` or `(…)`
    List(Vec<Expression>),
    /// `{…}`, as alternating keys and values.
    Hash(Vec<Expression>),
}

pub(crate) fn parse(source: &str) -> Result<Vec<Assignment>, Problem> {
    let end = eof.context(expected("an assignment"));
    let mut file = delimited(blank, repeat(0.., assignment), end);
    file.parse(LocatingSlice::new(source))
        .map_err(|error| Problem::new(error.offset(), describe(error.inner())))
}

fn describe(error: &ContextError) -> String {
    match error.context().next() {
        Some(StrContext::Expected(what)) => format!("expected {what}"),
        _ => "invalid syntax".into(),
    }
}

fn expected(what: &'static str) -> StrContext {
    StrContext::Expected(StrContextValue::Description(what))
}

fn blank(input: &mut Input<'_>) -> ModalResult<()> {
    repeat(0.., alt((multispace1, preceded('#', till_line_ending)))).parse_next(input)
}

/// Consumes `text` and the blanks after it, if it is next.
fn eat(input: &mut Input<'_>, text: &str) -> ModalResult<bool> {
    Ok(opt((text, blank)).parse_next(input)?.is_some())
}

fn require(input: &mut Input<'_>, text: &str, what: &'static str) -> ModalResult<()> {
    cut_err((text, blank).void()).context(expected(what)).parse_next(input)
}

fn word<'a>(input: &mut Input<'a>) -> ModalResult<&'a str> {
    take_while(1.., |c: char| c.is_ascii_alphanumeric() || c == '_').parse_next(input)
}

fn variable(input: &mut Input<'_>) -> ModalResult<String> {
    (one_of(['$', '%', '@']), word).take().map(String::from).parse_next(input)
}

fn assignment(input: &mut Input<'_>) -> ModalResult<Assignment> {
    let variable = delimited(opt(("my", blank)), variable, blank).parse_next(input)?;
    require(input, "=", "`=`")?;
    let mut value = expression(input, 0)?;
    if variable.starts_with('%')
        && let Kind::List(items) = value.kind
    {
        value.kind = Kind::Hash(items);
    }
    require(input, ";", "`;`")?;
    Ok(Assignment { variable, value })
}

fn expression(input: &mut Input<'_>, depth: usize) -> ModalResult<Expression> {
    chain(input, "|", Kind::Union, |input| {
        chain(input, ".", Kind::Concatenation, |input| term(input, depth))
    })
}

/// One or more operands with `operator` between them.
fn chain<'a>(
    input: &mut Input<'a>,
    operator: &str,
    combine: fn(Vec<Expression>) -> Kind,
    operand: impl Fn(&mut Input<'a>) -> ModalResult<Expression>,
) -> ModalResult<Expression> {
    let offset = input.current_token_start();
    let mut operands = vec![operand(input)?];
    while eat(input, operator)? {
        operands.push(operand(input)?);
    }
    Ok(match operands.len() {
        1 => operands.remove(0),
        _ => Expression { offset, kind: combine(operands) },
    })
}

fn term(input: &mut Input<'_>, depth: usize) -> ModalResult<Expression> {
    let offset = input.current_token_start();
    let kind = match opt(peek(any)).parse_next(input)? {
        Some('(') => Kind::List(items(input, depth, ")", "`,` or `)`")?),
        Some('[') => Kind::List(items(input, depth, "]", "`,` or `]`")?),
        Some('{') => Kind::Hash(items(input, depth, "}", "`,` or `}`")?),
        Some('\'') => single_quoted(input)?,
        Some('"') => double_quoted(input)?,
        _ => {
            let named = preceded(opt('\\'), variable).map(Kind::Variable);
            let bare = (opt('-'), word).take().map(|text: &str| Kind::Text(text.into()));
            cut_err(alt((named, bare))).context(expected("a value")).parse_next(input)?
        }
    };
    blank(input)?;
    Ok(Expression { offset, kind })
}

fn items(
    input: &mut Input<'_>,
    depth: usize,
    close: &str,
    what: &'static str,
) -> ModalResult<Vec<Expression>> {
    if depth == NESTING_LIMIT {
        return cut_err(fail).context(expected("shallower nesting")).parse_next(input);
    }
    (any, blank).parse_next(input)?;
    let mut items = Vec::new();
    while !eat(input, close)? {
        items.push(expression(input, depth + 1)?);
        if !eat(input, ",")? && !eat(input, "=>")? {
            require(input, close, what)?;
            break;
        }
    }
    Ok(items)
}

fn single_quoted(input: &mut Input<'_>) -> ModalResult<Kind> {
    let character = alt((preceded('\\', one_of(['\\', '\''])), none_of('\'')));
    let close = cut_err('\'').context(expected("a closing `'`"));
    delimited('\'', repeat(0.., character), close).map(Kind::Text).parse_next(input)
}

fn double_quoted(input: &mut Input<'_>) -> ModalResult<Kind> {
    let escape = preceded('\\', any).map(|escaped| match escaped {
        'n' => '\n',
        't' => '\t',
        other => other,
    });
    let text = repeat(1.., alt((escape, none_of(['"', '$', '\\'])))).map(Kind::Text);
    let name = cut_err(alt((delimited('{', word, '}'), word))).context(expected("a variable"));
    let variable = preceded('$', name).map(|name| Kind::Variable(format!("${name}")));
    let part = alt((text, variable)).with_span();
    let part = part.map(|(kind, span)| Expression { offset: span.start, kind });
    let close = cut_err('"').context(expected("a closing `\"`"));
    delimited('"', repeat(0.., part), close).map(Kind::Concatenation).parse_next(input)
}
