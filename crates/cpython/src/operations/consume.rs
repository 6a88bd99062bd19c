//! Calls of the built-ins that consume a generator, which is run ahead of them in batches.

use super::{Operands, Outcome, call};
use crate::generator::{self, Appetite, Batch, Taker};
use crate::{Code, Object};

/// A call of such a built-in.
pub struct Consumption {
    generator: Object,
    appetite: Appetite,
}

impl Operands {
    /// What the call consumes, if the generator's code `is_wanted`.
    #[inline(always)]
    pub fn consumption(&self, is_wanted: impl FnOnce(Code) -> bool) -> Option<Consumption> {
        let (&callable, arguments) = self.rest(self.find_callable()).split_first()?;
        let &generator = arguments.last()?;
        generator::code_to_run(generator).filter(|&code| is_wanted(code))?;
        Some(Consumption { generator, appetite: Appetite::of_call(callable, arguments)? })
    }
}

/// `callee, generator -> result`
#[inline(never)]
pub fn consume<T: Taker>(operands: Operands, consumption: Consumption) -> Outcome {
    let Some(batch) = Batch::open::<T>(consumption.generator, consumption.appetite) else {
        return call::call(operands, None);
    };
    let _generator = operands.take_one(operands.count - 1);
    operands.put(operands.count - 1, Some(batch.object().retain()));
    let outcome = call::call(operands, None);
    batch.close();
    outcome
}
