//! The interpreter's frames: their slots and their position.

use std::cell::Cell;
use std::mem::offset_of;

use crate::mirror::{_PyInterpreterFrame, OWNED_BY_FRAME_OBJECT, PyDictObject, Ref};
use crate::stack_ref::StackRef;
use crate::unwinding::Origin;
use crate::{Code, Object, Owned, allocate};

/// Before 3.13 a frame that is handed to the interpreter goes on after its position, not at it.
const RESUMES_AFTER: usize = !cfg!(Py_3_13) as usize;

/// An interpreter frame.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Frame(pub(crate) Ref<_PyInterpreterFrame>);

/// How the interpreter goes on with a frame that it is handed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Continuation {
    /// With the instruction at this offset.
    At(u32),
    /// By raising the exception that is set, at the frame's position.
    Raise,
}

impl Frame {
    /// The code that it runs.
    #[inline]
    pub fn code(self) -> Code {
        // SAFETY: no handle is made on the interpreter's own frames, which have no code.
        Code(unsafe { self.0.code.get().object_unchecked().cast() })
    }

    /// Where it is.
    #[inline]
    pub fn address(self) -> i64 {
        self.0.address()
    }

    /// The frame beneath it.
    #[inline]
    pub fn previous(self) -> Option<Self> {
        self.0.previous.get()
    }

    /// The nearest frame beneath it that is not one of the interpreter's own.
    pub fn caller(self) -> Option<Self> {
        std::iter::successors(self.previous(), |frame| frame.previous()).find(|it| !it.is_shim())
    }

    /// Whether it is one of the interpreter's own. The one beneath a specialized call of `__init__`
    /// has a thread for its owner and read-only code, and only its lack of a function tells.
    #[inline]
    pub(crate) fn is_shim(self) -> bool {
        usize::from(self.0.owner.get()) >= OWNED_BY_FRAME_OBJECT
            || self.0.function.get().object() == Some(Object::none())
    }

    /// Its globals.
    #[inline]
    pub fn globals(self) -> Object {
        self.0.f_globals.get()
    }

    /// Its builtins.
    #[inline]
    pub fn builtins(self) -> Object {
        self.0.f_builtins.get()
    }

    /// The mapping of a module or class body, or a dict that `locals()` made for a function.
    #[inline]
    pub fn namespace(self) -> Option<Object> {
        self.0.f_locals.get()
    }

    /// Whether its globals and builtins are exact dicts.
    #[inline]
    pub fn has_plain_scopes(self) -> bool {
        self.globals().is::<PyDictObject>() && self.builtins().is::<PyDictObject>()
    }

    /// Whether it has gone beyond its prologue.
    pub fn is_under_way(self) -> bool {
        self.offset().is_some_and(|offset| offset > self.code().start_offset())
    }

    /// The instruction in progress, unless none has begun.
    #[inline]
    pub(crate) fn offset(self) -> Option<u32> {
        let bytes = self.0.position.get().addr().checked_sub(self.code().position(0).addr())?;
        Some((bytes / size_of::<u16>()) as u32)
    }

    /// Says which instruction is in progress.
    pub fn set_offset(self, offset: u32) {
        self.0.position.set(self.code().position(offset));
    }

    /// Says where the interpreter is to start when it is next handed the frame.
    #[inline]
    pub(crate) fn start_at(self, offset: u32) {
        self.0.position.set(self.code().position(offset).wrapping_sub(RESUMES_AFTER));
    }

    /// Where a suspended frame goes on.
    #[inline]
    pub(crate) fn next_offset(self) -> u32 {
        let next = self.0.position.get().wrapping_add(RESUMES_AFTER);
        ((next.addr() - self.code().position(0).addr()) / size_of::<u16>()) as u32
    }

    /// Has it go on after the instruction in progress, which is one unit long.
    #[inline]
    pub(crate) fn pass_instruction(self) {
        self.0.position.update(|position| position.wrapping_add(1 - RESUMES_AFTER));
    }

    /// A slot of the operand stack, counted from the bottom, while the frame is stopped. The
    /// caller must know that the stack is that deep: not every event records its height.
    pub fn operand(self, index: usize) -> Option<Object> {
        self.capacity().get(self.code().local_count() as usize + index)?.get().object()
    }

    /// The value of a local, while the frame is stopped.
    pub fn local(self, index: usize) -> Option<Object> {
        self.locals().get(index)?.get().object()
    }

    /// Whether native code understands all that is on the operand stack.
    #[cfg(Py_3_12)]
    pub(crate) fn can_open(self) -> bool {
        let stack = &self.slots()[self.code().local_count() as usize..];
        let is_index = |place: usize| {
            let below = place.checked_sub(1).and_then(|below| stack[below].get().object());
            below.is_some_and(crate::generator::is_walked_by_index)
        };
        (0..stack.len()).all(|place| stack[place].get().number().is_none() || is_index(place))
    }

    /// Readies a whole frame for native code, which takes over the references in its slots.
    #[inline]
    pub fn open(self) {
        if cfg!(Py_3_14) {
            let slots = self.slots();
            for (index, slot) in slots.iter().enumerate() {
                match slot.get().number() {
                    Some(next) => make_iterator(&slots[index - 1], slot, next),
                    None => slot.set(slot.get().counted()),
                }
            }
            self.0.function.update(StackRef::counted);
        }
        self.set_height(self.code().local_count() as usize);
    }

    /// Empties the locals other than parameters, in a frame that native code has just pushed.
    #[inline]
    pub fn clear_variables(self) {
        let variables = self.locals().iter().skip(self.code().parameter_count() as usize);
        variables.for_each(|slot| slot.set(StackRef::plain(None)));
    }

    /// Puts the slots that native code has filled in the interpreter's form.
    #[inline]
    pub(crate) fn close(self) {
        if cfg!(Py_3_14) {
            let (locals, stack) = self.slots().split_at(self.code().local_count() as usize);
            locals.iter().for_each(|it| it.update(StackRef::marked));
            stack.iter().for_each(|it| it.update(Origin::unmark));
            self.0.function.update(StackRef::marked);
        }
    }

    /// Moves `count` results out from the bottom of the operand stack.
    pub fn take_results(self, count: usize) -> Vec<Option<Owned>> {
        let results = &self.capacity()[self.code().local_count() as usize..][..count];
        results.iter().map(|slot| slot.get().object().map(Object::adopt)).collect()
    }

    /// Overwrites the locals without releasing what they held.
    pub fn overwrite_locals(self, values: impl IntoIterator<Item = Option<Owned>>) {
        self.locals().iter().zip(values).for_each(|(slot, value)| slot.set(StackRef::new(value)));
    }

    /// Overwrites the operand stack without releasing what it held. That makes the frame whole.
    pub fn overwrite_stack(self, values: impl IntoIterator<Item = Option<Owned>>) {
        self.set_height(self.code().local_count() as usize);
        values.into_iter().for_each(|it| self.push(StackRef::plain(it.map(Owned::surrender))));
        self.close();
    }

    /// Makes whole a frame that native code has filled, `depth` slots beyond its locals.
    #[inline]
    pub fn seal(self, depth: u32) {
        self.set_height((self.code().local_count() + depth) as usize);
        self.close();
    }

    /// Adds to the operand stack of a frame that is whole.
    #[inline]
    pub fn push_result(self, result: Owned) {
        self.push(StackRef::new(Some(result)));
    }

    #[inline]
    pub(crate) fn push(self, value: StackRef) {
        let height = self.height();
        self.capacity()[height].set(value);
        self.set_height(height + 1);
    }

    /// Releases, top first, what the operand stack holds beyond `depth`.
    pub fn truncate_stack(self, depth: u32) {
        ((self.code().local_count() + depth) as usize..self.height())
            .for_each(|_| self.release_top());
    }

    /// Adds nulls to the operand stack until it is that deep.
    pub fn pad_stack(self, depth: u32) {
        (self.height()..(self.code().local_count() + depth) as usize)
            .for_each(|_| self.push(StackRef::new(None)));
    }

    pub(crate) fn release_top(self) {
        let top = self.height() - 1;
        self.set_height(top);
        self.capacity()[top].get().release();
    }

    /// Every slot that the frame has room for.
    #[inline]
    fn capacity<'a>(self) -> &'a [Cell<StackRef>] {
        let length = self.code().slot_count();
        // SAFETY: that is the size that frames are made with.
        unsafe { std::slice::from_raw_parts(self.first_slot(), length as usize) }
    }

    #[inline]
    pub(crate) fn locals<'a>(self) -> &'a [Cell<StackRef>] {
        // SAFETY: they are the first of the slots.
        unsafe { std::slice::from_raw_parts(self.first_slot(), self.code().local_count() as usize) }
    }

    /// The slots in use. The interpreter hides them while it runs the frame.
    #[inline]
    pub(crate) fn slots<'a>(self) -> &'a [Cell<StackRef>] {
        // SAFETY: the top of the stack is within the frame.
        unsafe { std::slice::from_raw_parts(self.first_slot(), self.height()) }
    }

    #[inline]
    pub(crate) fn first_slot(self) -> *mut Cell<StackRef> {
        self.0.trailing(offset_of!(_PyInterpreterFrame, localsplus))
    }

    #[inline]
    fn height(self) -> usize {
        #[cfg(Py_3_14)]
        return (self.0.stackpointer.get().addr() - self.first_slot().addr()) / size_of::<usize>();
        #[cfg(not(Py_3_14))]
        return self.0.stacktop.get().max(0) as usize;
    }

    #[inline]
    pub(crate) fn set_height(self, slots: usize) {
        #[cfg(Py_3_14)]
        self.0.stackpointer.set(self.first_slot().wrapping_add(slots));
        #[cfg(not(Py_3_14))]
        self.0.stacktop.set(slots as _);
    }
}

/// Turns a sequence that the interpreter walks by index into an iterator and a null.
#[cold]
fn make_iterator(first: &Cell<StackRef>, second: &Cell<StackRef>, next: isize) {
    let sequence = first.get().object().expect("`can_open` has seen a sequence").adopt();
    first.set(StackRef::plain(Some(allocate::sequence_iterator(*sequence, next).surrender())));
    second.set(StackRef::plain(None));
}
