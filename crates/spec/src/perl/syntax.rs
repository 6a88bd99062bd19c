//! Parses assignments of literals, variables, arrays and hashes, joined by `.` and `|`.
//!
//! Subroutines and loops are passed over by matching their braces.

use winnow::ascii::multispace1;
use winnow::combinator::{alt, cut_err, delimited, eof, fail, not, opt, peek, preceded, repeat};
use winnow::error::{ContextError, StrContext, StrContextValue};
use winnow::stream::{LocatingSlice, Location};
use winnow::token::{any, one_of, take_till, take_while};
use winnow::{ModalResult, Parser};

use super::literal;
use crate::diagnostic::{Problem, Span};
use crate::limits;

pub(super) type Input<'a> = LocatingSlice<&'a str>;

pub(super) enum Statement {
    /// The variable has its sigil.
    Assignment { variable: String, value: Expression },
    /// A loop or a condition, which Perl would run.
    Control { keyword: String, span: Span },
    /// What changes no variable.
    Inert,
}

pub(super) struct Expression {
    pub(super) span: Span,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Undefined,
    /// A string, a number or a bareword.
    Text(String),
    /// With its sigil.
    Variable(String),
    /// `\%name` or `\@name`, with the sigil.
    Reference(String),
    /// `\&name`
    Code,
    /// `a . b`
    Concatenation(Vec<Expression>),
    /// The parts of a string in double quotes.
    Interpolation(Vec<Expression>),
    /// `a | b`
    Union(Vec<Expression>),
    /// `(…)`
    Group(Vec<Expression>),
    /// `[…]`
    Array(Vec<Expression>),
    /// `{…}`
    Hash(Vec<Expression>),
}

pub(super) fn parse(source: &str) -> Result<Vec<Statement>, Problem> {
    if source.len() > limits::MAX_BYTES {
        let limit = limits::MAX_BYTES >> 20;
        let cause = format!("the description is larger than the limit of {limit} MiB");
        return Err(Problem::new(Span::at(0), cause));
    }
    let end = eof.context(expected("an assignment"));
    let mut file = delimited(blank, repeat(0.., statement), end);
    file.parse(LocatingSlice::new(source))
        .map_err(|error| Problem::new(Span::at(error.offset()), describe(error.inner())))
}

/// Marks the error of brackets that nest past the limit.
const TOO_DEEP: StrContext = StrContext::Label("nesting");

pub(super) fn too_deep() -> String {
    format!("arrays and hashes nest deeper than the limit of {}", limits::NESTING)
}

fn describe(error: &ContextError) -> String {
    match error.context().next() {
        Some(StrContext::Expected(what)) => format!("expected {what}"),
        Some(&TOO_DEEP) => too_deep(),
        _ => "invalid syntax".into(),
    }
}

pub(super) fn expected(what: &'static str) -> StrContext {
    StrContext::Expected(StrContextValue::Description(what))
}

/// Fails for good at the present place.
pub(super) fn refuse<T>(input: &mut Input<'_>, why: StrContext) -> ModalResult<T> {
    cut_err(fail).context(why).parse_next(input)
}

fn comment<'a>(input: &mut Input<'a>) -> ModalResult<&'a str> {
    preceded('#', take_till(0.., '\n')).parse_next(input)
}

fn blank(input: &mut Input<'_>) -> ModalResult<()> {
    repeat(0.., alt((multispace1, comment))).parse_next(input)
}

/// Consumes `text` and the blanks around it, if it is next.
fn eat(input: &mut Input<'_>, text: &str) -> ModalResult<bool> {
    Ok(opt((blank, text, blank)).parse_next(input)?.is_some())
}

fn require(input: &mut Input<'_>, text: &str, what: &'static str) -> ModalResult<()> {
    preceded(blank, cut_err(text).context(expected(what))).void().parse_next(input)
}

pub(super) fn word<'a>(input: &mut Input<'a>) -> ModalResult<&'a str> {
    take_while(1.., |c: char| c.is_ascii_alphanumeric() || c == '_').parse_next(input)
}

fn variable(input: &mut Input<'_>) -> ModalResult<String> {
    (one_of(['$', '%', '@']), word).take().map(String::from).parse_next(input)
}

fn statement(input: &mut Input<'_>) -> ModalResult<Statement> {
    let start = input.current_token_start();
    let keyword = opt(word).parse_next(input)?;
    let span = Span { start, end: input.current_token_start() };
    let statement = match keyword {
        Some("sub") => skip_to(input, '}').map(|()| Statement::Inert)?,
        Some(keyword @ ("foreach" | "for" | "while" | "if" | "unless" | "elsif" | "else")) => {
            skip_to(input, '}')?;
            Statement::Control { keyword: keyword.into(), span }
        }
        Some("use" | "no" | "print" | "1") => skip_to(input, ';').map(|()| Statement::Inert)?,
        None if eat(input, ";")? => Statement::Inert,
        None | Some("my" | "our") => preceded(blank, assignment).parse_next(input)?,
        Some(_) => return fail(input),
    };
    blank(input)?;
    Ok(statement)
}

/// Passes over code, through the first `end` that is outside all brackets, strings and comments.
fn skip_to(input: &mut Input<'_>, end: char) -> ModalResult<()> {
    let (start, mut depth) = (*input, 0_usize);
    loop {
        let opaque = alt(("$#".void(), comment.void(), literal::quoted.void()));
        match opt(alt((opaque.value(' '), any))).parse_next(input)? {
            Some('{' | '(') => depth += 1,
            Some(character) => {
                depth = depth.saturating_sub(usize::from(matches!(character, '}' | ')')));
                if character == end && depth == 0 {
                    return Ok(());
                }
            }
            None if end == ';' && depth == 0 => return Ok(()),
            None => {
                *input = start;
                return refuse(input, expected("this statement to end"));
            }
        }
    }
}

fn assignment(input: &mut Input<'_>) -> ModalResult<Statement> {
    let variable = variable(input)?;
    require(input, "=", "`=`")?;
    blank(input)?;
    let value = expression(input, 0)?;
    if opt((blank, eof)).parse_next(input)?.is_none() {
        require(input, ";", "`;`")?;
    }
    Ok(Statement::Assignment { variable, value })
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
    let start = input.current_token_start();
    let mut operands = vec![operand(input)?];
    while eat(input, operator)? {
        operands.push(operand(input)?);
    }
    let span = Span { start, end: input.current_token_start() };
    Ok(match operands.len() {
        1 => operands.remove(0),
        _ => Expression { span, kind: combine(operands) },
    })
}

fn term(input: &mut Input<'_>, depth: usize) -> ModalResult<Expression> {
    let start = input.current_token_start();
    let kind = match opt(peek(any)).parse_next(input)? {
        Some('(') => Kind::Group(items(input, depth, ")", "`,` or `)`")?),
        Some('[') => Kind::Array(items(input, depth, "]", "`,` or `]`")?),
        Some('{') => Kind::Hash(items(input, depth, "}", "`,` or `}`")?),
        Some('\'') => literal::single_quoted(input)?,
        Some('"') => literal::double_quoted(input)?,
        Some('0'..='9' | '-' | '.') => literal::number(input)?,
        _ => cut_err(named).context(expected("a value")).parse_next(input)?,
    };
    Ok(Expression { span: Span { start, end: input.current_token_start() }, kind })
}

fn named(input: &mut Input<'_>) -> ModalResult<Kind> {
    let undefined = (word.verify(|word: &str| word == "undef"), not((blank, "=>")));
    let aggregate = (one_of(['%', '@']), word).take();
    alt((
        variable.map(Kind::Variable),
        preceded('\\', aggregate).map(|name: &str| Kind::Reference(name.into())),
        ("\\&", word).map(|_| Kind::Code),
        undefined.map(|_| Kind::Undefined),
        literal::quoted_words,
        word.map(|word| Kind::Text(word.into())),
    ))
    .parse_next(input)
}

fn items(
    input: &mut Input<'_>,
    depth: usize,
    close: &str,
    what: &'static str,
) -> ModalResult<Vec<Expression>> {
    if depth == limits::NESTING {
        return refuse(input, TOO_DEEP);
    }
    (any, blank).parse_next(input)?;
    let mut items = Vec::new();
    while !input.starts_with(close) {
        items.push(expression(input, depth + 1)?);
        if !eat(input, ",")? && !eat(input, "=>")? {
            break;
        }
        while eat(input, ",")? {}
    }
    require(input, close, what)?;
    Ok(items)
}
