//! Resumes the innermost generator of a chain of `yield from`, without running the others.
//!
//! Their frames are linked meanwhile, and stand at the instruction that sends, as if they had run.

use super::{Reply, Turn};
use crate::{Class, Continuation, Control, Ending, Frame, Interpreter, Object, Toll};

/// How many units the instruction that sends takes up. The `yield` follows it.
const SEND_LENGTH: u32 = 1 + cfg!(Py_3_12) as u32;
/// How many slots lie above the delegate.
const ABOVE_DELEGATE: usize = cfg!(Py_3_15) as usize;

impl Turn {
    /// The same turn of the generator to which this one delegates, if that is ready for it.
    #[inline(always)]
    pub fn delegate(self) -> Option<Self> {
        let frame = self.is_delegating().then(|| self.frame())?;
        let delegate = frame.slots().iter().nth_back(ABOVE_DELEGATE)?.get().object()?;
        let is_open =
            delegate.class() == Class::generator() && !Interpreter::is_watched_alone(frame.code());
        is_open.then(|| Self::new(self.thread, delegate, self.value))?
    }

    /// Takes the turn, passing it down through at most `depth` generators. `take` is offered each
    /// turn that has code to run. No tool may be watching.
    #[inline(always)]
    pub fn relay(self, depth: i32, take: impl Fn(Self) -> Option<Reply>) -> Reply {
        let (thread, mut innermost, mut waiting) = (self.thread, self, 0);
        while let Some(delegate) = innermost.delegate().filter(|_| waiting < depth) {
            innermost.begin();
            innermost.frame().return_to_send();
            (innermost, waiting) = (delegate, waiting + 1);
        }
        let take = |turn: Self| take(turn).unwrap_or_else(|| turn.interpret());
        let mut reply = take(innermost);
        while waiting > 0 {
            let mut outer = Self::under_way(thread);
            let is_unseen = !Interpreter::is_watched(thread, outer.frame().code());
            waiting -= 1;
            reply = match reply {
                Reply::Yielded(item) if is_unseen => {
                    outer.yield_again();
                    while waiting > 0 {
                        outer = Self::under_way(thread);
                        if Interpreter::is_watched_alone(outer.frame().code()) {
                            break;
                        }
                        outer.yield_again();
                        waiting -= 1;
                    }
                    Reply::Yielded(item)
                }
                // Asking a generator that has ended gives this again, so its own code can do that.
                Reply::Returned(result) if is_unseen && *result == Object::none() => {
                    outer.yield_again();
                    take(outer)
                }
                reply => outer.leave_to_interpreter(reply),
            };
        }
        reply
    }

    #[inline(always)]
    fn yield_again(self) {
        self.frame().0.position.update(|send| send.wrapping_add(SEND_LENGTH as usize));
        self.suspend();
    }

    /// Does the rest of what the instruction that sends would, and has the interpreter go on.
    #[cold]
    fn leave_to_interpreter(self, reply: Reply) -> Reply {
        let frame = self.frame();
        let yields_at = frame.offset().expect("it is under way") + SEND_LENGTH;
        let continuation = match reply {
            Reply::Yielded(item) => {
                frame.push_result(item);
                Continuation::At(yields_at)
            }
            Reply::Returned(result) => {
                if cfg!(not(Py_3_12)) {
                    frame.release_top();
                }
                frame.push_result(result);
                let distance = frame
                    .code()
                    .with_instructions(|code| code[2 * (yields_at - SEND_LENGTH) as usize + 1]);
                Continuation::At(yields_at + u32::from(distance))
            }
            Reply::Raised => Continuation::Raise,
        };
        self.thread.paying(Toll::INTERPRETER, || self.hand_over(Ending::Left(continuation)))
    }
}

impl Frame {
    /// Moves a frame that is suspended within a `yield from` back to the instruction that sends.
    #[inline(always)]
    fn return_to_send(self) {
        let distance = SEND_LENGTH as usize + usize::from(cfg!(Py_3_13));
        self.0.position.update(|position| position.wrapping_sub(distance));
    }
}
