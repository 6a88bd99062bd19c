//! Resumes the innermost generator of a chain of `yield from`, without running the others.
//!
//! Their frames are linked meanwhile, and stand at the instruction that sends, as if they had run.

use super::top::Top;
use super::{Reply, Turn};
use crate::{Class, Continuation, Control, Ending, Frame, Interpreter, Object, Thread, Toll};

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
        is_open.then(|| Self::unpolled(self.thread, delegate, self.value))?
    }

    /// Takes the turn, passing it down through at most `depth` generators. `take` is offered each
    /// turn that has code to run. No tool may be watching.
    #[inline(always)]
    pub fn relay(self, depth: i32, take: impl Fn(Self) -> Option<Reply>) -> Reply {
        let (thread, mut innermost, mut waiting) = (self.thread, self, 0);
        let mut top = Top::of(thread);
        while let Some(delegate) = innermost.delegate().filter(|_| waiting < depth) {
            innermost.begin_on(&mut top);
            innermost.frame().return_to_send();
            (innermost, waiting) = (delegate, waiting + 1);
        }
        top.store(thread);
        loop {
            let mut reply = take(innermost).unwrap_or_else(|| innermost.interpret());
            innermost = loop {
                if waiting == 0 {
                    return reply;
                }
                let mut top = Top::of(thread);
                let outer = Self::under_way(thread, &top);
                let is_unseen = !Interpreter::is_watched(thread, outer.frame().code());
                waiting -= 1;
                match &reply {
                    Reply::Yielded(_) if is_unseen => {
                        outer.yield_again(&mut top);
                        waiting = Self::pass_item_up(thread, &mut top, waiting);
                        top.store(thread);
                    }
                    // Asking a generator that has ended gives this again, so its own code can do that.
                    Reply::Returned(result) if is_unseen && **result == Object::none() => {
                        outer.yield_again(&mut top);
                        top.store(thread);
                        break outer;
                    }
                    _ => reply = outer.leave_to_interpreter(reply),
                }
            };
        }
    }

    /// Suspends the generators that wait, as far as one that a tool watches. Says how many are left.
    #[inline(always)]
    fn pass_item_up(thread: Thread, top: &mut Top, mut waiting: i32) -> i32 {
        while waiting > 0 {
            let outer = Self::under_way(thread, top);
            if Interpreter::is_watched_alone(outer.frame().code()) {
                break;
            }
            outer.yield_again(top);
            waiting -= 1;
        }
        waiting
    }

    #[inline(always)]
    fn yield_again(self, top: &mut Top) {
        self.frame().0.position.update(|send| send.wrapping_add(SEND_LENGTH as usize));
        self.suspend_from(top);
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
