//! Writes the names of the registers, and who saves each.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::check::{Mode, Role, Spec};

pub(super) fn tables(spec: &Spec<'_>) -> TokenStream {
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

pub(super) fn register(mode: Mode, number: u8) -> TokenStream {
    match mode {
        Mode::Word => quote!(Register::General(#number)),
        Mode::Float | Mode::Vector => quote!(Register::Float(#number)),
    }
}
