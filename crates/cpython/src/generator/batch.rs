//! An iterator that stands between a generator and a built-in which consumes it.
//!
//! Native code offers it each item in place of a `yield`, and goes on at once if it is taken. The
//! consumer is given the items in order, and only then hears how the generator ended.

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::c_uint;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::Reply;
use super::appetite::Appetite;
use super::slots::{Taker, offer_turn, send_plainly};
use crate::mirror::Ref;
use crate::object::Exception;
use crate::{Class, GilBound, Object, Owned, allocate, ffi};

const CAPACITY: usize = 64;
/// Room is left for a sum, and for the item that was refused.
const RESERVED: usize = 2;

static CLASS: GilBound<OnceCell<Option<Class>>> = GilBound::new(OnceCell::new());
static SPARES: GilBound<RefCell<Vec<&Batch>>> = GilBound::new(RefCell::new(Vec::new()));

/// It is never freed. No consumer keeps its iterator, but the collector can give away the tuple of
/// a consumer's arguments.
#[repr(C)]
pub struct Batch {
    count: Cell<isize>,
    class: Class,
    generator: Cell<Object>,
    appetite: Cell<Appetite>,
    /// Those from `given` up to `filled` are counted references.
    items: [Cell<MaybeUninit<Object>>; CAPACITY],
    given: Cell<usize>,
    filled: Cell<usize>,
    has_ended: Cell<bool>,
    exception: Cell<Option<Exception>>,
}

impl Batch {
    /// One that is to be [closed](Self::close) while the generator lives. `None` if memory has run out.
    #[inline(always)]
    pub(crate) fn open<T: Taker>(generator: Object, appetite: Appetite) -> Option<&'static Self> {
        let spare = SPARES.borrow_mut().pop();
        let batch = spare.or_else(Self::new::<T>)?;
        batch.generator.set(generator);
        batch.appetite.set(appetite);
        batch.has_ended.set(false);
        Some(batch)
    }

    #[cold]
    fn new<T: Taker>() -> Option<&'static Self> {
        Some(Box::leak(Box::new(Self {
            count: Cell::new(1),
            class: (*CLASS.get_or_init(make_class::<T>))?,
            generator: Cell::new(Object::none()),
            appetite: Cell::new(Appetite::Nothing),
            items: [const { Cell::new(MaybeUninit::uninit()) }; CAPACITY],
            given: Cell::new(0),
            filled: Cell::new(0),
            has_ended: Cell::new(true),
            exception: Cell::new(None),
        })))
    }

    /// Leaves it exhausted, and uses it again unless something still holds it.
    #[inline]
    pub(crate) fn close(&'static self) {
        self.has_ended.set(true);
        while self.pop().is_some() {}
        self.exception.set(None);
        if self.count.get() == 1 {
            SPARES.borrow_mut().push(self);
        }
    }

    #[inline]
    pub(crate) fn object(&self) -> Object {
        Object(Ref(NonNull::from(self).cast()))
    }

    /// Takes an item, unless the consumer must have it before the generator goes on. Releasing one
    /// that was taken runs no code.
    #[inline(always)]
    pub fn offer(&self, item: Object) -> bool {
        match self.appetite.get() {
            Appetite::Indecisive(truth) => item == Object::from_bool(truth),
            Appetite::Summands(sum) => {
                let bit = || (item.class() == Class::bool()).then(|| item == Object::true_object());
                let sum = item
                    .as_int()
                    .or_else(|| bit().map(i64::from))
                    .and_then(|it| sum.checked_add(it));
                sum.inspect(|&sum| self.appetite.set(Appetite::Summands(sum))).is_some()
            }
            appetite if appetite.suits(item) && self.filled.get() < CAPACITY - RESERVED => {
                self.push(item.retain());
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn push(&self, item: Owned) {
        self.items[self.filled.get()].set(MaybeUninit::new(item.surrender()));
        self.filled.update(|filled| filled + 1);
    }

    #[inline(always)]
    fn pop(&self) -> Option<Owned> {
        let given = Some(self.given.get()).filter(|&given| given < self.filled.get())?;
        self.given.set(given + 1);
        // SAFETY: it has been filled.
        Some(unsafe { self.items[given].get().assume_init() }.adopt())
    }

    /// Runs the generator until it ends, or the consumer must catch up.
    #[inline(never)]
    fn fill<T: Taker>(&self) {
        self.given.set(0);
        self.filled.set(0);
        let (generator, none) = (self.generator.get(), Object::none());
        let last = loop {
            let reply = offer_turn(generator, none, |turn| T::fill(turn, self));
            match reply.unwrap_or_else(|| send_plainly(generator, none)) {
                Reply::Yielded(item) if self.offer(*item) => {}
                Reply::Yielded(item) => break Some(item),
                Reply::Returned(_) => break None,
                Reply::Raised => {
                    self.exception.set(Some(Exception::take()));
                    break None;
                }
            }
        };
        if let Appetite::Summands(sum) = self.appetite.get() {
            self.push(allocate::int(sum));
            self.appetite.set(Appetite::Numbers);
        }
        self.has_ended.set(last.is_none());
        if let Some(item) = last {
            self.appetite.update(|appetite| appetite.after(*item));
            self.push(item);
        }
    }
}

extern "C" fn next<T: Taker>(batch: &Batch) -> Option<Owned> {
    if batch.given == batch.filled && !batch.has_ended.get() {
        batch.fill::<T>();
    }
    batch.pop().or_else(|| {
        batch.exception.take()?.restore();
        None
    })
}

#[cold]
fn make_class<T: Taker>() -> Option<Class> {
    let mut slots = [
        ffi::TypeSlot { id: ffi::TypeSlot::ITER, function: Class::enumerate().0.tp_iter.get() },
        ffi::TypeSlot { id: ffi::TypeSlot::NEXT, function: next::<T> as *const () as usize },
        ffi::TypeSlot { id: 0, function: 0 },
    ];
    let specification = ffi::TypeSpecification {
        name: c"pelamis._native.Batch".as_ptr(),
        size: 0,
        item_size: 0,
        flags: (Class::IMMUTABLE | Class::UNCALLABLE) as c_uint,
        slots: slots.as_mut_ptr(),
    };
    // SAFETY: the slots end in a zero, and the name is static.
    let make = || unsafe { ffi::PyType_FromSpec(&specification) };
    let class = allocate::without_collection(make).ok_or_else(|| ffi::PyErr_Clear()).ok()?;
    class.surrender().exactly().map(Class)
}
