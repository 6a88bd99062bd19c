//! Functions and data that refer to one another by name.

use rustc_hash::FxHashSet;

use crate::{Common, Graph, Operator, Symbol, VerifyError, runtime};

/// What is evaluated, loaded or written as one object file. A RelocatableConstant names a member.
#[derive(Clone)]
#[non_exhaustive]
pub struct Module<O> {
    /// The functions.
    pub functions: Vec<(Symbol, Graph<O>)>,
    /// Writable arrays of 64-bit words.
    pub data: Vec<(Symbol, Vec<Datum>)>,
}

/// What a word of data holds at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    /// These bits.
    Word(i64),
    /// The address of a function or of data.
    Address(Symbol),
}

/// Why a module is malformed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModuleError {
    /// Two members have this name.
    #[error("`{0}` is defined twice")]
    Duplicate(Symbol),
    /// A member has the name of a function of the [`runtime`].
    #[error("`{0}` belongs to the run time")]
    Reserved(Symbol),
    /// This function is malformed.
    #[error("in `{0}`: {1}")]
    Function(Symbol, VerifyError),
}

impl<O> Default for Module<O> {
    fn default() -> Self {
        Self { functions: Vec::new(), data: Vec::new() }
    }
}

impl<O: Operator> Module<O> {
    /// The function of this name.
    pub fn function(&self, name: Symbol) -> Option<&Graph<O>> {
        self.functions.iter().find(|(known, _)| *known == name).map(|(_, graph)| graph)
    }

    /// The names of the functions and then of the data.
    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.functions.iter().map(|(name, _)| *name).chain(self.data.iter().map(|(name, _)| *name))
    }

    /// The symbols that the module names but does not define, those of the [`runtime`] aside.
    pub fn imports(&self) -> Vec<Symbol> {
        let in_code = self.functions.iter().flat_map(|(_, graph)| {
            graph.reachable().into_iter().filter_map(|node| match graph.common(node)? {
                Common::RelocatableConstant(symbol, _) => Some(symbol),
                _ => None,
            })
        });
        let in_data =
            self.data.iter().flat_map(|(_, words)| words).filter_map(|datum| match *datum {
                Datum::Address(symbol) => Some(symbol),
                Datum::Word(_) => None,
            });
        let mut known: FxHashSet<Symbol> = self.names().chain(runtime::SYMBOLS).collect();
        let mut imports: Vec<Symbol> =
            in_code.chain(in_data).filter(|&it| known.insert(it)).collect();
        imports.sort_unstable();
        imports
    }

    /// Checks that the names differ, and verifies each function.
    pub fn verify(&self) -> Result<(), ModuleError> {
        let mut seen = FxHashSet::default();
        if let Some(name) = self.names().find(|&name| !seen.insert(name)) {
            return Err(ModuleError::Duplicate(name));
        }
        if let Some(name) = self.names().find(|name| runtime::RESERVED.contains(name)) {
            return Err(ModuleError::Reserved(name));
        }
        self.functions.iter().try_for_each(|(name, graph)| {
            graph.verify().map_err(|cause| ModuleError::Function(*name, cause))
        })
    }
}
