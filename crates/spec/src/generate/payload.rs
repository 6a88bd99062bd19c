//! Writes a type for the attributes of each node that has `cmp_attr` or `hash_func`.
//!
//! Value numbering compares and hashes operators, so it follows that type's `Eq` and `Hash`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Ident, Index};

use crate::check::{NodeSpec, Payload, Spec};

/// The name of the node's type, if it needs one.
pub(super) fn wrapper(NodeSpec { name, payload, .. }: &NodeSpec<'_>) -> Option<Ident> {
    (payload.comparison.is_some() || payload.hash.is_some()).then(|| format_ident!("{name}Payload"))
}

pub(super) fn types(spec: &Spec<'_>) -> TokenStream {
    spec.nodes.iter().filter_map(|node| Some(definition(&wrapper(node)?, &node.payload))).collect()
}

fn definition(name: &Ident, Payload { fields, comparison, hash, .. }: &Payload) -> TokenStream {
    let kinds: Vec<TokenStream> = fields.iter().map(|(_, kind)| quote!(#kind)).collect();
    let members = |owner: TokenStream| -> Vec<TokenStream> {
        (0..fields.len()).map(Index::from).map(|index| quote!(#owner.#index)).collect()
    };
    let (own, others) = (members(quote!(self)), members(quote!(other)));
    let (kind, a, b) = (bundle(&kinds), bundle(&own), bundle(&others));
    let differ = comparison.as_ref().map_or(quote!(a != b), |body| quote!(#(#body)*));
    // Attributes that `cmp_attr` finds equal may differ in any bit, so by default none is hashed.
    let hashed = hash.as_ref().map_or(quote!(()), |function| quote!(#function(#a)));
    let format = vec!["{:?}"; fields.len()].join(", ");
    quote! {
        #[derive(Clone, Copy)]
        pub(crate) struct #name(#(#kinds),*);

        #[allow(unused_variables, clippy::all)]
        const _: () = {
            impl PartialEq for #name {
                fn eq(&self, other: &Self) -> bool {
                    let differ = |a: #kind, b: #kind| -> bool { #differ };
                    !differ(#a, #b)
                }
            }

            impl Eq for #name {}

            impl std::hash::Hash for #name {
                fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                    std::hash::Hash::hash(&#hashed, hasher);
                }
            }

            impl std::fmt::Debug for #name {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    write!(f, #format #(, #own)*)
                }
            }
        };
    }
}

/// One item as itself, and any other number as a tuple.
fn bundle(items: &[TokenStream]) -> TokenStream {
    match items {
        [single] => single.clone(),
        _ => quote!((#(#items),*)),
    }
}
