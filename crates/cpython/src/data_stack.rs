//! Pushes and pops frames on a thread's data stack, in chunks that CPython can free too.

use std::cell::Cell;
use std::ffi::c_int;
use std::mem::{MaybeUninit, offset_of};
use std::ptr::NonNull;

use crate::mirror::{_PyInterpreterFrame, _PyStackChunk, PyFunctionObject, PyTupleObject, Ref};
use crate::{Frame, GilBound, Object, Thread, binding, ffi};

const HEADER_WORDS: usize = size_of::<_PyInterpreterFrame>() / size_of::<usize>();
const CHUNK_SIZE: usize = 16 * 1024;

/// The chunk popped last. Without it, recursion across a chunk's edge maps memory at every call.
static SPARE: GilBound<Cell<Option<Ref<_PyStackChunk>>>> = GilBound::new(Cell::new(None));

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
        self.push_filled(function, |index| {
            let default = || Some(defaults.get(index - arguments.len())?.retain().surrender());
            arguments.get(index).copied().or_else(default)
        })
    }

    /// Likewise for any call that fits its function. `keywords` names the last arguments.
    #[inline(never)]
    pub(crate) fn push_bound_frame(
        self,
        function: Ref<PyFunctionObject>,
        arguments: &[Object],
        keywords: &[Object],
    ) -> Option<Frame> {
        let mut parameters = binding::bind(function, arguments, keywords)?;
        let frame = self
            .push_filled(function, |index| Some(parameters.get_mut(index)?.take()?.surrender()))?;
        arguments.iter().for_each(|argument| drop(argument.adopt()));
        Some(frame)
    }

    /// `local` gives the reference for each slot. It is not called if there is no room.
    #[inline(always)]
    fn push_filled(
        self,
        function: Ref<PyFunctionObject>,
        mut local: impl FnMut(usize) -> Option<Object>,
    ) -> Option<Frame> {
        let code = function.func_code.get();
        let local_count = code.local_count() as usize;
        let base = self.reserve(HEADER_WORDS + local_count + code.0.co_stacksize as usize)?;
        code.0.object().retain().surrender();
        let header = _PyInterpreterFrame {
            f_func: function.object(),
            f_globals: function.func_globals,
            f_builtins: function.func_builtins,
            f_locals: Cell::new(None),
            f_code: code,
            frame_obj: Cell::new(None),
            previous: Cell::new(None),
            prev_instr: Cell::new(code.position(0).wrapping_sub(1)),
            stacktop: Cell::new(local_count as c_int),
            is_entry: Cell::new(false),
            owner: Cell::new(0),
            localsplus: [],
        };
        // SAFETY: room for the header was just reserved.
        unsafe { base.write(header) };
        let frame = Frame(Ref(base));
        let slots = frame.first_slot().cast::<Option<Object>>();
        for index in 0..local_count {
            let value = local(index);
            // SAFETY: and for the locals. A volatile loop stays a loop: `memset` costs more here.
            unsafe { slots.add(index).write_volatile(value) };
        }
        Some(frame)
    }

    /// Disposes of the frame that was pushed last, once it has finished.
    #[inline(always)]
    pub fn pop_frame(self, frame: Frame) {
        // Finalizers run at the depth of the frame that dies.
        self.descend(1);
        frame.clear();
        self.descend(-1);
        let base = frame.0.trailing(0);
        match self.0.datastack_chunk.get() {
            Some(chunk) if first_word(chunk) == base => self.pop_chunk(chunk),
            _ => self.0.datastack_top.set(base),
        }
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

    /// Leaves a thread's first chunk, and the chunks of enormous frames, to CPython.
    #[cold]
    fn push_chunk(self, words: usize) -> Option<()> {
        let previous = self.0.datastack_chunk.get()?;
        if words * size_of::<usize>() > CHUNK_SIZE / 2 {
            return None;
        }
        let chunk = SPARE.take().or_else(|| {
            let arena = arena();
            NonNull::new((arena.allocate)(arena.context, CHUNK_SIZE).cast()).map(Ref)
        })?;
        chunk.previous.set(Some(previous));
        chunk.size.set(CHUNK_SIZE);
        let used = self.0.datastack_top.get().addr() - first_word(previous).addr();
        previous.top.set(used / size_of::<usize>());
        self.switch_to(chunk, 0);
        Some(())
    }

    #[cold]
    fn pop_chunk(self, chunk: Ref<_PyStackChunk>) {
        let previous = chunk.previous.get().expect("no frame starts a thread's first chunk");
        self.switch_to(previous, previous.top.get());
        if let Some(surplus) = SPARE.replace(Some(chunk)) {
            let arena = arena();
            // SAFETY: `push_chunk` took it from this allocator, and no frame is left in it.
            unsafe { (arena.free)(arena.context, surplus.trailing(0), CHUNK_SIZE) }
        }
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

fn arena() -> ffi::ArenaAllocator {
    let mut allocator = MaybeUninit::uninit();
    // SAFETY: the call fills every field.
    unsafe {
        ffi::PyObject_GetArenaAllocator(allocator.as_mut_ptr());
        allocator.assume_init()
    }
}
