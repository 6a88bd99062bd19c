//! Writes the methods that turn a node with its operands into assembly text and into bytes.

use proc_macro2::TokenStream;
use quote::quote;

use super::operator::{pattern, variant};
use crate::check::{Code, Field, Line, NodeSpec, Spec, Yield};

pub(super) fn methods(Spec { arch, nodes, .. }: &Spec<'_>) -> TokenStream {
    let text = arms(nodes, |code| code.text.iter().map(text_line).collect());
    let has_bytes = nodes.iter().flat_map(|node| &node.code).any(|code| !code.bytes.is_empty());
    let byte_methods = has_bytes.then(|| byte_methods(nodes));
    quote! {
        #[allow(unused_variables, clippy::all)]
        impl #arch {
            /// Appends the node's assembly text, a string for each instruction.
            fn write_text(self, operands: &Operands<'_>, lines: &mut Vec<String>) {
                match self {
                    #text
                    _ => unreachable!("{self} has no `emit`"),
                }
            }

            #byte_methods
        }
    }
}

fn byte_methods(nodes: &[NodeSpec<'_>]) -> TokenStream {
    let bytes = arms(nodes, |code| code.bytes.iter().map(|fields| encoding(fields)).collect());
    let samples = nodes.iter().filter(|node| node.code.is_some());
    let samples = samples.map(|node| variant(node, |_| quote!(Sample::sample(random))));
    quote! {
        /// Appends the node's bytes.
        fn encode(self, operands: &Operands<'_>, buffer: &mut Buffer) {
            match self {
                #bytes
                _ => unreachable!("{self} has no `encode`"),
            }
        }

        /// Every node that has an `encode`, with attributes drawn from `random`.
        #[cfg(test)]
        fn samples(random: &mut fastrand::Rng) -> Vec<Self> {
            Vec::from([#(Self::#samples),*])
        }
    }
}

/// A match arm for each node that has code, with its operands bound to their names.
fn arms(nodes: &[NodeSpec<'_>], body: impl Fn(&Code) -> TokenStream) -> TokenStream {
    let arm = |node: &NodeSpec<'_>| {
        let (pattern, body) = (pattern(node), body(node.code.as_ref()?));
        let inputs = node.operands.inputs.iter().enumerate().map(|(index, input)| {
            let name = &input.name;
            quote!(let #name = operands.inputs[#index];)
        });
        let results = node.operands.results().iter().enumerate().map(|(index, result)| {
            let name = &result.name;
            match node.operands.yields {
                Yield::Tuple(_) => quote!(let #name = operands.results[#index];),
                _ => quote!(let #name = operands.result;),
            }
        });
        Some(quote!(Self::#pattern => { #(#inputs)* #(#results)* #body }))
    };
    nodes.iter().filter_map(arm).collect()
}

fn encoding(fields: &[Field]) -> TokenStream {
    let calls = fields.iter().map(|Field { name, argument }| quote!(.#name(#argument)));
    quote!(Encoding::default() #(#calls)* .write(buffer);)
}

fn text_line(Line { format, arguments }: &Line) -> TokenStream {
    quote!(lines.push(std::fmt::format(format_args!(#format #(, #arguments)*)));)
}
