//! Checks the two keys that say what a node turns into: `emit` for text and `encode` for bytes.
//!
//! In both, `%name` is an entry of `%emit_templates`, or one of the node's `ins`, `outs` or `attr`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use syn::{Expr, Ident, parse_quote};
use winnow::ascii::{multispace0, space0};
use winnow::combinator::{alt, delimited, opt, preceded, repeat, separated};
use winnow::token::{none_of, take_while};
use winnow::{Parser, Result as Parsed};

use crate::diagnostic::Problem;
use crate::limits::{self, Expansion};
use crate::perl::{Record, Value};

/// `%emit_templates`: Rust expressions by name, each with the length of its text.
pub(super) struct Templates {
    expressions: BTreeMap<String, (Expr, usize)>,
    expansion: RefCell<Expansion>,
}

impl Templates {
    pub(super) fn read(templates: Option<&Value>) -> Result<Self, Problem> {
        let entries = templates.map_or(Ok(&[][..]), Value::entries)?.iter();
        let read = |(name, code): &(Value, Value)| {
            Ok((name.text()?.to_owned(), (code.expression()?, code.text()?.len())))
        };
        let expressions = entries.map(read).collect::<Result<_, _>>()?;
        Ok(Self { expressions, expansion: RefCell::default() })
    }
}

/// A node's instructions.
#[derive(Clone)]
pub(crate) struct Code {
    pub(crate) text: Vec<Line>,
    /// One for each line, or none at all.
    pub(crate) bytes: Vec<Vec<Field>>,
}

impl Code {
    /// `None` if the node has neither key. `locals` are its operands and attributes.
    pub(super) fn read(
        keys: &Record<'_>,
        templates: &Templates,
        locals: Vec<&Ident>,
    ) -> Result<Option<Self>, Problem> {
        let scope = Scope { templates, locals };
        let Some(encode) = keys.get("encode") else {
            let text = keys.get("emit").map(|emit| scope.read_emit(emit)).transpose()?;
            return Ok(text.map(|text| Self { text, bytes: Vec::new() }));
        };
        let (text, bytes) = (scope.read_emit(keys.require("emit")?)?, scope.read_encode(encode)?);
        if text.len() != bytes.len() {
            let cause = "`emit` and `encode` differ in their number of instructions";
            return Err(encode.problem(cause));
        }
        Ok(Some(Self { text, bytes }))
    }
}

/// One instruction of an `emit`, as the arguments of `format!`.
#[derive(Clone, Default)]
pub(crate) struct Line {
    pub(crate) format: String,
    pub(crate) arguments: Vec<Expr>,
}

/// One field of an `encode`, as a method call.
#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) name: Ident,
    pub(crate) argument: Option<Expr>,
}

/// What `%name` may mean in one node.
struct Scope<'a> {
    templates: &'a Templates,
    locals: Vec<&'a Ident>,
}

#[derive(Clone)]
enum Piece<'a> {
    Character(char),
    Name(&'a str),
    Separator,
}

impl Scope<'_> {
    fn read_emit(&self, emit: &Value) -> Result<Vec<Line>, Problem> {
        let lines = emit.code()?.lines().map(str::trim).filter(|line| !line.is_empty());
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
    fn read_encode(&self, encode: &Value) -> Result<Vec<Vec<Field>>, Problem> {
        let argument = delimited('(', (opt('%'), word).take(), ')');
        let field = delimited(multispace0, (word, opt(argument)), multispace0);
        let instructions: Vec<Vec<(&str, Option<&str>)>> =
            separated(1.., repeat::<_, _, Vec<_>, _, _>(1.., field), ';')
                .parse(encode.code()?)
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
        let Templates { expressions, expansion } = self.templates;
        if let Some((expression, bytes)) = expressions.get(name) {
            expansion.borrow_mut().add(bytes * limits::SYNTAX_PER_BYTE, place.span)?;
            return Ok(expression.clone());
        }
        let local = self.locals.iter().find(|&&local| local == name).ok_or_else(|| {
            let known =
                self.locals.iter().map(ToString::to_string).chain(expressions.keys().cloned());
            let cause = format!("`%{name}` is no template, input, output or attribute");
            place.problem(cause).suggesting(name, known)
        })?;
        Ok(parse_quote!(#local))
    }
}

fn word<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    take_while(1.., |c: char| c.is_ascii_alphanumeric() || c == '_').parse_next(input)
}
