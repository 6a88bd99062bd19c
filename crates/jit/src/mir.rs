//! Makes the MIR of a code object, for the compiler and for `pelamis.mir` alike.

use pelamis_cpython::{Code, VERSION};
use pelamis_mir::{Bytecode, Error, Function};

pub(crate) fn build(code: Code) -> Result<Function, Error> {
    pelamis_mir::build(&Bytecode {
        version: VERSION,
        code: &code.instructions(),
        exception_table: &code.exception_table(),
        local_count: code.local_count(),
    })
}
