//! The methods of `str` whose work is often less than that of taking their arguments apart.

use std::ffi::c_int;

use super::Quiet;
use super::calls::Call;
use crate::mirror::PyTupleObject;
use crate::sequence::Str;
use crate::{Object, ffi};

const FORWARDS: c_int = 1;
const BACKWARDS: c_int = -1;

/// A function for the method. It takes fewer kinds of argument than the general one.
pub(super) fn method(name: &str, identity: usize) -> Option<Quiet> {
    macro_rules! matches_at {
        ($end:expr) => {
            quiet!(Flag, Nothing, identity, |operands, identity| {
                let search = Search::new(Call::new(operands, identity)?)?;
                move || search.matches_at($end)
            })
        };
    }
    macro_rules! find {
        ($direction:expr) => {
            quiet!(Int, Nothing, identity, |operands, identity| {
                let search = Search::new(Call::new(operands, identity)?)?;
                Str::new(search.sought)?;
                move || search.find($direction)
            })
        };
    }
    Some(match name {
        "startswith" => matches_at!(BACKWARDS),
        "endswith" => matches_at!(FORWARDS),
        "find" => find!(FORWARDS),
        "rfind" => find!(BACKWARDS),
        "replace" => quiet!(Str, Nothing, identity, |operands, identity| {
            let call = Call::new(operands, identity)?;
            let (text, &[old, new]) = (call.receiver()?, call.arguments()) else { return None };
            let [string, old, _] = [Str::new(text)?, Str::new(old)?, Str::new(new)?];
            let is_absent = matches!((string.ascii(), old.ascii()), (Some(all), Some([one])) if !all.contains(one));
            move || if is_absent { Some(text.retain()) } else { call.make() }
        }),
        _ => return None,
    })
}

/// The receiver and the arguments of a method that looks for a string, or for any in a tuple.
#[derive(Clone, Copy)]
struct Search {
    text: Object,
    sought: Object,
    start: isize,
    stop: isize,
}

impl Search {
    #[inline(always)]
    fn new(call: Call<'_>) -> Option<Self> {
        let (text, (&sought, bounds)) = (call.receiver()?, call.arguments().split_first()?);
        let bound =
            |index, default| bounds.get(index).map_or(Some(default), |it: &Object| it.as_int());
        let (start, stop) = (bound(0, 0)? as isize, bound(1, i64::MAX)? as isize);
        let search = Self { text, sought, start, stop };
        let are_strings = search.alternatives().iter().all(|&it| Str::new(it).is_some());
        (Str::new(text).is_some() && are_strings && bounds.len() <= 2).then_some(search)
    }

    #[inline(always)]
    fn alternatives(&self) -> &[Object] {
        let tuple = self.sought.exactly::<PyTupleObject>();
        tuple.map_or(std::slice::from_ref(&self.sought), |tuple| tuple.items())
    }

    #[inline(always)]
    fn matches_at(self, end: c_int) -> Option<bool> {
        let answer =
            |&part: &Object| ffi::PyUnicode_Tailmatch(self.text, part, self.start, self.stop, end);
        let first = self.alternatives().iter().map(answer).find(|&answer| answer != 0);
        first.map_or(Some(false), |answer| (answer > 0).then_some(true))
    }

    #[inline(always)]
    fn find(self, direction: c_int) -> Option<i64> {
        const FAILED: isize = -2;
        let index = ffi::PyUnicode_Find(self.text, self.sought, self.start, self.stop, direction);
        (index != FAILED).then_some(index as i64)
    }
}
