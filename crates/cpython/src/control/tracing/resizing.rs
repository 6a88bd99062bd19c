//! Lets `ndarray.resize` work in a traced thread.
//!
//! It refuses an array that has a reference too many, and traced code adds one: it binds a method
//! before calling it. So where code names `resize`, the stack is given the bound method instead.

use super::marks::PRIVATE_MARK;
use crate::mirror::{CALL_OPCODE, PyMethodDescrObject};
use crate::object::Interned;
use crate::stack_ref::StackRef;
use crate::{Frame, Thread, allocate};

static RESIZE: Interned = Interned::new(c"resize");

impl Thread {
    /// Has each instruction of `frame`, the innermost, reported if it may resize while traced.
    pub(super) fn watch_resizing(self, frame: Frame) {
        if self.is_traced() && frame.may_resize() {
            self.frame_object();
            frame.mark(PRIVATE_MARK);
        }
    }
}

impl Frame {
    fn may_resize(self) -> bool {
        self.code().0.co_names.as_tuple().is_some_and(|names| names.contains(&RESIZE.get()))
    }

    /// If the instruction that is next calls a C method of that name, binds the method now.
    pub(super) fn bind_resize(self, offset: u32) -> Option<()> {
        // SAFETY: the position is an instruction of the code, and its second byte is its argument.
        let count = usize::from(unsafe { self.0.position.get().cast::<u8>().add(1).read() });
        let stack = &self.slots()[self.code().local_count() as usize..];
        let [method, receiver] = stack.get(stack.len().checked_sub(count + 2)?..)?.first_chunk()?;
        let (callee, object) = (method.get().object()?, receiver.get().object()?);
        let descriptor = callee.exactly::<PyMethodDescrObject>()?;
        let is_call = |code: &[u8]| usize::from(code[2 * offset as usize]) == CALL_OPCODE;
        let is_due = crate::classify::text(descriptor.d_method.ml_name) == Some(c"resize")
            && object.class().lineage().contains(&descriptor.d_type)
            && self.code().with_instructions(is_call);
        let bind = callee.class().0.tp_descr_get.get().filter(|_| is_due)?;
        let bound = allocate::without_collection(|| {
            allocate::surely(|| bind(callee, Some(object), object.class()))
        });
        method.replace(StackRef::new(None)).release();
        receiver.replace(StackRef::new(Some(bound))).release();
        Some(())
    }
}
