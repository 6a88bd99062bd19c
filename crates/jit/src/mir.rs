//! Makes the MIR of a code object, for the compiler and for `pelamis.mir` alike.

use pelamis_cpython::{Code, Object, VERSION, allocate};
use pelamis_mir::{Bytecode, Constant, Error, Function};

pub(crate) fn build(code: Code) -> Result<Function, Error> {
    pelamis_mir::build(&Bytecode {
        version: VERSION,
        code: &code.instructions(),
        exception_table: &code.exception_table(),
        local_count: code.local_count(),
    })
}

/// The value of a literal, which lasts as long as the code.
pub(crate) fn constant(code: Code, constant: Constant) -> Object {
    match constant {
        Constant::Pooled(index) => code.constant(index),
        Constant::Small(value) => *allocate::int(value.into()),
        Constant::Common(index) => Code::common_constant(index),
    }
}
