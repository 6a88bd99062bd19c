//! Recognizes the iterators that compiled code can take over when it enters a loop that is under way.

use crate::mirror::{Enumerate, RangeIterator, SequenceIterator, Zip};
use crate::numpy::{Array, NumPy};
use crate::{Class, Object};

/// An iterator that only its loop holds, and whose parts only it does.
#[derive(Clone, Copy)]
pub enum Walk {
    /// It counts up by one.
    Counting,
    /// It goes through an array.
    Elements(Array),
    /// It is `enumerate` of that.
    Numbered(Array),
    /// It is `zip` of two of those, and is not strict.
    Zipped([Array; 2]),
}

impl Walk {
    /// What an iterator does, if it is one of these.
    pub fn of(iterator: Object) -> Option<Self> {
        let class = is_unshared(iterator).then(|| iterator.class())?;
        // SAFETY: each is cast to the layout of its type.
        unsafe {
            if class == Class::range_iterator() {
                (iterator.cast::<RangeIterator>().step.get() == 1).then_some(Self::Counting)
            } else if class == Class::enumerate() {
                array_behind(iterator.cast::<Enumerate>().iterator).map(Self::Numbered)
            } else if class == Class::zip() {
                let zip = iterator.cast::<Zip>();
                let &[first, second] = zip.iterators.items().filter(|_| zip.strict == 0)? else {
                    return None;
                };
                Some(Self::Zipped([array_behind(first)?, array_behind(second)?]))
            } else {
                array_behind(iterator).map(Self::Elements)
            }
        }
    }
}

fn is_unshared(object: Object) -> bool {
    object.0.ob_refcnt.get() == 1
}

fn array_behind(iterator: Object) -> Option<Array> {
    (iterator.class() == Class::sequence_iterator() && is_unshared(iterator)).then_some(())?;
    // SAFETY: it is laid out so.
    let sequence = unsafe { iterator.cast::<SequenceIterator>() }.sequence.get()?;
    NumPy::behind(sequence.class()).and_then(|_| Array::new(sequence))
}
