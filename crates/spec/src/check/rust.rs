//! Parses the pieces of Rust in a description, and refuses what the generator could not print.

use proc_macro2::TokenStream;
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit::Visit;
use syn::{Attribute, Block, Expr, Ident, Item, Macro, Path, Stmt, Token, Type};

use crate::diagnostic::Problem;
use crate::limits;
use crate::perl::Value;

/// A name and its type.
pub(crate) type Parameter = (Ident, Type);

impl Value {
    pub(super) fn identifier(&self) -> Result<Ident, Problem> {
        let text = self.text()?;
        identifier(text).ok_or_else(|| self.problem(format!("`{text}` is not a name in Rust")))
    }

    pub(super) fn expression(&self) -> Result<Expr, Problem> {
        self.rust("an expression", Expr::parse, |finder, it| finder.visit_expr(it))
    }

    pub(super) fn rust_type(&self) -> Result<Type, Problem> {
        self.rust("a type", Type::parse, |finder, it| finder.visit_type(it))
    }

    pub(super) fn path(&self) -> Result<Path, Problem> {
        self.rust("a path", Path::parse_mod_style, |_, _| {})
    }

    /// The inside of a block, which may end in a value.
    pub(super) fn block(&self) -> Result<Vec<Stmt>, Problem> {
        self.rust("the inside of a block", Block::parse_within, |finder, statements: &Vec<Stmt>| {
            statements.iter().for_each(|statement| finder.visit_stmt(statement));
        })
    }

    /// Statements that others can follow.
    pub(super) fn statements(&self) -> Result<Vec<Stmt>, Problem> {
        let mut statements = self.block()?;
        match statements.last_mut() {
            Some(Stmt::Expr(_, semicolon)) => *semicolon = Some(Default::default()),
            Some(Stmt::Macro(call)) => call.semi_token = Some(Default::default()),
            _ => {}
        }
        Ok(statements)
    }

    pub(super) fn parameters(&self) -> Result<Vec<Parameter>, Problem> {
        let one = |input: ParseStream<'_>| {
            let (name, _, kind) = (input.parse()?, input.parse::<Token![:]>()?, input.parse()?);
            Ok((name, kind))
        };
        let list = move |input: ParseStream<'_>| {
            Ok(input.parse_terminated(one, Token![,])?.into_iter().collect())
        };
        self.rust("a list of `name: Type`", list, |finder, list: &Vec<Parameter>| {
            list.iter().for_each(|(_, kind)| finder.visit_type(kind));
        })
    }

    fn rust<T>(
        &self,
        what: &str,
        parser: impl Parser<Output = T>,
        search: impl FnOnce(&mut Unprintable, &T),
    ) -> Result<T, Problem> {
        let (text, found) = (self.code()?, &mut Unprintable(false));
        let parsed = parser.parse_str(text).ok().filter(|parsed| {
            search(found, parsed);
            !found.0
        });
        parsed.ok_or_else(|| self.problem(format!("`{text}` is not {what} in Rust")))
    }

    /// Text that goes into the generated source.
    pub(super) fn code(&self) -> Result<&str, Problem> {
        let (text, limit) = (self.text()?, limits::RUST_BYTES);
        if text.len() > limit {
            return Err(
                self.problem(format!("this code is longer than the limit of {limit} bytes"))
            );
        }
        Ok(text)
    }
}

/// Only ASCII, and nothing raw, since other names are made from it.
fn identifier(text: &str) -> Option<Ident> {
    let plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (plain && text.len() <= limits::RUST_BYTES).then(|| syn::parse_str(text).ok())?
}

/// Finds items, attributes, and the unstable syntax that is kept as bare tokens.
struct Unprintable(bool);

impl Visit<'_> for Unprintable {
    fn visit_token_stream(&mut self, _: &TokenStream) {
        self.0 = true;
    }

    fn visit_item(&mut self, _: &Item) {
        self.0 = true;
    }

    fn visit_attribute(&mut self, _: &Attribute) {
        self.0 = true;
    }

    fn visit_macro(&mut self, _: &Macro) {}
}
