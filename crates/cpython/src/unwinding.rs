//! The steps of raising and handling an exception that run no Python code.

use std::cell::OnceCell;

use crate::mirror::PyTupleObject;
use crate::object::Exception;
use crate::stack_ref::StackRef;
use crate::{Class, Frame, GilBound, Object, Owned, Thread, allocate, ffi};

impl Thread {
    /// Adds the innermost frame, at its position, to the traceback of the exception in flight.
    pub fn add_traceback(self) {
        if let Some(object) = self.frame_object() {
            // SAFETY: it is a frame object, and an exception is set.
            allocate::without_collection(|| unsafe { ffi::PyTraceBack_Here(*object) });
        }
    }

    /// Makes an exception the one that is being handled, and returns the one before, or `None`.
    pub fn enter_handler(self, exception: Object) -> Owned {
        let previous =
            self.0.exc_info.get().exc_value.replace(Some(exception.retain().surrender()));
        previous.map_or_else(|| Object::none().retain(), Object::adopt)
    }
}

/// Whether an `except` clause takes an exception. `None` if the clause is an error.
pub fn matches(exception: Object, wanted: Object) -> Option<bool> {
    clause(&wanted).map(|_| ffi::PyErr_GivenExceptionMatches(exception, wanted) != 0)
}

/// The classes that a clause names, unless one of them is no exception.
pub(crate) fn clause(wanted: &Object) -> Option<&[Object]> {
    // SAFETY: it is a tuple.
    let tuple = wanted.class().has(Class::TUPLE).then(|| unsafe { wanted.cast::<PyTupleObject>() });
    let classes = tuple.map_or(std::slice::from_ref(wanted), |tuple| tuple.items());
    classes.iter().all(|&class| is_exception_class(class)).then_some(classes)
}

pub(crate) fn is_exception_class(object: Object) -> bool {
    Class::new(object).is_some_and(|class| class.has(Class::EXCEPTION))
}

/// Puts an exception back in flight, or else the one being handled. `None` if there is neither.
pub fn reraise(exception: Option<Object>) -> Option<()> {
    let exception = exception.map(Object::retain).or_else(|| ffi::PyErr_GetHandledException())?;
    Exception::of(exception).restore();
    Some(())
}

/// Whether an exception ends an `async for` rather than leaving it.
pub fn ends_async_for(exception: Object) -> bool {
    ffi::PyErr_GivenExceptionMatches(exception, ffi::PyExc_StopAsyncIteration) != 0
}

/// The offset at which an exception was first raised, as some handlers keep it on the stack.
///
/// It is an int until 3.14, which tags it instead. Native code holds only objects, so there it is
/// an int paired with a mark that no program can get hold of.
pub struct Origin;

static MARK: GilBound<OnceCell<Object>> = GilBound::new(OnceCell::new());

impl Origin {
    /// The object for a frame's position.
    pub(crate) fn of(frame: Frame) -> Owned {
        let offset = allocate::int(frame.offset().unwrap_or(0).into());
        if !cfg!(Py_3_14) {
            return offset;
        }
        allocate::tuple_of(&[*MARK.get_or_init(|| allocate::cell(None).surrender()), *offset])
    }

    /// The offset that such an object stands for.
    pub fn offset(origin: Object) -> Option<u32> {
        Self::marked_int(origin).unwrap_or(origin).as_int()?.try_into().ok()
    }

    #[inline]
    fn marked_int(object: Object) -> Option<Object> {
        let (mark, &[first, offset]) = (MARK.get()?, object.items()?) else { return None };
        (first == *mark).then_some(offset)
    }

    /// A plain slot of the operand stack in the interpreter's form.
    #[inline]
    pub(crate) fn unmark(slot: StackRef) -> StackRef {
        let marked = slot.object().filter(|&it| cfg!(Py_3_14) && Self::marked_int(it).is_some());
        marked.and_then(Self::offset).map_or(slot.marked(), |offset| {
            slot.release();
            StackRef::offset(offset)
        })
    }
}
