//! Writes the operator enum, with what the graph knows of each node.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, parse_quote};

use super::payload::wrapper;
use super::{documentation, rep};
use crate::check::{Arity, NodeSpec, Parameter, Spec, State, Yield};

pub(super) fn table(spec @ Spec { arch, nodes, .. }: &Spec<'_>) -> TokenStream {
    let rows = nodes.iter().map(|node| {
        let mut fields = shape(node);
        match wrapper(node) {
            Some(wrapper) => fields.push((parse_quote!(payload), parse_quote!(#wrapper))),
            None => fields.extend_from_slice(&node.payload.fields),
        }
        let variant = named(node, fields.iter().map(|(name, kind)| quote!(#name: #kind)));
        let (doc, info) = (documentation(node), info(node));
        quote!(#doc #variant => #info,)
    });
    let projection = spec.has_tuples().then(|| {
        quote! {
            /// One output of a tuple.
            Projection(index: u32, mode: pelamis_graph::Rep) => Info::pure(1, mode),
        }
    });
    quote! {
        pelamis_graph::operators! {
            /// The target's nodes.
            pub(crate) enum #arch embeds Common { #(#rows)* #projection }
        }
    }
}

/// The fields that come before the payload: the number of further inputs, and the mode.
fn shape(node: &NodeSpec<'_>) -> Vec<Parameter> {
    let extra = (node.operands.arity != Arity::Fixed).then(|| ("extra", parse_quote!(u32)));
    let mode = node.has_mode_parameter().then(|| ("mode", parse_quote!(pelamis_graph::Rep)));
    extra.into_iter().chain(mode).map(|(name, kind)| (format_ident!("{name}"), kind)).collect()
}

/// The node's variant as a value or a pattern, with what `field` makes of each field's name.
pub(super) fn variant(node: &NodeSpec<'_>, field: impl Fn(&Ident) -> TokenStream) -> TokenStream {
    let mut items: Vec<TokenStream> = shape(node).iter().map(|(name, _)| field(name)).collect();
    let payload = node.payload.fields.iter().map(|(name, _)| field(name));
    match wrapper(node) {
        Some(wrapper) => items.push(quote!(#wrapper(#(#payload),*))),
        None => items.extend(payload),
    }
    named(node, items.into_iter())
}

fn named(node: &NodeSpec<'_>, items: impl ExactSizeIterator<Item = TokenStream>) -> TokenStream {
    let name = &node.name;
    if items.len() == 0 { quote!(#name) } else { quote!(#name(#(#items),*)) }
}

/// The node's variant, with each field bound to its name.
pub(super) fn pattern(node: &NodeSpec<'_>) -> TokenStream {
    variant(node, |name| quote!(#name))
}

fn info(node: &NodeSpec<'_>) -> TokenStream {
    let NodeSpec { flags, operands, .. } = node;
    let named = Literal::usize_unsuffixed(operands.inputs.len());
    let values = match (operands.arity, operands.inputs.len()) {
        (Arity::Fixed, _) => quote!(#named),
        (_, 0) => quote!(extra),
        _ => quote!(#named + extra),
    };
    let mut info = match node.state {
        _ if flags.forking => quote!(Info::new([#values, 0, 1], [0, 0, 2])),
        _ if flags.ends_block => quote!(Info::new([#values, 1, 1], [0, 0, 1])),
        _ if !node.is_on_path() => quote!(Info::new([#values, 0, 0], [0; 3])),
        State::Floats | State::ExceptionPinned => quote!(Info::effect(#values)),
        State::MemoryPinned => quote!(Info::effect(#values).reading(AliasSet::ALL)),
        State::Pinned => quote!(Info::effect(#values).writing(AliasSet::ALL)),
    };
    let value = match &operands.yields {
        Yield::Nothing => None,
        Yield::Value(mode) => Some(rep(*mode)),
        Yield::AnyMode => Some(quote!(mode)),
        // As a value, a tuple is its first result.
        Yield::Tuple(modes) => Some(rep(modes[0])),
    };
    let droppable = node.state != State::Pinned && !flags.kept;
    info.extend(droppable.then(|| quote!(.with(Properties::PURE))));
    info.extend(value.map(|rep| quote!(.yields(#rep))));
    info.extend(flags.commutative.then(|| quote!(.with(Properties::COMMUTATIVE))));
    info.extend(flags.fragile.then(|| quote!(.exits())));
    info
}
