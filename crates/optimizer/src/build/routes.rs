//! Tests that an instruction calls the function that it was seen to, and gathers the arguments.

use pelamis_graph::{Comparison, Edge, Hint, Machine, Memory, Node};
use pelamis_mir::Action;

use super::FunctionBuilder;
use super::exits::Values;
use super::intrinsics::FIRST;
use super::virtuals::Form;
use crate::alias::{FIXED, TYPES};
use crate::emit::{Emit, WORD, word};
use crate::number::Number;
use crate::operators::Lender;
use crate::{Call, Host, Reason, Receiver, Right, Route, Source};

/// The paths on which a test has failed. Without them, a failure is an exit.
pub(super) type Misses<'a> = Option<&'a mut Vec<Edge>>;

impl FunctionBuilder<'_> {
    /// Goes on where the step makes this call, and returns the function. `None` if it never does,
    /// and then no path is open.
    pub(super) fn find_function(&mut self, call: &Call, mut misses: Misses<'_>) -> Option<Node> {
        let misses = &mut misses;
        let function = match call.route {
            Route::Function { implicit } => {
                let callable = self.callable(implicit, misses)?;
                self.test_type(callable, self.layout.function_type, misses)?;
                callable
            }
            Route::Method => {
                let callable = self.callable(false, misses)?;
                self.function_of_method(callable, misses)?
            }
            Route::Constructor { version, metaclass, method } => {
                let class = self.callable(false, misses)?;
                let receiver = match metaclass {
                    Some(metaclass) => Receiver::Metaclassed { version, metaclass },
                    None => Receiver::Class(version),
                };
                let is_same = self.is_of(class, receiver);
                self.test(is_same, misses)?;
                self.method(method)
            }
            Route::Getter { version, property } => {
                let receiver = self.value(0);
                let is_same = self.is_of(receiver, Receiver::Instance(version));
                self.test(is_same, misses)?;
                let property = self.graph.int(property);
                let getter = self.graph.load(property, word(self.layout.property_getter, TYPES));
                self.test(getter, misses)?;
                let getter = self.borrow_from(Lender::Class, getter);
                self.test_type(getter, self.layout.function_type, misses)?;
                getter
            }
            Route::Special { version, method, right } => {
                let receiver = self.value(self.receiver_index());
                let is_same = self.is_of(receiver, Receiver::Instance(version));
                self.test(is_same, misses)?;
                if let Some(right) = right {
                    let is_same = self.has_right_operand(right);
                    self.test(is_same, misses)?;
                }
                self.method(method)
            }
            Route::Length { callable, version, method } => {
                self.recognize(callable);
                let receiver = self.value(FIRST);
                let is_same = self.is_of(receiver, Receiver::Instance(version));
                self.test(is_same, misses)?;
                self.method(method)
            }
            Route::Turn(_) => unreachable!("only a loop takes turns"),
        };
        let (address, cell) = (self.address(function), self.graph.int(call.code.0));
        let actual = self.graph.load(address, word(self.layout.function_code, TYPES));
        let expected = self.graph.load(cell, word(0, TYPES));
        let is_same = self.graph.compare(Comparison::Equal, actual, expected);
        self.test(is_same, misses)?;
        Some(function)
    }

    /// The operand whose special method is called.
    fn receiver_index(&self) -> usize {
        matches!(self.step.action, Action::StoreItem | Action::Contains { .. }).into()
    }

    fn function_of_method(&mut self, method: Node, misses: &mut Misses<'_>) -> Option<Node> {
        if let Some(parts) = self.fields_of(method, &Form::Method) {
            return Some(parts[0]);
        }
        self.test_type(method, self.layout.method_type, misses)?;
        // It dies once the callee's frame is entered, which no callback may see.
        let address = self.address(method);
        let weak = self.graph.load(address, word(self.layout.method_weak_list, TYPES));
        let has_none = self.graph.equals(weak, 0);
        self.test(has_none, misses)?;
        let function = self.field(method, self.layout.method_function);
        self.test_type(function, self.layout.function_type, misses)?;
        Some(function)
    }

    /// Leaves if a tool wants to hear of the call.
    pub(super) fn require_unwatched(&mut self, function: Node, callee: &dyn Host) {
        if let (Some(offset), Some(plain)) = (self.layout.function_call, self.layout.plain_call) {
            let address = self.address(function);
            let call = self.graph.load(address, word(offset, TYPES));
            let is_plain = self.graph.equals(call, plain);
            self.require(is_plain, Reason::Changed);
        }
        let mut any = self.graph.int(0);
        for (address, bits) in callee.tools() {
            let address = self.graph.int(address);
            let tools = self.graph.load(address, word(0, TYPES));
            let others = self.graph.with_constant(Machine::And, tools, bits);
            any = self.graph.binary(Machine::Or, any, others);
        }
        self.reject(any, Reason::Changed);
    }

    fn test(&mut self, condition: Node, misses: &mut Misses<'_>) -> Option<()> {
        let Some(misses) = misses else {
            if self.graph.int_value(condition) == Some(0) {
                self.leave(Reason::Changed);
                return None;
            }
            self.require(condition, Reason::Changed);
            return Some(());
        };
        let [passed, failed] = self.graph.branch(condition, Hint::None);
        misses.extend(failed);
        passed.map(|edge| self.graph.enter(edge))
    }

    fn test_type(&mut self, value: Node, class: i64, misses: &mut Misses<'_>) -> Option<()> {
        let matches = if self.is_virtual(value) {
            self.graph.int(0)
        } else {
            let address = self.address(value);
            self.has_type(address, class)
        };
        self.test(matches, misses)
    }

    /// The operand that is the callable, if the callee has no implicit argument.
    pub(super) fn lone_callable(&self) -> usize {
        usize::from(!self.layout.null_above_callable)
    }

    fn callable(&mut self, implicit: bool, misses: &mut Misses<'_>) -> Option<Node> {
        let other = self.value(1 - self.lone_callable());
        let is_alone = self.is(other, 0);
        let as_expected = if implicit { self.graph.equals(is_alone, 0) } else { is_alone };
        self.test(as_expected, misses)?;
        Some(self.value(if implicit { 0 } else { self.lone_callable() }))
    }

    fn has_right_operand(&mut self, right: Right) -> Node {
        let value = self.value(1);
        match right {
            Right::Instance(version) | Right::Rival(version) => {
                self.is_of(value, Receiver::Instance(version))
            }
            Right::Number => {
                let [int, float] = [Number::Int, Number::Float].map(|it| self.is_number(value, it));
                self.graph.binary(Machine::Or, int, float)
            }
        }
    }

    fn method(&mut self, address: i64) -> Node {
        let address = self.graph.int(address);
        self.borrow_from(Lender::Class, address)
    }

    fn field(&mut self, object: Node, offset: i32) -> Node {
        let address = self.address(object);
        let field = self.graph.load(address, word(offset, FIXED));
        self.borrow(field)
    }

    /// The values of the parameters that the function's defaults give. Leaves if it has too few.
    pub(super) fn defaults(&mut self, function: Node, call: &Call) -> Values {
        let distances = call.binding.iter().filter_map(|source| match *source {
            Source::Default(distance) => Some(i32::from(distance)),
            _ => None,
        });
        let Some(farthest) = distances.clone().max() else { return Values::new() };
        let address = self.address(function);
        let tuple = self.graph.load(address, word(self.layout.function_defaults, TYPES));
        self.require(tuple, Reason::Changed);
        let length = self.graph.load(tuple, word(self.layout.object_size, FIXED));
        let too_few =
            self.graph.with_constant(Machine::Compare(Comparison::Less), length, farthest.into());
        self.reject(too_few, Reason::Changed);
        let end = self.graph.element(tuple, length, Memory::I64);
        let load = |distance| {
            let item = self.graph.load(end, word(self.layout.tuple_items - WORD * distance, FIXED));
            self.borrow(item)
        };
        distances.map(load).collect()
    }

    /// The call's arguments, the implicit one first. For a constructor that is the new instance.
    pub(super) fn arguments(&mut self, route: Route) -> Values {
        let mut arguments = self.values();
        let implicit = match route {
            Route::Getter { .. } | Route::Special { .. } | Route::Turn(_) => {
                arguments.rotate_left(self.receiver_index());
                return arguments;
            }
            Route::Length { .. } => None,
            Route::Function { implicit } => implicit.then_some(arguments[1]),
            Route::Method => {
                let method = arguments[self.lone_callable()];
                let receiver = self.fields_of(method, &Form::Method).map(|parts| parts[1]);
                receiver.or_else(|| Some(self.field(method, self.layout.method_self)))
            }
            Route::Constructor { version, .. } => {
                Some(self.new_instance(arguments[self.lone_callable()], version))
            }
        };
        implicit.into_iter().chain(arguments.drain(FIRST..)).collect()
    }
}
