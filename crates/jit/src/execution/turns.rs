//! Takes the turns of generators and coroutines that C code resumes.

use pelamis_cpython::generator::{Batch, Reply, Taker, Turn};
use pelamis_cpython::native_stack;
use pelamis_optimizer::Entry;

use super::activation::Activation;
use super::entry::{self, DEPTH_MARGIN};
use crate::record::Record;

pub(crate) struct Turns;

impl Taker for Turns {
    #[inline(always)]
    fn take(turn: Turn) -> Option<Reply> {
        let record = hot_record(turn)?;
        if turn.delegate().is_some() { relay(turn, record) } else { resume(turn, record) }
    }

    #[inline(always)]
    fn fill(turn: Turn, batch: &Batch) -> Option<Reply> {
        let record = hot_record(turn)?;
        match turn.delegate() {
            Some(_) => relay(turn, record),
            None => run(turn, record, Entry::Batch(turn.offset()), Some(batch)),
        }
    }
}

#[inline(always)]
fn hot_record<'a>(turn: Turn) -> Option<&'a Record> {
    Record::of(turn.frame().code()).filter(|record| record.is_hot())
}

#[inline(always)]
fn relay(turn: Turn, record: &Record) -> Option<Reply> {
    let depth = turn.thread.remaining_depth() - DEPTH_MARGIN;
    entry::can_enter(turn.thread, turn.frame(), record).then(
        #[inline(always)]
        || {
            turn.relay(
                depth,
                #[inline(always)]
                |turn| resume(turn, hot_record(turn)?),
            )
        },
    )
}

#[inline(always)]
fn resume(turn: Turn, record: &Record) -> Option<Reply> {
    record.wants_turns().then_some(())?;
    run(turn, record, Entry::Resume(turn.offset()), None)
}

#[inline(always)]
fn run(turn: Turn, record: &Record, entry: Entry, batch: Option<&Batch>) -> Option<Reply> {
    let (thread, frame, stack_limit) = (turn.thread, turn.frame(), native_stack::limit());
    turn.can_run().then_some(())?;
    let version = entry::version_for(thread, frame, record, entry, stack_limit)?;
    Some(turn.run(
        #[inline(always)]
        || {
            let mut activation = Activation::new(thread, frame, record, &version, stack_limit);
            activation.batch = batch;
            entry::run(activation)
        },
    ))
}
