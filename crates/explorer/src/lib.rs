//! Writes a compiler's stages as one self-contained HTML page: source, steps, the graph after each
//! pass, and assembly. It knows no source language and no instruction set.
//!
//! A front end fills a [`Page`] with plain data, taking [`Graphs`] as its passes run. Source
//! positions tie the panes together, and each [`Place`] says what one means.
//!
//! Blocks are laid out here, when the page is written. The scripts in `page/` do the rest, and
//! show all text as text.

#![forbid(unsafe_code)]

mod graphs;
mod html;
mod layout;
mod page;
mod picture;

pub use graphs::Graphs;
pub use page::{Assembly, Departure, Function, Page, Place, Step, Version};
