//! How a function that is called directly takes its arguments and gives its result.
//!
//! It has the C signature `(activation, function, room, arguments...) -> result`. It has no frame,
//! so no Python code can run beneath it. `room` is how much deeper calls may go.
//!
//! An object is a reference, which the receiver takes over. A number is its value followed by its
//! box so far: such a reference, or [`UNBOXED`](crate::exit::UNBOXED). As a result, it leaves the
//! value in the first of the layout's `operands`. A null result means that it has left by an exit.

use pelamis_graph::linkage::{Abi, CallDescriptor, Effects};
use pelamis_graph::{AliasSet, Rep};

use crate::number::Number;
use crate::{Feedback, Types};

/// The parameters that come between the activation and the arguments.
pub(crate) const FUNCTION: u32 = 1;
pub(crate) const ROOM: u32 = 2;
/// How many arguments there can be.
const ARITY: usize = 8;

/// Which of a function's parameters, and whether its result, are passed as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    count: u8,
    parameters: [Option<Number>; ARITY],
    pub(crate) result: Option<Number>,
}

impl Signature {
    /// What suits a function with so many parameters, unless they are too many.
    pub fn new(feedback: &Feedback, count: u32) -> Option<Self> {
        let number = |types: Types| match types - Types::NEGATIVE {
            Types::INT => Some(Number::Int),
            Types::FLOAT => Some(Number::Float),
            _ => None,
        };
        let parameters = std::array::from_fn(|index| number(*feedback.parameters.get(index)?));
        let result = number(feedback.results);
        (count as usize <= ARITY).then_some(Self { count: count as u8, parameters, result })
    }

    /// A nonzero word that no other signature of the same function has.
    pub fn word(self) -> i64 {
        let digit =
            |number: Option<Number>| number.map_or(0, |it| 1 + i64::from(it == Number::Float));
        self.parameters().chain([self.result]).fold(1, |word, it| 3 * word + digit(it))
    }

    pub(crate) fn parameters(self) -> impl Iterator<Item = Option<Number>> {
        self.parameters.into_iter().take(self.count.into())
    }

    pub(crate) fn descriptor(self, abi: &Abi) -> &'static CallDescriptor {
        let mut reps = vec![Rep::Word; ROOM as usize + 1];
        for number in self.parameters() {
            reps.extend(number.map(Number::rep).into_iter().chain([Rep::Word]));
        }
        CallDescriptor::c("Direct", abi, &reps, Some(Rep::Word), Effects::writing(AliasSet::ALL))
    }
}
