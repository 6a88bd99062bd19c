//! Takes the turns of generators and coroutines that C code resumes.

use pelamis_cpython::generator::{Reply, Turn};
use pelamis_cpython::native_stack;
use pelamis_optimizer::Entry;

use crate::entry;
use crate::record::Record;

/// `None` leaves the turn to the interpreter.
pub(crate) fn take(turn: Turn) -> Option<Reply> {
    let record = Record::of(turn.frame().code()).filter(|record| record.is_hot())?;
    take_within(turn, record, native_stack::limit())
}

fn take_within(mut turn: Turn, record: &Record, stack_limit: usize) -> Option<Reply> {
    let (thread, frame, offset) = (turn.thread, turn.frame(), turn.offset());
    let step = record.analysis()?.step(offset).filter(|step| step.resumes)?;
    if let Some(delegation) = &step.delegation
        && let Some(delegate) = turn.delegate(delegation)
        && entry::can_enter_above(thread, frame, record, stack_limit)
    {
        let resume = || {
            let inner = Record::of(delegate.frame().code()).filter(|record| record.is_hot());
            let reply = inner.and_then(|inner| take_within(delegate, inner, stack_limit));
            reply.unwrap_or_else(|| delegate.interpret())
        };
        match turn.relay(delegation, resume) {
            Ok(reply) => return Some(reply),
            Err(rest) => turn = rest,
        }
        return Some(run(turn, record, offset, stack_limit).unwrap_or_else(|| turn.interpret()));
    }
    run(turn, record, offset, stack_limit)
}

#[inline(never)]
fn run(turn: Turn, record: &Record, offset: u32, stack_limit: usize) -> Option<Reply> {
    let (thread, frame) = (turn.thread, turn.frame());
    let entry = turn.can_run().then_some(Entry::Resume(offset))?;
    let version = entry::version_for(thread, frame, record, entry, stack_limit)?;
    Some(turn.run(|| entry::run(thread, frame, record, &version, stack_limit)))
}
