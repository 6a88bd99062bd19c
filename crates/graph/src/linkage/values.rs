//! The values that cross a call, for callers and callees outside compiled code.

use super::{CallDescriptor, Flags, Kind, Located, Location};
use crate::runtime::{Completion, Value};
use crate::{Properties, Rep};

impl CallDescriptor {
    /// What a callee receives: the parameters and then, if it is a closure, itself.
    pub fn incoming(&self) -> impl Iterator<Item = Located> + Clone {
        (0..).map_while(|index| self.parameter(index))
    }

    /// What a callee leaves behind: the results and then, if it may throw, the exception.
    pub fn returned(&self) -> impl Iterator<Item = Located> + Clone {
        let exception = Located { rep: Rep::Word, location: self.exception };
        self.results.iter().copied().chain(self.throws().then_some(exception))
    }

    /// The same convention as a processor sees it: a call of an address that passes words and
    /// floats and always returns. A closure is its last parameter, and an exception its last result.
    pub fn plain(&'static self) -> &'static Self {
        if self.is_plain() {
            return self;
        }
        let as_word = |place: Located| Located { rep: place.rep.untagged(), ..place };
        self.with(|plain| {
            plain.kind = Kind::Address;
            plain.flags.remove(Flags::NEEDS_FRAME_STATE);
            plain.parameters = self.incoming().map(as_word).collect();
            plain.results = self.returned().map(as_word).collect();
            if self.kind == Kind::Function {
                plain.target = Location::AnyRegister;
            }
            if self.throws() || self.flags.contains(Flags::NEEDS_FRAME_STATE) {
                plain.effects.properties = Properties::RETURNS;
            }
        })
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.kind == Kind::Address
            && !self.throws()
            && !self.flags.contains(Flags::NEEDS_FRAME_STATE)
            && self.incoming().chain(self.returned()).all(|it| it.rep != Rep::Tagged)
    }

    /// Whether there is a fitting value for each of [`Self::incoming`].
    pub fn takes(&self, arguments: &[Value]) -> bool {
        fit(self.incoming(), arguments)
    }

    /// The bits of each of [`Self::returned`], if a callee can return or throw so.
    pub fn encode(&self, completion: &Completion) -> Option<Vec<u64>> {
        let (mut words, exception) = match *completion {
            Completion::Return(ref values) if fit(self.results.iter().copied(), values) => {
                (values.iter().map(|value| value.bits()).collect(), 0)
            }
            Completion::Throw(exception) if self.throws() => {
                (vec![0; self.results.len()], exception as u64)
            }
            _ => return None,
        };
        words.extend(self.throws().then_some(exception));
        Some(words)
    }

    /// How a callee ended, given the bits of each of [`Self::returned`].
    pub fn decode(&self, words: &[u64]) -> Completion {
        match words.get(self.results.len()) {
            Some(&exception) if exception != 0 && self.throws() => {
                Completion::Throw(exception as i64)
            }
            _ => {
                let values = self.results.iter().zip(words);
                Completion::Return(
                    values.map(|(it, &bits)| Value::from_bits(it.rep, bits)).collect(),
                )
            }
        }
    }
}

fn fit(places: impl Iterator<Item = Located> + Clone, values: &[Value]) -> bool {
    places.clone().count() == values.len()
        && places.zip(values).all(|(it, value)| value.fits(it.rep))
}
