//! `super().method`, which needs neither a proxy nor a bound method.
//!
//! Where the bytecode calls `super` and then loads the method, the two are built as one step.

use pelamis_graph::{Machine, Node};
use pelamis_mir::{Action, Function, Kind, NodeId};

use super::control::Path;
use super::frame::Slot;
use super::intrinsics::FIRST;
use super::{FunctionBuilder, Step};
use crate::emit::Emit;
use crate::operators::Lender;
use crate::{Call, Identity, Reason, Route};

/// The node that loads a method from a call's result straight away, and the method's name.
pub fn method_loaded_next(function: &Function, call: NodeId) -> Option<(NodeId, u32)> {
    let Kind::Serial { action: Action::Call { keywords: None }, results, next: Some(next), .. } =
        &function.nodes[call].kind
    else {
        return None;
    };
    match &function.nodes[*next].kind {
        Kind::Serial { action: Action::LoadMethod(name), operands, .. } if operands == results => {
            Some((*next, *name))
        }
        _ => None,
    }
}

impl FunctionBuilder<'_> {
    /// Builds the step if it has found methods through `super`.
    pub(super) fn load_inherited(&mut self) -> Option<Path> {
        let step @ Step { site, .. } = self.step;
        (!site.generic && !site.inherited.is_empty()).then_some(())?;
        if let Action::LoadSuper { .. } = step.action {
            (step.results.len() == 2).then_some(())?;
            let [callable, class, receiver] = [0, 1, 2].map(|index| self.value(index));
            let is_super = self.is(callable, self.layout.super_type);
            self.require(is_super, Reason::Changed);
            let function = self.inherited_function(class, receiver);
            self.give_method(function, receiver);
            return Some(Path::Open);
        }
        let code = self.scope.unit.function;
        let (node, _) = method_loaded_next(code, step.node)?;
        let Kind::Serial { results, after, .. } = &code.nodes[node].kind else { return None };
        let (class, receiver) = match (step.operands.len() - FIRST, site.class_cell) {
            (0, Some(cell)) => (self.load_cell(cell), self.load_local(0)),
            (2, None) => (self.value(FIRST), self.value(FIRST + 1)),
            _ => return None,
        };
        self.recognize(Identity::Type(self.layout.super_type));
        let function = self.inherited_function(class, receiver);
        self.step = Step { results, after, ..step };
        if site.class_cell.is_some() {
            self.displaced = Some(class);
        }
        self.give_method(function, receiver);
        Some(Path::PastNext)
    }

    /// Leaves unless the class and the receiver are among those that were seen.
    fn inherited_function(&mut self, class: Node, receiver: Node) -> Node {
        let mut found = self.graph.int(0);
        for inherited in &self.step.site.inherited {
            let is_class = self.is(class, inherited.class);
            let is_receiver = self.is_of(receiver, inherited.receiver());
            let matches = self.graph.binary(Machine::And, is_class, is_receiver);
            let function = self.graph.int(inherited.function);
            found = self.graph.select(matches, function, found);
        }
        self.require(found, Reason::Changed);
        let function = self.borrow_from(Lender::Class, found);
        self.inherited.insert(function);
        function
    }

    fn give_method(&mut self, function: Node, receiver: Node) {
        self.define([function, receiver].map(Slot::Object));
        self.release_operands();
    }

    /// A call as compiled code makes it, where the interpreter was seen to bind the method first.
    pub(super) fn with_unbound_route(&mut self, call: &Call) -> Call {
        let lower = self.value(0);
        let is_unbound = call.route == Route::Method && self.inherited.contains(&lower);
        let route = if is_unbound { Route::Function { implicit: true } } else { call.route };
        Call { route, ..call.clone() }
    }
}
