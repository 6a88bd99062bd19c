//! Calls to the built-in functions that the compiler knows.

use std::ops::Range;

use pelamis_graph::{Comparison, Machine, Node};
use pelamis_mir::{Action, CompareOp};

use super::FunctionBuilder;
use super::exits::Values;
use super::floats::Rounding;
use super::frame::Slot;
use super::numbers::Raw;
use super::sequences::Sequence;
use crate::alias::FIXED;
use crate::emit::{Emit, word};
use crate::intrinsic::Builtin;
use crate::{Identity, Leaf, Reason, Types};

/// The operand that holds the first argument. Before it come the two slots of the callee.
pub(super) const FIRST: usize = 2;

impl FunctionBuilder<'_> {
    pub(super) fn call_intrinsic(&mut self) -> Option<Slot> {
        let callee = self.step.site.callee?;
        let (builtin, arguments) = (callee.intrinsic.0, FIRST..self.step.operands.len());
        let is_on_scalars = self.suits_scalars(builtin);
        if !is_on_scalars && !self.suits(builtin, arguments.clone()) {
            return None;
        }
        self.recognize(callee.identity);
        Some(Slot::Object(match builtin {
            _ if is_on_scalars => self.call_on_scalars(builtin),
            Builtin::Cast(_) | Builtin::Complex | Builtin::Ufunc(_) => {
                unreachable!("they suit only so")
            }
            Builtin::Range => return Some(self.range(arguments)),
            Builtin::Enumerate => return Some(self.enumerate()),
            Builtin::Reversed => return Some(self.reversed()),
            Builtin::Zip => return Some(self.zip()),
            Builtin::Len => {
                let value = self.operand(FIRST);
                let length = self.length(value, self.types(FIRST));
                self.box_number(length)
            }
            Builtin::Ord => self.ordinal(FIRST),
            Builtin::Type => {
                let object = self.operand_address(FIRST);
                let class = self.current_type(object);
                self.borrow(class)
            }
            Builtin::IsInstance => {
                let answer = self.is_instance(FIRST);
                self.box_bool(answer, false)
            }
            Builtin::Abs => self.with_operand(FIRST, Self::absolute)?,
            Builtin::Min => self.extreme(CompareOp::Less),
            Builtin::Max => self.extreme(CompareOp::Greater),
            Builtin::Float => self.with_operand(FIRST, |this, raw| match raw {
                Raw::Float(_) => this.itself(FIRST, raw),
                Raw::Int(_) => {
                    let float = this.nearest_float(raw);
                    this.box_number(float)
                }
            })?,
            Builtin::Int | Builtin::Truncate => self.whole(Rounding::TowardsZero)?,
            Builtin::Is(class) => {
                let float = self.float_operand(FIRST)?;
                let belongs = self.classify(float, class);
                self.box_bool(belongs, false)
            }
            Builtin::Floor => self.whole(Rounding::Down)?,
            Builtin::Ceil => self.whole(Rounding::Up)?,
            Builtin::Fabs | Builtin::Sqrt | Builtin::Libm(_) => {
                let floats: Vec<Node> =
                    arguments.map(|index| self.float_operand(index)).collect::<Option<_>>()?;
                let result = match builtin {
                    Builtin::Libm(leaf) => self.call_libm(leaf, &floats),
                    Builtin::Sqrt => self.square_root(floats[0]),
                    _ => self.graph.pure(Machine::FloatAbsolute, &floats),
                };
                self.box_number(result)
            }
            Builtin::Append | Builtin::Insert | Builtin::Pop => {
                let list = self.receiver(callee.identity, self.layout.list_type);
                self.list_method(builtin, list, arguments.len())
            }
            Builtin::Get => {
                let dict = self.receiver(callee.identity, self.layout.dict_type);
                let found = self.look_up(dict, FIRST);
                let default =
                    if arguments.len() == 2 { self.operand(FIRST + 1) } else { self.none() };
                self.choose(found, |this, hit| [if hit { this.borrow(found) } else { default }])[0]
            }
        }))
    }

    /// Whether the arguments are those for which the intrinsic has native code.
    pub(super) fn suits(&self, builtin: Builtin, arguments: Range<usize>) -> bool {
        let count = arguments.len();
        let numeric = arguments.clone().all(|index| Self::is_numeric(self.types(index)));
        let real = arguments.clone().all(|index| Self::are_real(self.types(index)));
        match builtin {
            Builtin::Abs | Builtin::Float | Builtin::Int => count == 1 && numeric,
            Builtin::Ceil | Builtin::Floor | Builtin::Truncate => count == 1 && numeric,
            Builtin::Fabs | Builtin::Is(_) | Builtin::Sqrt => count == 1 && real,
            Builtin::Libm(leaf) => count == leaf.arity() && real,
            Builtin::Max | Builtin::Min => {
                let compares =
                    |index| self.has_scalars([index]) || Self::is_numeric(self.types(index));
                (2..=3).contains(&count) && real && arguments.into_iter().all(compares)
            }
            Builtin::Cast(_) | Builtin::Complex | Builtin::Ufunc(_) => false,
            Builtin::Len => count == 1 && self.has_length(self.types(FIRST)),
            Builtin::Ord => {
                count == 1 && self.readable_kind(self.types(FIRST)) == Some(Sequence::Ascii)
            }
            Builtin::Range => {
                (1..=3).contains(&count)
                    && arguments.into_iter().all(|index| self.is_integral(index))
                    && matches!(
                        self.sole_consumer(),
                        Some(Action::GetIterator | Action::Call { .. })
                    )
            }
            Builtin::Enumerate => {
                (count == 1 || (count == 2 && self.is_integral(FIRST + 1))) && self.can_pair(FIRST)
            }
            Builtin::Zip => count == 2 && self.can_pair(FIRST) && self.can_pair(FIRST + 1),
            Builtin::Reversed => count == 1 && self.can_reverse(),
            Builtin::Append | Builtin::Type => count == 1,
            Builtin::IsInstance => count == 2,
            Builtin::Insert => count == 2 && self.is_integral(FIRST),
            Builtin::Pop => count == 0 || (count == 1 && self.is_integral(FIRST)),
            Builtin::Get => count == 1 || count == 2,
        }
    }

    /// Leaves unless the callee is the one that was seen.
    pub(super) fn recognize(&mut self, identity: Identity) {
        let [lower, upper] = [0, 1].map(|index| self.operand(index));
        let [null, callable] =
            if self.layout.null_above_callable { [upper, lower] } else { [lower, upper] };
        let is_alone = self.is(null, 0);
        if let Identity::Descriptor(_) = identity {
            self.reject(is_alone, Reason::Changed);
        } else {
            self.require(is_alone, Reason::Changed);
        }
        let same = match identity {
            Identity::Descriptor(address) => self.is(lower, address),
            Identity::Type(address) => self.is(callable, address),
            Identity::Definition(expected) => {
                let builtin = self.expect(callable, self.layout.builtin_type);
                let actual = self.graph.load(builtin, word(self.layout.builtin_definition, FIXED));
                self.graph.equals(actual, expected)
            }
        };
        self.require(same, Reason::Changed);
    }

    /// The address of the object whose method is called. It must have exactly this type, unless the
    /// site has seen a subclass of `list`.
    fn receiver(&mut self, identity: Identity, class: i64) -> Node {
        let receiver = if let Identity::Definition(_) = identity {
            let bound = self.operand_address(self.lone_callable());
            self.graph.load(bound, word(self.layout.builtin_self, FIXED))
        } else {
            self.operand_address(1)
        };
        if class == self.layout.list_type && self.types(1).contains(Types::OTHER) {
            let is_list = self.type_has_flag(receiver, self.layout.list_flag);
            self.require(is_list, Reason::Type);
        } else {
            self.require_type(receiver, class);
        }
        receiver
    }

    fn list_method(&mut self, method: Builtin, list: Node, count: usize) -> Node {
        if method == Builtin::Append {
            let item = self.operand(FIRST);
            self.append(list, item);
            return self.none();
        }
        let index = if count == 0 { self.graph.int(-1) } else { self.int_operand(FIRST) };
        if method == Builtin::Pop {
            let item = self.try_leaf(Leaf::ListPop, &[list, index]);
            return self.own(item, false);
        }
        let item = self.operand_address(FIRST + 1);
        self.try_leaf(Leaf::ListInsert, &[list, index, item]);
        self.none()
    }

    /// A range whose direction is as before, and whose last step cannot overflow.
    fn range(&mut self, arguments: Range<usize>) -> Slot {
        let ascending = arguments.len() < 3 || !self.goes_negative(FIRST + 2);
        let given: Vec<Node> = arguments.map(|index| self.int_operand(index)).collect();
        let [zero, one] = [0, 1].map(|value| self.graph.int(value));
        let bounds @ [_, stop, step] = match given[..] {
            [stop] => [zero, stop, one],
            [start, stop] => [start, stop, one],
            _ => [given[0], given[1], given[2]],
        };
        let (low, high) = if ascending { (zero, step) } else { (step, zero) };
        let as_expected = self.graph.compare(Comparison::Less, low, high);
        self.require(as_expected, Reason::Value);
        if !matches!(self.graph.int_value(step), Some(-1 | 1)) {
            self.checked(Machine::CheckedAdd, stop, step);
        }
        Slot::Range { bounds, ascending }
    }

    pub(super) fn absolute(&mut self, raw: Raw) -> Node {
        let Raw::Int(int) = raw else {
            let float = self.nearest_float(raw);
            let size = self.graph.pure(Machine::FloatAbsolute, &[float]);
            return self.box_number(size);
        };
        let negative = self.graph.is_negative(int);
        let [result] = self.choose(negative, |this, negative| {
            if !negative {
                return [this.itself(FIRST, raw)];
            }
            let negated = this.negate(int);
            [this.box_number(negated)]
        });
        result
    }

    /// The winner among the arguments: the object itself. One that `beats` the best so far takes its
    /// place. The losers are released before the paths meet, lest the winner have two names there.
    fn extreme(&mut self, beats: CompareOp) -> Node {
        let stack = &self.before().stack;
        let beneath = &stack[..stack.len() - self.step.operands.len()];
        let arguments: Values =
            (FIRST..self.step.operands.len()).map(|index| self.operand(index)).collect();
        let is_passing = |&it: &Node| {
            !self.frame.holds(it, beneath)
                && arguments.iter().filter(|&&other| other == it).count() == 1
        };
        let passing: Values = arguments.iter().copied().filter(is_passing).collect();
        let winner = self.winner(beats, FIRST, FIRST + 1, &passing);
        self.handed_over.extend(passing);
        winner
    }

    /// Among operand `best` and those from `next` on.
    fn winner(&mut self, beats: CompareOp, best: usize, next: usize, passing: &[Node]) -> Node {
        if next < self.step.operands.len() {
            let wins = self.compare_numbers(beats, [next, best]).expect("the arguments suit");
            return self.choose(wins, |this, wins| {
                [this.winner(beats, if wins { next } else { best }, next + 1, passing)]
            })[0];
        }
        let winner = self.operand(best);
        if !passing.contains(&winner) {
            self.reject_nan(winner, self.before());
        }
        for &loser in passing.iter().filter(|&&it| it != winner) {
            self.release_quietly(loser);
        }
        winner
    }

    fn whole(&mut self, rounding: Rounding) -> Option<Node> {
        self.with_operand(FIRST, |this, raw| match raw {
            Raw::Int(_) => this.itself(FIRST, raw),
            Raw::Float(float) => {
                let int = this.round_to_int(float, rounding);
                this.box_number(int)
            }
        })
    }
}
