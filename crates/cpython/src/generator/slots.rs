//! Has the slots through which C code resumes generators and coroutines ask native code first.
//!
//! That covers every built-in that consumes one. It slows each turn a little, but no call. The types are shared by
//! all interpreters, and the slots are never given back.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use super::{Batch, Reply, Turn};
use crate::mirror::{Sender, Unary};
use crate::state::interpreter;
use crate::{Class, Object, Owned, Thread, breaker, ffi};

/// What turns are offered to.
pub trait Taker {
    /// Takes a turn, or leaves it to the interpreter with `None`.
    fn take(turn: Turn) -> Option<Reply>;

    /// Likewise, and may go on past each `yield` whose item the batch takes.
    fn fill(turn: Turn, batch: &Batch) -> Option<Reply>;
}

/// CPython's own functions.
struct Interception {
    next: Unary,
    /// Generators and coroutines have the same.
    send: Sender,
}

/// From now on, offers turns to `T`.
pub fn intercept<T: Taker>() {
    interception();
    Class::generator().0.tp_iternext.set(Some(next::<T>));
    for class in [Class::generator(), Class::coroutine()] {
        class.0.tp_as_async.get().into_iter().for_each(|it| it.am_send.set(Some(send::<T>)));
    }
}

#[inline(always)]
fn interception() -> &'static Interception {
    static OWN: OnceLock<Interception> = OnceLock::new();
    OWN.get_or_init(|| {
        let class = Class::generator().0;
        let send = class.tp_as_async.get().and_then(|methods| methods.am_send.get());
        let (next, send) = class.tp_iternext.get().zip(send).expect("generators can be resumed");
        Interception { next, send }
    })
}

#[inline(always)]
pub(super) fn offer_turn(
    generator: Object,
    value: Object,
    take: impl FnOnce(Turn) -> Option<Reply>,
) -> Option<Reply> {
    let thread = Thread::current();
    let is_ours = std::ptr::eq(&*thread.0.interp, interpreter()) && thread.0.tracing.get() == 0;
    let turn = is_ours.then(|| Turn::new(thread, generator, value))??;
    let reply = thread.natively(
        #[inline(always)]
        || take(turn),
    )?;
    breaker::settle(thread);
    Some(reply)
}

extern "C" fn next<T: Taker>(generator: Object) -> Option<Owned> {
    match offer_turn(
        generator,
        Object::none(),
        #[inline(always)]
        |turn| T::take(turn),
    ) {
        Some(Reply::Yielded(item)) => return Some(item),
        Some(Reply::Returned(result)) if *result != Object::none() => {
            ffi::_PyGen_SetStopIterationValue(*result);
        }
        Some(_) => {}
        None => return (interception().next)(generator),
    }
    None
}

extern "C" fn send<T: Taker>(
    generator: Object,
    value: Object,
    result: &mut MaybeUninit<Option<Owned>>,
) -> c_int {
    let (status, object) = match offer_turn(
        generator,
        value,
        #[inline(always)]
        |turn| T::take(turn),
    ) {
        Some(Reply::Yielded(item)) => (1, Some(item)),
        Some(Reply::Returned(value)) => (0, Some(value)),
        Some(Reply::Raised) => (-1, None),
        None => return (interception().send)(generator, value, result),
    };
    result.write(object);
    status
}

/// Resumes a generator as CPython does.
#[inline]
pub(super) fn send_plainly(generator: Object, value: Object) -> Reply {
    let mut result = MaybeUninit::new(None);
    let status = (interception().send)(generator, value, &mut result);
    // SAFETY: it was initialized above.
    let result = unsafe { result.assume_init() };
    result.map_or(Reply::Raised, if status > 0 { Reply::Yielded } else { Reply::Returned })
}
