//! Compiles a module into memory, links it, and calls its functions from Rust.

mod invoker;
pub(crate) mod services;

use std::cell::Cell;
use std::sync::Arc;

use memmap2::{Mmap, MmapMut};
use pelamis_graph::linkage::CallDescriptor;
use pelamis_graph::runtime::{self, Completion, Value};
use pelamis_graph::{CapturedFrame, Datum, Exit, Machine, Module, Symbol};
use rustc_hash::FxHashMap;

use crate::code::{ALIGNMENT, Assembled};
use crate::exits::Handler;
use crate::{Code, Error, Options, assemble};
use services::Heap;

/// A module as native code, whose data lasts from call to call.
///
/// What its functions allocate is freed when it is dropped.
pub struct Library {
    code: Mmap,
    functions: FxHashMap<Symbol, Function>,
    data: FxHashMap<Symbol, Vec<Cell<i64>>>,
    /// For each descriptor, the code that calls such a function from C.
    invokers: FxHashMap<&'static CallDescriptor, Code>,
    heap: Heap,
}

struct Function {
    offset: usize,
    descriptor: &'static CallDescriptor,
    assembled: Assembled,
}

impl Library {
    /// Verifies, compiles and links a module. `imports` are the addresses of what it names but does
    /// not define, the [`runtime`] aside.
    ///
    /// A function that leaves through a frame state ends as `on_deoptimize` says. If that panics,
    /// or ends in a way that the function's descriptor rules out, the process aborts.
    pub fn load(
        module: &Module<Machine>,
        options: Options,
        imports: &[(Symbol, *const ())],
        on_deoptimize: impl Fn(Exit, CapturedFrame) -> Completion + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        module.verify()?;
        let options = options.unwinding(false);
        let handler: Handler = Arc::new(on_deoptimize);
        let (mut functions, mut invokers) = (FxHashMap::default(), FxHashMap::default());
        let mut size = 0;
        for (name, graph) in &module.functions {
            let (assembled, descriptor) =
                (assemble(graph, options, Some(handler.clone()))?, graph.descriptor());
            let offset = size;
            size = (size + assembled.bytes.len()).next_multiple_of(ALIGNMENT);
            functions.insert(*name, Function { offset, descriptor, assembled });
            if !invokers.contains_key(descriptor) {
                invokers.insert(
                    descriptor,
                    Code::new(assemble(&invoker::invoker(descriptor), options, None)?)?,
                );
            }
        }
        let sizes = [(runtime::INVALIDATED, 1)]
            .into_iter()
            .chain(module.data.iter().map(|(name, it)| (*name, it.len())));
        let data: FxHashMap<_, _> =
            sizes.map(|(name, words)| (name, vec![Cell::new(0); words])).collect();

        // The code is followed by a word for the address of each symbol.
        let mut addresses: FxHashMap<Symbol, *const ()> =
            services::all().chain(imports.iter().copied()).collect();
        addresses.extend(data.iter().map(|(&name, words)| (name, words.as_ptr().cast())));
        let mut memory = MmapMut::map_anon(size + 8 * (addresses.len() + functions.len()))?;
        addresses.extend(
            functions.iter().map(|(&name, it)| (name, memory[it.offset..].as_ptr().cast())),
        );
        link_code(&mut memory, size, &functions, &addresses)?;
        for (name, words) in &module.data {
            for (cell, &datum) in data[name].iter().zip(words) {
                cell.set(match datum {
                    Datum::Word(word) => word,
                    Datum::Address(symbol) => {
                        addresses.get(&symbol).ok_or(Error::Undefined(symbol))?.expose_provenance()
                            as i64
                    }
                });
            }
        }
        Ok(Self { code: memory.make_exec()?, functions, data, invokers, heap: Heap::default() })
    }

    /// The address of a function, to call as its descriptor says. Traps and allocation work only
    /// under [`Self::call`].
    pub fn entry(&self, name: Symbol) -> Option<*const u8> {
        Some(self.code[self.functions.get(&name)?.offset..].as_ptr())
    }

    /// The words of the module's data of this name, or of [`runtime::INVALIDATED`].
    pub fn data(&self, name: Symbol) -> Option<&[Cell<i64>]> {
        self.data.get(&name).map(Vec::as_slice)
    }

    /// Calls a function. A closure is one more argument, after those that its descriptor lists.
    ///
    /// # Safety
    ///
    /// Native code checks nothing. The call must be one that has a meaning: it touches only memory
    /// that it may, calls each function as that expects, and fits on the stack. No trap may pass
    /// through an import that has anything to clean up.
    pub unsafe fn call(&self, name: Symbol, arguments: &[Value]) -> Result<Completion, Error> {
        let &Function { offset, descriptor, .. } =
            self.functions.get(&name).ok_or(Error::Undefined(name))?;
        if !descriptor.takes(arguments) {
            return Err(Error::Arguments(name));
        }
        let mut words: Vec<u64> = arguments.iter().map(|argument| argument.bits()).collect();
        words.resize(words.len().max(descriptor.returned().count()), 0);
        let (invoker, target) = (self.invokers[descriptor].entry(), self.code[offset..].as_ptr());
        // SAFETY: the invoker is that of the target's descriptor, and `words` has room for both the
        // arguments and the results. The caller vouches for what the target does.
        let trapped = unsafe { services::run(&self.heap, invoker, target, words.as_mut_ptr()) };
        Ok(trapped.map_or_else(|| descriptor.decode(&words), Completion::Trap))
    }
}

/// Writes the functions into `memory`, and from `table` on the addresses that they load.
fn link_code(
    memory: &mut [u8],
    table: usize,
    functions: &FxHashMap<Symbol, Function>,
    addresses: &FxHashMap<Symbol, *const ()>,
) -> Result<(), Error> {
    let mut write = |at: usize, bytes: &[u8]| memory[at..at + bytes.len()].copy_from_slice(bytes);
    let mut places = FxHashMap::default();
    for (place, (&name, address)) in (table..).step_by(8).zip(addresses) {
        write(place, &address.expose_provenance().to_le_bytes());
        places.insert(name, place);
    }
    for Function { offset, assembled, .. } in functions.values() {
        write(*offset, &assembled.bytes);
        for relocation in &assembled.relocations {
            let place =
                places.get(&relocation.symbol).ok_or(Error::Undefined(relocation.symbol))?;
            let field = offset + relocation.offset;
            write(field, &(((place - field) as i64 + relocation.addend) as i32).to_le_bytes());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host_abi;

    #[test]
    fn a_library_registers_no_unwind_tables_even_if_asked() {
        let text = "function f: c(Word) -> Word {\n  Return[1] 0, 7\n}";
        let module = Module::parse(text, host_abi()).unwrap();
        let options = Options::new().unwinding(true);
        let library = Library::load(&module, options, &[], |_, _| unreachable!()).unwrap();
        let tables = Vec::from_iter(library.invokers.values().map(Code::unwind_tables));
        assert_eq!(tables, [None]);
    }
}
