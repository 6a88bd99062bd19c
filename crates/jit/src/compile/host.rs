//! Answers the optimizer's questions about a code object and the interpreter.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::OnceLock;

use pelamis_cpython::{Class, Code, Control, GilBound, Interpreter, Owned, check, numpy};
use pelamis_graph::linkage::Abi;
use pelamis_mir::{Action, Function};
use pelamis_optimizer::{
    Constant, ConstantValue, Feedback, Host, Layout, Leaf, NumPy, Offer, Opaque, Unit,
};

use crate::execution::{leaf, opaque};
use crate::feedback::callees::WeakCode;
use crate::feedback::observe;
use crate::mir;

/// What compiled code refers to by address. No program can tell that any of it is kept.
#[derive(Default)]
pub(crate) struct Holdings {
    caches: Vec<Rc<Cell<i64>>>,
    /// The constants of inlined code, which can outlive that code.
    data: Vec<Owned>,
    pub(crate) callees: Vec<WeakCode>,
}

/// How many references to constants all versions hold.
pub(crate) static HELD_CONSTANTS: GilBound<Cell<usize>> = GilBound::new(Cell::new(0));

impl Holdings {
    fn keep(&mut self, constant: Owned) {
        self.data.push(constant);
        HELD_CONSTANTS.update(|count| count + 1);
    }
}

impl Drop for Holdings {
    fn drop(&mut self) {
        HELD_CONSTANTS.update(|count| count - self.data.len());
    }
}

pub(crate) struct CodeHost<'a> {
    code: Code,
    is_inlined: bool,
    holdings: &'a RefCell<Holdings>,
}

impl<'a> CodeHost<'a> {
    pub(crate) fn new(code: Code, holdings: &'a RefCell<Holdings>) -> Self {
        Self { code, is_inlined: false, holdings }
    }

    pub(crate) fn inlined(code: Code, holdings: &'a RefCell<Holdings>) -> Self {
        Self { code, is_inlined: true, holdings }
    }

    pub(crate) fn unit<'b>(&'b self, function: &'b Function, feedback: &'b Feedback) -> Unit<'b> {
        let parameters = self.code.parameter_count();
        Unit { function, parameters, feedback, host: self, offer: Offer::default() }
    }
}

impl Host for CodeHost<'_> {
    fn abi(&self) -> &'static Abi {
        pelamis_backend::host_abi()
    }

    fn layout(&self) -> &Layout {
        static LAYOUT: OnceLock<Layout> = OnceLock::new();
        LAYOUT.get_or_init(|| {
            let table = check::layout().expect("nothing is compiled unless the check passed");
            Layout::new(|name| table.get(name).copied()).expect("the table has every entry")
        })
    }

    fn numpy(&self) -> Option<NumPy> {
        let numpy = numpy::NumPy::known()?;
        let scalars =
            std::array::from_fn(|number| numpy.scalar_type(number as u8).map_or(0, Class::address));
        Some(NumPy { array: numpy.array_type().address(), scalars })
    }

    fn constant(&self, constant: pelamis_mir::Constant) -> Constant {
        let object = mir::constant(self.code, constant);
        let value = match (object.as_int(), object.as_float(), object.as_slice()) {
            (Some(int), ..) if int != i64::MIN => ConstantValue::Int(int),
            (_, Some(float), _) => ConstantValue::Float(float),
            (.., Some(bounds)) => ConstantValue::Slice(bounds),
            _ => object.as_complex().map_or_else(
                || ConstantValue::Other(observe::describe(object).0),
                ConstantValue::Complex,
            ),
        };
        let is_kept =
            self.is_inlined && (object.is_plain_data() || matches!(value, ConstantValue::Slice(_)));
        if is_kept {
            self.holdings.borrow_mut().keep(object.retain());
        }
        Constant { address: object.address(), value, is_lasting: is_kept || !self.is_inlined }
    }

    fn name(&self, index: u32) -> i64 {
        self.code.name(index).address()
    }

    fn position(&self, offset: u32) -> i64 {
        self.code.position(offset) as i64
    }

    fn leaf(&self, leaf: Leaf) -> i64 {
        leaf::address(leaf)
    }

    fn opaque(&self, action: Action, results: usize) -> Option<Opaque> {
        opaque::function(action, results, self.code)
    }

    fn python_call(&self) -> Opaque {
        opaque::python_call()
    }

    fn new_cache(&self) -> i64 {
        let cache = Rc::new(Cell::new(-1));
        let address = Cell::as_ptr(&cache) as i64;
        self.holdings.borrow_mut().caches.push(cache);
        address
    }

    fn tools(&self) -> Vec<(i64, i64)> {
        Interpreter::tools(self.code).expect("other code is no candidate for inlining")
    }
}
