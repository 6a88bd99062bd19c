//! The two ends of a turn whose code is built into the loop that asks for it.
//!
//! In between the generator runs as ever, with its frame innermost. Native code takes over the
//! references in the slots, and supplies the `None` that is sent.

use super::top::Top;
use super::{Reply, Turn, is_ready};
use crate::mirror::{PyFunctionObject, Ref};
use crate::{
    Continuation, Control, Ending, Frame, Interpreter, Object, Owned, Raised, Thread, ffi,
};

/// The turn that a loop over `iterator` is about to ask for, if it could be built in.
#[inline(always)]
pub(crate) fn find(thread: Thread, iterator: Object) -> Option<Turn> {
    let value = Object::none();
    let generator = iterator.exactly().filter(|&it| is_ready(it, value))?;
    Some(Turn { thread, generator, value }).filter(|turn| {
        turn.can_run()
            && !turn.frame().is_disturbed()
            && !Interpreter::is_watched_alone(turn.frame().code())
    })
}

impl Turn {
    /// The function that made the generator, if that still has its code. A chain of `yield from`
    /// is better [relayed](Turn::relay), and gives none.
    pub(crate) fn function_to_inline(self) -> Option<Ref<PyFunctionObject>> {
        let function = self.frame().0.function.get().object()?.exactly::<PyFunctionObject>()?;
        (function.func_code.get() == self.frame().code() && self.delegate().is_none())
            .then_some(function)
    }
}

/// Starts a turn, if `iterator` is a generator that goes on at `offset` in the code at that address.
#[inline(always)]
pub fn begin(thread: Thread, iterator: Object, code: i64, offset: u32) -> Option<Frame> {
    let turn = find(thread, iterator)?;
    let frame = turn.frame();
    (frame.code().address() == code && turn.offset() == offset).then(|| {
        #[cfg(not(Py_3_12))]
        frame.shed_unused_object();
        frame.open();
        turn.begin();
        frame
    })
}

/// Ends the turn at a `yield`, with the frame filled `depth` slots beyond its locals.
#[inline(always)]
pub fn suspend(thread: Thread, depth: u32) {
    let turn = Turn::under_way(thread, &Top::of(thread));
    turn.frame().seal(depth);
    turn.suspend();
}

/// Ends the generator, whose frame has no object. Gives up its reference to its function.
#[inline(always)]
pub fn end(thread: Thread) {
    Turn::under_way(thread, &Top::of(thread)).end();
}

/// Has the interpreter take the rest of the turn, and returns any item.
pub fn finish(thread: Thread, continuation: Continuation) -> Result<Option<Owned>, Raised> {
    match Turn::under_way(thread, &Top::of(thread)).hand_over(Ending::Left(continuation)) {
        Reply::Yielded(item) => Ok(Some(item)),
        Reply::Returned(result) => {
            if let Some(frame) = thread.frame().filter(|_| *result != Object::none()) {
                ffi::_PyGen_SetStopIterationValue(*result);
                Interpreter::report_stop(thread, frame);
                ffi::PyErr_Clear();
            }
            Ok(None)
        }
        Reply::Raised => Err(Raised),
    }
}
