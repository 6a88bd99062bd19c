//! Pushes and pops frames on a thread's data stack, in chunks that CPython can free too.

use std::mem::offset_of;
use std::ptr::NonNull;

use crate::arenas::CHUNK_SIZE;
use crate::mirror::{_PyInterpreterFrame, _PyStackChunk, PyFunctionObject, PyTupleObject, Ref};
use crate::stack_ref::StackRef;
use crate::{Frame, Object, Owned, Thread, Toll, allocate, arenas, binding};

const HEADER_WORDS: usize = size_of::<_PyInterpreterFrame>() / size_of::<usize>();

impl Thread {
    /// Pushes the frame of a call, which takes over the references to the function and the
    /// arguments. Does nothing unless they and the function's defaults bind it one for one.
    #[inline(always)]
    pub(crate) fn push_frame(
        self,
        function: Ref<PyFunctionObject>,
        arguments: &[Object],
    ) -> Option<Frame> {
        let code = function.func_code.get();
        let missing = (code.0.co_argcount as usize).checked_sub(arguments.len())?;
        if !code.is_positional() {
            return None;
        }
        let defaults = if missing == 0 {
            &[]
        } else {
            let all = function.func_defaults.get()?.exactly::<PyTupleObject>()?.items();
            &all[all.len().checked_sub(missing)?..]
        };
        self.push_filled(function, code.0.co_argcount as usize, |index| {
            let default = || Some(defaults.get(index - arguments.len())?.retain().surrender());
            arguments.get(index).copied().or_else(default)
        })
    }

    /// Likewise for any call that fits its function, but the arguments are only borrowed. `keywords`
    /// names the last of them.
    #[inline(never)]
    pub(crate) fn push_bound_frame(
        self,
        function: Ref<PyFunctionObject>,
        arguments: &[Object],
        keywords: &[Object],
    ) -> Option<Frame> {
        const FEW: usize = 16;
        let code = function.func_code.get();
        let count = (code.0.co_argcount + code.0.co_kwonlyargcount) as usize;
        let (mut few, mut many) = ([None; FEW], Vec::new());
        let named = few.get_mut(..count).unwrap_or_else(|| {
            many.resize(count, None);
            &mut many
        });
        let [mut rest, mut others] = binding::bind(function, arguments, keywords, named)?;
        self.push_filled(function, code.parameter_count() as usize, |index| {
            let gathered = || rest.take().or_else(|| others.take());
            named
                .get(index)
                .map_or_else(gathered, |it| it.map(Object::retain))
                .map(Owned::surrender)
        })
    }

    /// `parameter` gives the reference for each of `count`. It is not called if there is no room.
    /// Native code needs no more, and anything else needs the [rest cleared](Frame::clear_variables).
    #[inline(always)]
    fn push_filled(
        self,
        function: Ref<PyFunctionObject>,
        count: usize,
        mut parameter: impl FnMut(usize) -> Option<Object>,
    ) -> Option<Frame> {
        let frame = self.push_unfilled(function)?;
        let slots = frame.first_slot().cast::<StackRef>();
        for index in 0..count {
            let value = StackRef::plain(parameter(index));
            // SAFETY: there is room for the locals. A volatile loop stays a loop: `memcpy` costs more.
            unsafe { slots.add(index).write_volatile(value) };
        }
        Some(frame)
    }

    /// The frame is [open](Frame::open), and its slots hold anything.
    #[inline(always)]
    fn push_unfilled(self, function: Ref<PyFunctionObject>) -> Option<Frame> {
        let code = function.func_code.get();
        let local_count = code.local_count() as usize;
        let base = self.reserve(HEADER_WORDS + local_count + code.0.co_stacksize as usize)?;
        // SAFETY: room for the header was just reserved. What is not set below starts as zero.
        unsafe { base.write_bytes(0, 1) };
        let frame = Frame(Ref(base));
        frame.0.code.set(StackRef::new(Some(code.0.object().retain())));
        frame.0.function.set(StackRef::plain(Some(function.object())));
        frame.0.f_globals.set(function.func_globals);
        frame.0.f_builtins.set(function.func_builtins);
        frame.start_at(0);
        frame.set_height(local_count);
        Some(frame)
    }

    /// Pushes and links a frame for a call that native code has been running without one, and pays
    /// the call's toll. Every local must be stored before anything else happens.
    #[inline]
    pub fn push_inlined(self, function: Object, toll: Toll) -> Frame {
        let function = function.retain().surrender().exactly().expect("only functions are inlined");
        let frame = self
            .push_unfilled(function)
            .unwrap_or_else(|| allocate::from_reserve(&|| self.push_unfilled(function)));
        self.pay(toll);
        self.link(frame);
        frame
    }

    /// Undoes that, for a frame whose slots own nothing and that is not [disturbed](Frame::is_disturbed).
    #[inline]
    pub fn pop_inlined(self, frame: Frame, toll: Toll) {
        self.unlink(frame);
        self.refund(toll);
        frame.0.function.get().release();
        frame.0.code.get().release();
        self.give_back(frame);
    }

    /// Disposes of the frame that was pushed last, once it has finished.
    #[inline(always)]
    pub fn pop_frame(self, frame: Frame) {
        #[cfg(Py_3_13)]
        if self.must_tell_of_pop(frame) {
            frame.close();
            // SAFETY: the frame is whole, unlinked and the last that was pushed.
            return unsafe { crate::ffi::_PyEval_FrameClearAndPop(self, frame) };
        }
        self.paying(Toll::C_CALL, || frame.clear());
        self.give_back(frame);
    }

    #[inline(always)]
    fn give_back(self, frame: Frame) {
        let base = frame.0.trailing(0);
        match self.0.datastack_chunk.get() {
            Some(chunk) if first_word(chunk) == base => self.pop_chunk(chunk),
            _ => self.0.datastack_top.set(base),
        }
    }

    #[cfg(Py_3_13)]
    #[inline(always)]
    fn must_tell_of_pop(self, frame: Frame) -> bool {
        #[cfg(Py_3_15)]
        if self.0.last_profiled_frame.get() == Some(frame) {
            return true;
        }
        frame.0.frame_obj.get().is_some()
    }

    #[inline(always)]
    fn reserve(self, words: usize) -> Option<NonNull<_PyInterpreterFrame>> {
        if self.0.datastack_top.get().wrapping_add(words) >= self.0.datastack_limit.get() {
            self.push_chunk(words)?;
        }
        let base = self.0.datastack_top.get();
        self.0.datastack_top.set(base.wrapping_add(words));
        NonNull::new(base.cast())
    }

    /// Leaves the chunks of enormous frames to CPython.
    #[cold]
    fn push_chunk(self, words: usize) -> Option<()> {
        let previous = self.0.datastack_chunk.get();
        if words * size_of::<usize>() > CHUNK_SIZE / 2 {
            return None;
        }
        let arena = arenas::allocator();
        let chunk: Ref<_PyStackChunk> =
            Ref(NonNull::new((arena.allocate)(arena.context, CHUNK_SIZE).cast())?);
        chunk.previous.set(previous);
        chunk.size.set(CHUNK_SIZE);
        if let Some(previous) = previous {
            let used = self.0.datastack_top.get().addr() - first_word(previous).addr();
            previous.top.set(used / size_of::<usize>());
        }
        // No frame starts a thread's first chunk, so that it is never popped.
        self.switch_to(chunk, usize::from(previous.is_none()));
        Some(())
    }

    #[cold]
    fn pop_chunk(self, chunk: Ref<_PyStackChunk>) {
        let previous = chunk.previous.get().expect("no frame starts a thread's first chunk");
        self.switch_to(previous, previous.top.get());
        let arena = arenas::allocator();
        // SAFETY: it came from this allocator, and no frame is left in it.
        unsafe { (arena.free)(arena.context, chunk.trailing(0), chunk.size.get()) }
    }

    fn switch_to(self, chunk: Ref<_PyStackChunk>, top: usize) {
        self.0.datastack_chunk.set(Some(chunk));
        self.0.datastack_top.set(first_word(chunk).wrapping_add(top));
        self.0.datastack_limit.set(chunk.trailing(chunk.size.get()));
    }
}

#[inline]
fn first_word(chunk: Ref<_PyStackChunk>) -> *mut usize {
    chunk.trailing(offset_of!(_PyStackChunk, data))
}
