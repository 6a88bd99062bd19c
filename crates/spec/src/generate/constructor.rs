//! Writes the function that adds each node to a graph.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use super::operator::pattern;
use super::{documentation, rep};
use crate::check::{Arity, Constructor, NodeSpec, Parameter, Payload, Spec, Yield};

pub(super) fn module(Spec { arch, nodes, .. }: &Spec<'_>) -> TokenStream {
    let functions =
        nodes.iter().filter_map(|it| Some(function(arch, it, it.constructor.as_ref()?)));
    quote! {
        /// A constructor for each node.
        #[allow(unused_mut, clippy::all)]
        mod make {
            use super::*;

            #(#functions)*
        }
    }
}

fn function(arch: &Ident, node: &NodeSpec<'_>, constructor: &Constructor) -> TokenStream {
    let name = Ident::new_raw(&node.snake_case(), Span::call_site());
    let leading = constructor.arguments.as_deref().map_or_else(|| defaults(node), declare);
    let attributes = declare(&node.payload.parameters);
    let (mut result, mut body) = (result_type(node), add_to_graph(arch, node));
    let mut builder = Some(quote!(builder: &mut Builder<#arch>,));
    if node.operands.arity == Arity::Dynamic {
        // The builder is needed only once the last input is known.
        let signature = builder.take();
        body = quote!(description::Growing::new(move |#signature rest: &[Node]| { #body }));
        result = quote!(description::Growing<#arch, #result>);
    }
    let body = match &constructor.body {
        Some(statements) => quote!(#(#statements)*),
        None => initialize(&node.payload).into_iter().chain(body).collect(),
    };
    let (doc, optional) = (documentation(node), node.is_twin.then(|| quote!(#[allow(dead_code)])));
    quote! {
        #doc
        #optional
        pub(super) fn #name(#builder #leading #attributes) -> #result {
            #body
        }
    }
}

fn declare(parameters: &[Parameter]) -> TokenStream {
    parameters.iter().map(|(name, kind)| quote!(#name: #kind,)).collect()
}

/// The parameters of a node without `args`.
fn defaults(node: &NodeSpec<'_>) -> TokenStream {
    let inputs = node.operands.inputs.iter().map(|input| &input.name);
    let rest = (node.operands.arity == Arity::Variable).then(|| quote!(rest: &[Node],));
    let frame_state = node.flags.fragile.then(|| quote!(frame_state: Node,));
    let mode = node.has_mode_parameter().then(|| quote!(mode: pelamis_graph::Rep,));
    quote!(#(#inputs: Node,)* #rest #frame_state #mode)
}

fn initialize(Payload { parameters, structure, initializer, .. }: &Payload) -> TokenStream {
    let members = parameters.iter().map(|(name, _)| name).filter(|name| *name != "exit");
    let members: Vec<&Ident> = members.collect();
    let attr = structure.as_ref().map(|structure| match initializer {
        None if !members.is_empty() => quote!(let attr = #structure { #(#members),* };),
        _ => quote!(let mut attr = #structure::default();),
    });
    let statements = initializer.iter().flatten();
    quote!(#attr #(#statements)*)
}

fn result_type(node: &NodeSpec<'_>) -> TokenStream {
    match &node.operands.yields {
        _ if node.flags.forking => quote!([pelamis_graph::Edge; 2]),
        _ if node.flags.ends_block => quote!(()),
        Yield::Tuple(modes) => {
            let count = modes.len();
            quote!([Node; #count])
        }
        _ => quote!(Node),
    }
}

fn add_to_graph(arch: &Ident, node: &NodeSpec<'_>) -> TokenStream {
    let NodeSpec { flags, operands, .. } = node;
    let inputs: Vec<&Ident> = operands.inputs.iter().map(|input| &input.name).collect();
    let frame_state = flags.fragile.then(|| quote!(frame_state));
    let (prelude, edges) = match operands.arity {
        Arity::Fixed if flags.commutative => (
            quote!(let [#(#inputs),*] = description::order_operands(builder, [#(#inputs),*]);),
            quote!([#(#inputs,)* #frame_state]),
        ),
        Arity::Fixed => (quote!(), quote!([#(#inputs,)* #frame_state])),
        Arity::Variable | Arity::Dynamic => (
            quote!(let extra = rest.len() as u32;),
            quote!([&[#(#inputs),*], rest, &[#frame_state]].concat()),
        ),
    };
    let method = match () {
        () if flags.forking => quote!(fork),
        () if flags.ends_block => quote!(terminate),
        () if node.is_on_path() => quote!(effect),
        () => quote!(pure),
    };
    let variant = pattern(node);
    let added = quote!(builder.#method(#arch::#variant, &#edges));
    let Yield::Tuple(modes) = &operands.yields else { return quote!(#prelude #added) };
    let projections = (0_u32..).zip(modes).map(|(index, &mode)| {
        let rep = rep(mode);
        quote!(builder.pure(#arch::Projection(#index, #rep), &[tuple]))
    });
    quote! {
        #prelude
        let tuple = #added;
        [#(#projections),*]
    }
}
