//! Special methods that are written in Python, called without the trip through C and the
//! interpreter. Where a warm interpreter would skip that trip too, the method's frame takes over the
//! operands. Elsewhere they outlive it.

use super::call::is_python;
use super::{Operands, Outcome, call_with, release, wrong_type};
use crate::mirror::{Property, PyFunctionObject, PyTypeObject, Ref};
use crate::object::Interned;
use crate::{Class, Frame, Object, Owned, Toll, allocate, ffi};

/// Runs and pops a frame that has just been pushed.
pub trait Runner: FnOnce(Frame) -> Option<Owned> {}

impl<T: FnOnce(Frame) -> Option<Owned>> Runner for T {}

pub(crate) static GET_ITEM: Interned = Interned::new(c"__getitem__");
pub(crate) static SET_ITEM: Interned = Interned::new(c"__setitem__");
pub(crate) static CONTAINS: Interned = Interned::new(c"__contains__");
pub(super) static LENGTH: Interned = Interned::new(c"__len__");
/// From `Py_LT` to `Py_GE`.
pub(super) static COMPARISONS: [Interned; 6] = [
    Interned::new(c"__lt__"),
    Interned::new(c"__le__"),
    Interned::new(c"__eq__"),
    Interned::new(c"__ne__"),
    Interned::new(c"__gt__"),
    Interned::new(c"__ge__"),
];
static INITIALIZE: Interned = Interned::new(c"__init__");

/// A method of a class, which CPython keeps in step with the slot of the same name.
#[inline]
pub(super) fn find(class: Class, name: &Interned) -> Option<Ref<PyFunctionObject>> {
    let is_open = !class.has(Class::IMMUTABLE);
    is_open.then(|| ffi::_PyType_Lookup(class, name.get()))?.filter(|&it| is_python(it))?.exactly()
}

/// The Python function that alone decides an attribute, and how many arguments it takes: the owner
/// for a property's, and the name too for a `__getattribute__`.
#[inline]
pub(super) fn getter(class: Class, name: Object) -> Option<(Ref<PyFunctionObject>, usize)> {
    static GET_ATTRIBUTE: Interned = Interned::new(c"__getattribute__");
    static FALL_BACK: Interned = Interned::new(c"__getattr__");
    if class.has(Class::IMMUTABLE) {
        return None;
    }
    if class.0.tp_getattro.get() != Class::object().0.tp_getattro.get() {
        let method = find(class, &GET_ATTRIBUTE).filter(|&it| takes(it, 2))?;
        return ffi::_PyType_Lookup(class, FALL_BACK.get()).is_none().then_some((method, 2));
    }
    let property = ffi::_PyType_Lookup(class, name).filter(|it| it.class() == Class::property())?;
    // SAFETY: it is a property.
    let method = unsafe { property.cast::<Property>() }.getter.get().filter(|&it| is_python(it))?;
    method.exactly().filter(|&it| takes(it, 1)).map(|method| (method, 1))
}

/// Whether a method takes just this many arguments, by position.
#[inline]
pub(super) fn takes(method: Ref<PyFunctionObject>, count: usize) -> bool {
    let code = method.func_code.get();
    code.is_positional() && code.0.co_argcount as usize == count
}

/// Gives each object a reference for a callee to take over.
#[inline]
pub(super) fn share(objects: &[Object]) -> &[Object] {
    objects.iter().for_each(|object| _ = object.retain().surrender());
    objects
}

impl Operands {
    /// Calls a method, which takes over the arguments. `keywords` names the last of them.
    #[inline]
    pub(super) fn call_special(
        &self,
        method: Ref<PyFunctionObject>,
        arguments: &[Object],
        keywords: Option<Object>,
        run: impl Runner,
    ) -> Option<Owned> {
        let method = method.object().retain();
        if let Some(frame) = self.push_call(*method, arguments, keywords) {
            method.surrender();
            return run(frame);
        }
        let result = call_with(*method, arguments, keywords);
        release(arguments);
        result
    }

    /// A runner that pays for entering the interpreter, if that `is_due`.
    #[inline(always)]
    pub(super) fn paying_entry(&self, is_due: bool, run: impl Runner) -> impl Runner {
        let thread = self.thread;
        move |frame| thread.paying(Toll::INTERPRETER.when(is_due), || run(frame))
    }

    /// The `__init__` of a call's callee, if that is a class which has nothing else to run.
    #[inline(always)]
    pub fn initializer(&self) -> Option<Initializer> {
        let class = self.slot(0).get().is_none().then(|| self.rest(1)[0])?;
        Initializer::of(class)
    }
}

/// A class and its `__init__`.
pub struct Initializer {
    pub(super) class: Class,
    pub(super) method: Ref<PyFunctionObject>,
}

impl Initializer {
    #[inline(always)]
    pub(super) fn of(class: Object) -> Option<Self> {
        let calls_as_usual = class.class().0.tp_call.get() == Class::type_().0.tp_call.get();
        let class = calls_as_usual.then(|| Class::new(class))??;
        let creator = |class: Class| class.0.tp_new.get().map(|it| it as usize);
        let is_plain =
            creator(class) == creator(Class::object()) && class.0.tp_vectorcall.get() == 0;
        is_plain.then(|| find(class, &INITIALIZE))?.map(|method| Self { class, method })
    }

    /// Whether a warm interpreter would run the method itself, given so many arguments and `self`.
    #[inline(always)]
    pub(super) fn is_inlined(&self, count: usize, keywords: Option<Object>) -> bool {
        keywords.is_none()
            && self.class.0.object().is::<PyTypeObject>()
            && if cfg!(Py_3_14) {
                self.method.func_code.get().is_positional()
            } else {
                cfg!(Py_3_13) && self.class.has(Class::INLINE_VALUES) && takes(self.method, count)
            }
    }

    /// The class's call counts, or else the frame that an inlined `__init__` has beneath it.
    #[inline(always)]
    pub(super) fn toll(is_inlined: bool) -> Toll {
        if is_inlined { Toll::FRAME } else { Toll::C_CALL }
    }
}

/// What a class's call gives, once `__init__` has returned or raised.
#[inline]
pub fn initialized(instance: Owned, result: Option<Owned>) -> Option<Owned> {
    let result = result?;
    if *result != Object::none() {
        wrong_type(c"__init__() should return None, not '%.200s'", *result);
        return None;
    }
    Some(instance)
}

/// `null, class, arguments -> instance`
pub fn construct(
    operands: Operands,
    initializer: Initializer,
    keywords: Option<Object>,
    run: impl Runner,
) -> Outcome {
    let Initializer { class, method } = initializer;
    // Allocating can start a collection, in which anything may happen to the class.
    let _held = method.object().retain();
    let is_inlined = initializer.is_inlined(operands.count - 1, keywords);
    let mut unreleased = operands.rest(1).len();
    let make = || {
        let create = class.0.tp_new.get().expect("it is that of `object`");
        let instance = create(class, *allocate::tuple(0), None)?;
        if is_inlined {
            unreleased = 1;
        } else {
            share(operands.rest(2));
        }
        let callee = operands.slot(1).replace(Some(instance.retain().surrender()));
        let run = operands.paying_entry(!is_inlined, run);
        let result = operands.call_special(method, operands.rest(1), keywords, run);
        operands.slot(1).set(callee);
        initialized(instance, result)
    };
    let instance = operands.thread.paying(Initializer::toll(is_inlined), make);
    release(&operands.rest(1)[..unreleased]);
    operands.finish_call(instance, true)
}
