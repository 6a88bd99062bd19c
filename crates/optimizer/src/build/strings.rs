//! Characters, and comparing and appending to strings.

use pelamis_graph::{Comparison, Machine, Node};
use pelamis_mir::{Action, BinaryOp, Kind};

use super::FunctionBuilder;
use super::frame::Slot;
use super::sequences::Sequence;
use crate::alias::FIXED;
use crate::emit::{Emit, byte, uint32};
use crate::operators::Lender;
use crate::{Leaf, Reason, Types};

impl FunctionBuilder<'_> {
    /// The address of a value that must be a [`Sequence::Ascii`].
    pub(super) fn expect_ascii(&mut self, value: Node) -> Node {
        let string = self.expect(value, self.layout.str_type);
        let is_ascii = self.are_ascii(&[string]);
        self.require(is_ascii, Reason::Type);
        string
    }

    fn are_ascii(&mut self, strings: &[Node]) -> Node {
        let state = uint32(self.layout.str_state, FIXED);
        let mut bits = self.graph.int(self.layout.str_ascii_bits);
        for &string in strings {
            let state = self.graph.load(string, state);
            bits = self.graph.binary(Machine::And, state, bits);
        }
        self.graph.equals(bits, self.layout.str_ascii_bits)
    }

    fn first_byte(&mut self, string: Node) -> Node {
        self.graph.load(string, byte(self.layout.str_ascii_data, FIXED))
    }

    /// The string of one ASCII character.
    pub(super) fn character(&mut self, code: Node) -> Node {
        let offset = self.graph.with_constant(Machine::Multiply, code, self.layout.character_size);
        let address = self.graph.with_constant(Machine::Add, offset, self.layout.ascii_characters);
        let character = self.borrow_from(Lender::Class, address);
        self.known.insert(character, Types::STR);
        character
    }

    /// `ord` of an operand that has been ASCII.
    pub(super) fn ordinal(&mut self, index: usize) -> Node {
        let string = self.sequence_operand(index, Sequence::Ascii);
        let length = self.sequence_length(string, Sequence::Ascii);
        let is_single = self.graph.equals(length, 1);
        self.require(is_single, Reason::Value);
        let code = self.first_byte(string);
        self.box_number(code)
    }

    /// Whether two operands that have been strings are equal. Most differ at a glance.
    pub(super) fn strings_are_equal(&mut self) -> Option<Node> {
        (self.types(0) == Types::STR && self.types(1) == Types::STR).then_some(())?;
        let strings = [0, 1].map(|index| self.sequence_operand(index, Sequence::Str));
        let lengths = strings.map(|string| self.sequence_length(string, Sequence::Str));
        let firsts = strings.map(|string| self.first_byte(string));
        let [lengths, firsts] = [lengths, firsts].map(|it| self.graph.pure(Machine::Xor, &it));
        let are_ascii = self.are_ascii(&strings);
        let firsts = self.graph.binary(Machine::Multiply, firsts, are_ascii);
        let same = self.graph.compare(Comparison::Equal, strings[0], strings[1]);
        let differ = self.graph.binary(Machine::Or, lengths, firsts);
        let settled = self.graph.binary(Machine::Or, differ, same);
        let is_open = self.graph.equals(settled, 0);
        Some(self.graph.leaf_if(self.host, [is_open, same], Leaf::StrEqual, &strings, None))
    }

    /// The local `s`, if the step may be `s += t` on strings.
    pub(super) fn string_that_may_grow(&self) -> Option<usize> {
        let (Action::Binary(BinaryOp::Add) | Action::InPlace(BinaryOp::Add)) = self.step.action
        else {
            return None;
        };
        let next = self.next_instruction(self.step.node);
        let Some(&Kind::Serial { action: Action::StoreLocal(index), .. }) =
            next.map(|next| &self.scope.unit.function.nodes[next].kind)
        else {
            return None;
        };
        let may_be_text = |types: Types| types.is_empty() || types.contains(Types::STR);
        let local = Slot::Object(self.frame.locals[index as usize]);
        (self.frame.get(self.step.operands[0]) == local
            && [0, 1].map(|i| self.types(i)).into_iter().all(may_be_text))
        .then_some(index as usize)
    }

    /// Empties that local first, as the interpreter does: with the only reference, the string can
    /// grow where it is and a loop of appends is not quadratic.
    pub(super) fn let_string_grow_in_place(&mut self, index: usize) {
        let left = self.operand(0);
        let [left_is_text, right_is_text] = [0, 1].map(|index| {
            let value = self.operand(index);
            let address = self.address(value);
            self.has_type(address, self.layout.str_type)
        });
        let both = self.graph.binary(Machine::And, left_is_text, right_is_text);
        let [kept] = self.choose(both, |this, both| [if both { this.null() } else { left }]);
        self.frame.locals[index] = kept;
    }
}
