//! How long code is traced before it is compiled, and what each thing that it does counts for.

use crate::runtime::RUNTIME;

pub(crate) struct Pace {
    pub(crate) first_warmup: u32,
    /// After a version is discarded.
    pub(crate) later_warmup: u32,
    /// After an instruction has run for the first time. A path that is missed costs a compilation.
    pub(crate) warmup_after_news: u32,
    pub(crate) instruction: u32,
    pub(crate) call_or_iteration: u32,
    /// Bounds the windows that code can open if they are spent on its callees.
    pub(crate) window: u32,
}

const COUNTED: Pace = Pace {
    first_warmup: 100,
    later_warmup: 5,
    warmup_after_news: 0,
    instruction: 0,
    call_or_iteration: 1,
    window: 0,
};

const SAMPLED: Pace = Pace {
    first_warmup: 4_000,
    later_warmup: 1_500,
    warmup_after_news: 3_000,
    instruction: 1,
    call_or_iteration: 25,
    window: 400,
};

impl Pace {
    pub(crate) fn current() -> &'static Self {
        if RUNTIME.mode().counts() { &COUNTED } else { &SAMPLED }
    }
}
