//! Writes what the back end's stages and the drawer of graphs ask about each node.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::operator::pattern;
use super::registers::register;
use super::rep;
use crate::check::{NodeSpec, Requirement, Spec, Yield};

pub(super) fn methods(spec @ Spec { arch, nodes, flags, .. }: &Spec<'_>) -> TokenStream {
    let descriptions = nodes.iter().map(|node| description(node, flags));
    let fragile = nodes.iter().filter(|node| node.flags.fragile).map(pattern);
    let projection =
        spec.has_tuples().then(|| quote!(Self::Projection(index, _) => Some(index as usize),));
    quote! {
        /// The condition flags, in the order of their bits in a `FlagSet`.
        #[allow(dead_code)]
        const CONDITION_FLAGS: &[&str] = &[#(#flags),*];

        #[allow(unused_variables, clippy::all)]
        impl TargetNode for #arch {
            const CALLER_SAVED: RegisterSet = RegisterSet::of(CALLER_SAVED);
            const ALLOCATABLE: RegisterSet = Self::CALLER_SAVED.union(RegisterSet::of(CALLEE_SAVED));

            fn description(self) -> Option<&'static description::Description> {
                use pelamis_graph::Drawing;
                use description::{Description, FlagSet, Input, Requirement, State};
                match self {
                    #(#descriptions)*
                    _ => None,
                }
            }

            fn exit(self) -> Option<pelamis_graph::Exit> {
                match self {
                    Self::Common(Common::Deoptimize(exit)) => Some(exit),
                    #(Self::#fragile => Some(exit),)*
                    _ => None,
                }
            }

            fn projection(self) -> Option<usize> {
                match self {
                    #projection
                    _ => None,
                }
            }
        }
    }
}

fn description(node: &NodeSpec<'_>, condition_flags: &[&str]) -> TokenStream {
    let NodeSpec { flags, operands, latency, .. } = node;
    let inputs = operands.inputs.iter().filter_map(|input| {
        let (requirement, late) = (requirement(input.requirement?), input.late);
        Some(quote!(Input { requirement: #requirement, late: #late }))
    });
    let outputs = operands
        .outputs
        .iter()
        .map(|output| output.requirement.map_or(quote!(Requirement::AnyRegister), requirement));
    let modifies = |name| node.modified_flags.iter().any(|flag| flag.text() == Ok(name));
    let bits = condition_flags.iter().rfold(0, |bits, &name| bits << 1 | u32::from(modifies(name)));
    let (pattern, state) = (pattern(node), format_ident!("{}", format!("{:?}", node.state)));
    let is_tuple = matches!(operands.yields, Yield::Tuple(_));
    let (interprocedural, high_level) = (flags.interprocedural, flags.high_level);
    let (constant_like, unspillable) = (flags.constant_like, flags.unspillable);
    let rematerializable = flags.rematerializable;
    let (outside_blocks, absent) = (flags.outside_blocks, flags.absent);
    let labels = operands.inputs.iter().filter(|_| flags.labeled).map(|it| it.name.to_string());
    quote! {
        Self::#pattern => Some(&Description {
            inputs: &[#(#inputs),*],
            outputs: &[#(#outputs),*],
            is_tuple: #is_tuple,
            state: State::#state,
            latency: #latency,
            modified_flags: FlagSet(#bits),
            interprocedural: #interprocedural,
            high_level: #high_level,
            constant_like: #constant_like,
            rematerializable: #rematerializable,
            unspillable: #unspillable,
            drawing: Drawing {
                input_labels: &[#(#labels),*],
                outside_blocks: #outside_blocks,
                absent: #absent,
            },
        }),
    }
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

/// A constant for the place of each input and each output.
pub(super) fn indices(spec: &Spec<'_>) -> TokenStream {
    let constants = spec.nodes.iter().filter(|node| !node.is_twin).flat_map(|node| {
        let sides = [("n", &node.operands.inputs), ("pn", &node.operands.outputs)];
        sides.into_iter().flat_map(move |(prefix, operands)| {
            operands.iter().enumerate().map(move |(index, operand)| {
                let name = format!("{prefix}_{}_{}", node.snake_case(), operand.name);
                let name = format_ident!("{}", name.to_uppercase());
                quote!(pub(super) const #name: usize = #index;)
            })
        })
    });
    quote! {
        /// The place of each input, as `N_NODE_NAME`, and of each output, as `PN_NODE_NAME`.
        #[allow(dead_code)]
        mod index {
            #(#constants)*
        }
    }
}
