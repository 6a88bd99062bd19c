//! Writes the Rust for a checked description.
//!
//! The output holds the register tables, the operator enum with its rows, constraints, bytes and
//! text, a module `make` of constructors and, for tests, `samples`. The module that
//! includes it supplies the attribute types, the graph's types, `Constraints`, `Input`,
//! `Requirement`, `Operands`, `Encoding`, `Buffer` and, for tests, `Sample`.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use crate::Spec;
use crate::node::{Code, NodeSpec, Placement};
use crate::output::{Field, Line};
use crate::registers::{Mode, Requirement, Role};

pub(crate) fn source(spec: &Spec) -> String {
    let Spec { arch, nodes, .. } = spec;
    let registers = register_tables(spec);
    let rows = nodes.iter().map(row);
    let constraints = nodes.iter().map(constraints);
    let fragile = nodes.iter().filter(|node| node.fragile).map(pattern);
    let bytes = code_arms(nodes, |code| code.bytes.iter().map(|fields| encoding(fields)).collect());
    let text = code_arms(nodes, |code| code.text.iter().map(text_line).collect());
    let constructors = nodes.iter().filter(|node| node.has_constructor);
    let constructors = constructors.map(|node| constructor(arch, node));
    let samples = nodes.iter().filter(|node| node.code.is_some()).map(sample);
    let file = quote! {
        #registers

        pelamis_graph::operators! {
            /// The target's nodes.
            pub(crate) enum #arch embeds Common { #(#rows)* }
        }

        #[allow(unused_variables)]
        impl #arch {
            /// Where the node's operands must be. A common node has none of its own.
            fn described_constraints(self) -> Option<&'static Constraints> {
                match self {
                    Self::Common(_) => None,
                    #(#constraints)*
                }
            }

            /// The `exit` attribute of a fragile node.
            fn described_exit(self) -> Option<Exit> {
                match self {
                    #(Self::#fragile => Some(exit),)*
                    _ => None,
                }
            }

            /// Appends the node's bytes.
            fn encode(self, operands: &Operands<'_>, buffer: &mut Buffer) {
                match self {
                    #bytes
                    _ => unreachable!("{self} has no `encode`"),
                }
            }

            /// Appends the node's assembly text, a string for each instruction.
            fn write_text(self, operands: &Operands<'_>, lines: &mut Vec<String>) {
                match self {
                    #text
                    _ => unreachable!("{self} has no `emit`"),
                }
            }

            /// Every node that has an `encode`, with attributes drawn from `random`.
            #[cfg(test)]
            fn samples(random: &mut fastrand::Rng) -> Vec<Self> {
                Vec::from([#(#samples),*])
            }
        }

        /// A constructor for each node.
        mod make {
            use super::*;

            #(#constructors)*
        }
    };
    prettyplease::unparse(&syn::parse2(file).expect("the fragments were checked as Rust"))
}

fn register_tables(spec: &Spec) -> TokenStream {
    let allocated = || spec.classes.iter().filter(|class| !class.manual);
    let names = allocated().map(|class| {
        let table = format_ident!("{}_NAMES", class.name.to_uppercase());
        let names = class.registers.iter().map(|register| &register.name);
        quote!(const #table: &[&str] = &[#(#names),*];)
    });
    let having = |role| {
        let registers = allocated().flat_map(|class| {
            let chosen = (0..).zip(&class.registers).filter(move |(_, it)| it.role == role);
            chosen.map(|(number, _)| register(class.mode, number))
        });
        quote!(&[#(#registers),*])
    };
    let (caller_saved, callee_saved) = (having(Role::CallerSave), having(Role::CalleeSave));
    quote! {
        #(#names)*
        const CALLER_SAVED: &[Register] = #caller_saved;
        const CALLEE_SAVED: &[Register] = #callee_saved;
    }
}

fn register(mode: Mode, number: u8) -> TokenStream {
    match mode {
        Mode::Word => quote!(Register::General(#number)),
        Mode::Float => quote!(Register::Float(#number)),
    }
}

fn rep(mode: Mode) -> TokenStream {
    match mode {
        Mode::Word => quote!(Rep::Word),
        Mode::Float => quote!(Rep::Float),
    }
}

/// The fields of the node's variant. A variable arity comes first, as the number of extra inputs.
fn fields(node: &NodeSpec) -> Vec<(Ident, TokenStream)> {
    let extra = node.variable.then(|| (format_ident!("extra"), quote!(u32)));
    let attributes = node.attributes.iter().map(|(name, kind)| (name.clone(), quote!(#kind)));
    extra.into_iter().chain(attributes).collect()
}

/// The node's variant, with what `field` makes of each field's name and type.
fn variant(node: &NodeSpec, field: impl Fn(&Ident, &TokenStream) -> TokenStream) -> TokenStream {
    let (name, fields) = (&node.name, fields(node));
    let items = fields.iter().map(|(name, kind)| field(name, kind));
    if fields.is_empty() { quote!(#name) } else { quote!(#name(#(#items),*)) }
}

fn pattern(node: &NodeSpec) -> TokenStream {
    variant(node, |name, _| quote!(#name))
}

fn documentation(node: &NodeSpec) -> Option<TokenStream> {
    node.comment.as_ref().map(|comment| quote!(#[doc = #comment]))
}

fn row(node: &NodeSpec) -> TokenStream {
    let named = Literal::usize_unsuffixed(node.inputs.len());
    let values = match (node.variable, node.inputs.len()) {
        (true, 0) => quote!(extra),
        (true, _) => quote!(#named + extra),
        (false, _) => quote!(#named),
    };
    let inspects = quote!(Info::effect(#values).with(Properties::PURE));
    let mut info = match node.placement {
        Placement::Floats => quote!(Info::new([#values, 0, 0], [0; 3]).with(Properties::PURE)),
        Placement::AfterChecks => inspects,
        Placement::AfterWrites => quote!(#inspects.reading(AliasSet::ALL)),
        Placement::Pinned => quote!(Info::effect(#values).writing(AliasSet::ALL)),
        Placement::Forks => quote!(Info::new([#values, 0, 1], [0, 0, 2])),
    };
    info.extend(node.mode.map(rep).map(|rep| quote!(.yields(#rep))));
    info.extend(node.commutative.then(|| quote!(.with(Properties::COMMUTATIVE))));
    info.extend(node.fragile.then(|| quote!(.exits())));
    let (doc, variant) = (documentation(node), variant(node, |name, kind| quote!(#name: #kind)));
    quote!(#doc #variant => #info,)
}

fn requirement(requirement: Requirement) -> TokenStream {
    let (kind, argument) = match requirement {
        Requirement::Nowhere => return quote!(Requirement::Nowhere),
        Requirement::Manual => return quote!(Requirement::Manual),
        Requirement::Register(mode) => (quote!(Register), rep(mode)),
        Requirement::RegisterOrMemory(mode) => (quote!(RegisterOrMemory), rep(mode)),
        Requirement::Fixed(mode, number) => (quote!(Fixed), register(mode, number)),
        Requirement::Reuse(input) => (quote!(Reuse), quote!(#input)),
    };
    quote!(Requirement::#kind(#argument))
}

fn constraints(node: &NodeSpec) -> TokenStream {
    let inputs = node.inputs.iter().enumerate().map(|(index, input)| {
        let requirement = requirement(input.constraint.requirement);
        let late =
            node.outputs.iter().any(|output| output.constraint.differs_from.contains(&index));
        quote!(Input { requirement: #requirement, late: #late })
    });
    let outputs = node.outputs.iter().map(|output| requirement(output.constraint.requirement));
    let (pattern, rematerialized) = (pattern(node), node.rematerialized);
    quote! {
        Self::#pattern => Some(&Constraints {
            inputs: &[#(#inputs),*],
            outputs: &[#(#outputs),*],
            rematerialized: #rematerialized,
        }),
    }
}

/// A match arm for each node that has code, with its operands bound to their names.
fn code_arms(nodes: &[NodeSpec], body: impl Fn(&Code) -> TokenStream) -> TokenStream {
    let arm = |node: &NodeSpec| {
        let (pattern, body) = (pattern(node), body(node.code.as_ref()?));
        let inputs = node.inputs.iter().enumerate().map(|(index, input)| {
            let name = &input.name;
            quote!(let #name = operands.inputs[#index];)
        });
        let result = node.outputs.first().map(|output| &output.name).into_iter();
        Some(quote!(Self::#pattern => { #(#inputs)* #(let #result = operands.result;)* #body }))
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

fn sample(node: &NodeSpec) -> TokenStream {
    let variant = variant(node, |_, _| quote!(Sample::sample(random)));
    quote!(Self::#variant)
}

fn constructor(arch: &Ident, node: &NodeSpec) -> TokenStream {
    let name = Ident::new_raw(&snake_case(&node.name.to_string()), node.name.span());
    let inputs: Vec<&Ident> = node.inputs.iter().map(|input| &input.name).collect();
    let state: Vec<_> = node.fragile.then(|| quote!(frame_state)).into_iter().collect();
    let attributes = node.attributes.iter().map(|(name, kind)| quote!(#name: #kind));
    let (rest, count, operands) = if node.variable {
        (
            quote!(rest: &[Node],),
            quote!(let extra = rest.len() as u32;),
            quote!([&[#(#inputs),*], rest #(, &[#state])*].concat()),
        )
    } else {
        (quote!(), quote!(), quote!([#(#inputs,)* #(#state)*]))
    };
    let (method, result) = match node.placement {
        Placement::Floats => (quote!(pure), quote!(Node)),
        Placement::Forks => (quote!(fork), quote!([Edge; 2])),
        _ => (quote!(effect), quote!(Node)),
    };
    let (doc, variant) = (documentation(node), pattern(node));
    quote! {
        #doc
        #[allow(clippy::too_many_arguments)]
        pub(super) fn #name(
            builder: &mut Builder<#arch>,
            #(#inputs: Node,)* #rest #(#state: Node,)* #(#attributes),*
        ) -> #result {
            #count
            builder.#method(#arch::#variant, &#operands)
        }
    }
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for character in name.chars() {
        if character.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(character.to_ascii_lowercase());
    }
    snake
}
