//! Checks the two keys that say what a node turns into: `emit` for text and `encode` for bytes.
//!
//! In both, `%name` is an entry of `%emit_templates`, or one of the node's `ins`, `outs` or `attr`.

use std::collections::HashMap;

use quote::format_ident;
use syn::{Expr, Ident, parse_quote};
use winnow::ascii::{multispace0, space0};
use winnow::combinator::{alt, delimited, opt, preceded, repeat, separated};
use winnow::token::{none_of, take_while};
use winnow::{Parser, Result as Parsed};

use crate::error::Problem;
use crate::value::Value;

/// `%emit_templates`: Rust expressions by name.
pub(crate) struct Templates(HashMap<String, Expr>);

impl Templates {
    pub(crate) fn read(templates: Option<&Value>) -> Result<Self, Problem> {
        let entries = templates.map_or(Ok(&[][..]), Value::entries)?.iter();
        let read = |(name, code): &(Value, Value)| {
            Ok((name.text()?.to_owned(), code.rust("an expression")?))
        };
        entries.map(read).collect::<Result<_, _>>().map(Self)
    }
}

/// One instruction of an `emit`, as the arguments of `format!`.
#[derive(Default)]
pub(crate) struct Line {
    pub(crate) format: String,
    pub(crate) arguments: Vec<Expr>,
}

/// One field of an `encode`, as a method call.
pub(crate) struct Field {
    pub(crate) name: Ident,
    pub(crate) argument: Option<Expr>,
}

/// What `%name` may mean in one node.
pub(crate) struct Scope<'a> {
    pub(crate) templates: &'a Templates,
    pub(crate) locals: Vec<&'a Ident>,
}

#[derive(Clone)]
enum Piece<'a> {
    Character(char),
    Name(&'a str),
    Separator,
}

impl Scope<'_> {
    pub(crate) fn read_emit(&self, emit: &Value) -> Result<Vec<Line>, Problem> {
        let lines = emit.text()?.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.map(|line| self.read_line(emit, line)).collect()
    }

    fn read_line(&self, emit: &Value, text: &str) -> Result<Line, Problem> {
        let escape =
            alt(('%'.map(Piece::Character), '.'.value(Piece::Separator), word.map(Piece::Name)));
        let piece = alt((preceded('%', escape), none_of('%').map(Piece::Character)));
        let pieces: Vec<Piece<'_>> = preceded(('.', space0), repeat(0.., piece))
            .parse(text)
            .map_err(|_| emit.problem(format!("`{text}` is not `.` and an instruction")))?;
        let mut line = Line::default();
        for piece in pieces {
            match piece {
                Piece::Character(brace @ ('{' | '}')) => line.format.extend([brace; 2]),
                Piece::Character(character) => line.format.push(character),
                Piece::Separator => {}
                Piece::Name(name) => {
                    line.format.push_str("{}");
                    line.arguments.push(self.resolve(emit, name)?);
                }
            }
        }
        Ok(line)
    }

    /// Instructions are separated by `;`. Each is fields such as `wide` or `opcode(0x2B)`.
    pub(crate) fn read_encode(&self, encode: &Value) -> Result<Vec<Vec<Field>>, Problem> {
        let argument = delimited('(', (opt('%'), word).take(), ')');
        let field = delimited(multispace0, (word, opt(argument)), multispace0);
        let instructions: Vec<Vec<(&str, Option<&str>)>> =
            separated(1.., repeat::<_, _, Vec<_>, _, _>(1.., field), ';')
                .parse(encode.text()?)
                .map_err(|error| {
                    let rest = &error.input()[error.offset()..];
                    encode.problem(format!("expected `field` or `field(argument)` at `{rest}`"))
                })?;
        let read_field = |&(name, argument): &(&str, Option<&str>)| {
            let name = syn::parse_str(name)
                .map_err(|_| encode.problem(format!("`{name}` cannot name a field")))?;
            let argument = argument.map(|text| self.read_argument(encode, text)).transpose()?;
            Ok(Field { name, argument })
        };
        instructions.iter().map(|fields| fields.iter().map(read_field).collect()).collect()
    }

    fn read_argument(&self, encode: &Value, text: &str) -> Result<Expr, Problem> {
        if let Some(name) = text.strip_prefix('%') {
            return self.resolve(encode, name);
        }
        let number: syn::LitInt = syn::parse_str(text)
            .map_err(|_| encode.problem(format!("`{text}` is neither a number nor a `%name`")))?;
        Ok(parse_quote!(#number))
    }

    fn resolve(&self, place: &Value, name: &str) -> Result<Expr, Problem> {
        if let Some(code) = self.templates.0.get(name) {
            Ok(code.clone())
        } else if self.locals.iter().any(|&local| local == name) {
            let local = format_ident!("{name}");
            Ok(parse_quote!(#local))
        } else {
            Err(place.problem(format!("`%{name}` is no template, input, output or attribute")))
        }
    }
}

fn word<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    take_while(1.., |c: char| c.is_ascii_alphanumeric() || c == '_').parse_next(input)
}
