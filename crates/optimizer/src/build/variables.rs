//! Locals, cells, globals and builtins.

use pelamis_graph::{Comparison, Node};
use pelamis_mir::Action;
use smallvec::smallvec;

use super::FunctionBuilder;
use super::actions::Results;
use super::mappings::KeysOf;
use super::virtuals::Form;
use crate::alias::{CELLS, DETACHES, FIXED};
use crate::emit::{Emit, WORD, word};
use crate::operators::{Lender, Python};
use crate::{Reason, Types, Variable};

impl FunctionBuilder<'_> {
    pub(super) fn load_local(&mut self, index: u32) -> Node {
        self.settle_local(index);
        let value = self.frame.locals[index as usize];
        if self.scope.unit.function.nodes[self.step.node].before.is_some() {
            let unbound = self.is(value, 0);
            self.reject(unbound, Reason::Missing);
        }
        value
    }

    pub(super) fn take_local(&mut self, index: u32) -> Node {
        self.settle_local(index);
        let null = self.null();
        std::mem::replace(&mut self.frame.locals[index as usize], null)
    }

    pub(super) fn store_local(&mut self, index: u32) -> Results {
        let value = self.value(0);
        self.rebind(index, value)
    }

    pub(super) fn delete_local(&mut self, index: u32) -> Results {
        self.load_local(index);
        let null = self.null();
        self.rebind(index, null)
    }

    fn rebind(&mut self, index: u32, value: Node) -> Results {
        self.displaced = Some(std::mem::replace(&mut self.frame.locals[index as usize], value));
        Results::new()
    }

    pub(super) fn make_cell(&mut self, index: u32) -> Results {
        let initial = self.allocate(self.frame.locals[index as usize]);
        let cell = self.new_virtual(Form::Cell, smallvec![initial], Types::OTHER);
        self.frame.locals[index as usize] = cell;
        // The frame that the code was entered with ends up with its cells whatever happens.
        if self.frame.function.is_none() {
            self.allocate(cell);
        }
        Results::new()
    }

    pub(super) fn copy_free_variables(&mut self, count: u32) -> Results {
        let function = match self.frame.function {
            Some(function) => self.address(function),
            None => self.frame_field(self.layout.frame_function),
        };
        let closure = self.graph.load(function, word(self.layout.function_closure, FIXED));
        let first = self.frame.locals.len() - count as usize;
        for index in 0..count as usize {
            let item = word(self.layout.tuple_items + WORD * index as i32, FIXED);
            let cell = self.graph.load(closure, item);
            self.frame.locals[first + index] = self.borrow(cell);
        }
        Results::new()
    }

    pub(super) fn load_cell(&mut self, index: u32) -> Node {
        if let Some(&mut content) = self.content_of_virtual(index) {
            let is_empty = self.is(content, 0);
            self.reject(is_empty, Reason::Missing);
            return content;
        }
        let cell = self.address(self.frame.locals[index as usize]);
        let content = self.load_present(cell, word(self.layout.cell_value, CELLS));
        self.borrow(content)
    }

    pub(super) fn store_cell(&mut self, index: u32) -> Results {
        let value = self.operand(0);
        if let Some(content) = self.content_of_virtual(index) {
            self.displaced = Some(std::mem::replace(content, value));
            return Results::new();
        }
        let cell = self.address(self.frame.locals[index as usize]);
        let [old, _] = self.exchange(cell, word(self.layout.cell_value, CELLS), value, true);
        self.displaced = Some(old);
        Results::new()
    }

    fn content_of_virtual(&mut self, index: u32) -> Option<&mut Node> {
        self.fields_of(self.frame.locals[index as usize], &Form::Cell)?.first_mut()
    }

    pub(super) fn delete_cell(&mut self, index: u32) -> Results {
        let cell = self.allocate(self.frame.locals[index as usize]);
        let cell = self.address(cell);
        let content = self.load_present(cell, word(self.layout.cell_value, CELLS));
        let null = self.graph.int(0);
        self.graph.store(cell, word(self.layout.cell_value, CELLS | DETACHES), null);
        self.displaced = Some(self.own(content, false));
        Results::new()
    }

    pub(super) fn load_variable(&mut self, name: u32) -> Option<Node> {
        let variable = self.step.site.variable?;
        let globals = self.globals();
        let address = match variable {
            Variable::Global(entry) => self.read_variable(globals, entry, name),
            Variable::Builtin(entry) => {
                let global_keys = self.keys(globals);
                let inlined = self.callers.last().map(|caller| caller.callee);
                self.require_absent(global_keys, name, KeysOf::Globals(inlined));
                let builtins =
                    self.scope_dict(self.layout.frame_builtins, self.layout.function_builtins);
                self.read_variable(builtins, entry, name)
            }
        };
        // The scopes of an inlined function can die with it.
        let lender = match self.frame.function.map(|function| self.graph.op(function)) {
            None | Some(Python::Borrow(Lender::Caller)) => Lender::Scope,
            Some(Python::Borrow(Lender::Class)) => Lender::MethodScope,
            Some(_) => Lender::Heap,
        };
        Some(self.borrow_from(lender, address))
    }

    pub(super) fn store_variable(&mut self, name: u32) -> Option<Results> {
        let Variable::Global(entry) = self.step.site.variable? else { return None };
        let (globals, value) = (self.globals(), self.operand(0));
        self.displaced = Some(self.replace_entry(globals, entry, name, value));
        Some(Results::new())
    }

    /// The frame's globals, which for a module-level name must be its namespace too.
    pub(super) fn globals(&mut self) -> Node {
        let globals = self.scope_dict(self.layout.frame_globals, self.layout.function_globals);
        if let Action::LoadName(_) | Action::StoreName(_) = self.step.action {
            let namespace = self.frame_field(self.layout.frame_namespace);
            let same = self.graph.compare(Comparison::Equal, namespace, globals);
            self.require(same, Reason::Changed);
        }
        globals
    }

    /// The globals or the builtins, given their offsets in a frame and in a function.
    fn scope_dict(&mut self, in_frame: i32, in_function: i32) -> Node {
        let Some(function) = self.frame.function else { return self.frame_field(in_frame) };
        let function = self.address(function);
        let dict = self.graph.load(function, word(in_function, FIXED));
        self.require_type(dict, self.layout.dict_type);
        dict
    }

    fn frame_field(&mut self, offset: i32) -> Node {
        let frame = self.own_frame();
        self.graph.load(frame, word(offset, FIXED))
    }
}
