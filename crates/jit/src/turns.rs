//! Takes the turns of generators and coroutines that C code resumes.

use pelamis_cpython::generator::{Reply, Taker, Turn};
use pelamis_cpython::native_stack;
use pelamis_optimizer::Entry;

use crate::entry::{self, DEPTH_MARGIN};
use crate::record::Record;

pub(crate) struct Turns;

impl Taker for Turns {
    #[inline(always)]
    fn take(turn: Turn) -> Option<Reply> {
        let record = hot_record(turn)?;
        if turn.delegate().is_some() { relay(turn, record) } else { run(turn, record) }
    }
}

#[inline(always)]
fn hot_record<'a>(turn: Turn) -> Option<&'a Record> {
    Record::of(turn.frame().code()).filter(|record| record.is_hot())
}

#[inline(never)]
fn relay(turn: Turn, record: &Record) -> Option<Reply> {
    let depth = turn.thread.remaining_depth() - DEPTH_MARGIN;
    entry::can_enter(turn.thread, turn.frame(), record).then(|| turn.relay(depth, run_inner))
}

#[inline(never)]
fn run_inner(turn: Turn) -> Option<Reply> {
    run(turn, hot_record(turn)?)
}

#[inline(always)]
fn run(turn: Turn, record: &Record) -> Option<Reply> {
    let (thread, frame, stack_limit) = (turn.thread, turn.frame(), native_stack::limit());
    let entry = turn.can_run().then_some(Entry::Resume(turn.offset()))?;
    let version = entry::version_for(thread, frame, record, entry, stack_limit)?;
    Some(turn.run(|| entry::run(thread, frame, record, &version, stack_limit)))
}
