//! Modules that are loaded into memory and linked to Rust.

use pelamis_backend::{Library, host_abi};
use pelamis_graph::linkage::entry_trampoline;
use pelamis_graph::runtime::Value;
use pelamis_graph::{Module, Rep, Symbol};

use crate::support::OPTIONS;

const CALLER: &str = "
import divide
import trampoline
data entry = @trampoline
descriptor divide = runtime(Word, Word) -> Word, Word throws
function main: dispatch(Word) -> Word, Word throws {
  divisor = Parameter[0, Word, _] start
  quotient = Call[divide] @entry, 17, divisor, @divide, 2, 404
  remainder = Projection[1, Word] quotient
  Return[2] 0, quotient, remainder
}";

#[repr(C)]
struct Outcome {
    result: i64,
    exception: i64,
}

extern "C" fn divide(
    count: i64,
    &[left, right]: &[i64; 2],
    context: i64,
    remainder: &mut i64,
) -> Outcome {
    assert_eq!(count, 2);
    *remainder = left.checked_rem(right).unwrap_or(0);
    Outcome {
        result: left.checked_div(right).unwrap_or(0),
        exception: if right == 0 { context } else { 0 },
    }
}

#[test]
fn the_entry_trampoline_calls_a_c_function() {
    let mut module = Module::parse(CALLER, host_abi()).unwrap();
    module
        .functions
        .push((Symbol::new("trampoline"), entry_trampoline(host_abi(), &[Rep::Word; 2], true)));
    let load = |imports| Library::load(&module, OPTIONS, imports, |_, _| unreachable!());
    assert_eq!(load(&[]).err().unwrap().to_string(), "`divide` is not defined");

    let imports = [(Symbol::new("divide"), divide as *const ())];
    let library = load(&imports).unwrap();
    // SAFETY: `divide` takes what the trampoline passes.
    let call = |divisor| unsafe { library.call(Symbol::new("main"), &[Value::Word(divisor)]) };
    assert_eq!([5, 0].map(|it| call(it).unwrap().to_string()), ["return 3 2", "throw 404"]);
}
