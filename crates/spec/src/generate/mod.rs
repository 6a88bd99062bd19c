//! Writes the Rust for a checked description.
//!
//! The output holds the register tables, the operator enum with its rows, descriptions, text and
//! bytes, and the modules `index` and `make`. The module that includes it supplies the attribute
//! types, the back end's module `description`, `Operands`, and for bytes `Encoding`, `Buffer` and,
//! in tests, `Sample`.

mod code;
mod constructor;
mod description;
mod operator;
mod payload;
mod registers;

use proc_macro2::TokenStream;
use quote::quote;

use crate::check::{Mode, NodeSpec, Spec};
use crate::diagnostic::{Problem, Span};

pub(crate) fn source(spec: &Spec<'_>) -> Result<String, Problem> {
    let parts = [
        registers::tables(spec),
        operator::table(spec),
        payload::types(spec),
        description::methods(spec),
        description::indices(spec),
        code::methods(spec),
        constructor::module(spec),
    ];
    let file = syn::parse2(parts.into_iter().collect()).map_err(|error| {
        Problem::new(Span::at(0), format!("the pieces of Rust do not fit together: {error}"))
    })?;
    Ok(prettyplease::unparse(&file))
}

fn rep(mode: Mode) -> TokenStream {
    match mode {
        Mode::Word => quote!(pelamis_graph::Rep::Word),
        Mode::Float => quote!(pelamis_graph::Rep::Float),
        Mode::Vector => quote!(pelamis_graph::Rep::Vector),
    }
}

fn documentation(node: &NodeSpec<'_>) -> Option<TokenStream> {
    node.comment.map(|comment| quote!(#[doc = #comment]))
}
