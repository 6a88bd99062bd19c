//! Hands MIR to Python as a flat table, of which the nodes of `pelamis.mir` are views.
//!
//! `_native.pyi` describes the table.

use std::fmt::Display;

use pelamis_cpython::Code;
use pelamis_mir::{Constant, Function, Kind, Name, NodeId, Parameter};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyCode, PyTuple};

use crate::{bridge, mir};

#[derive(IntoPyObject)]
pub(crate) struct Table<'py> {
    entry: u32,
    rows: Vec<Row<'py>>,
}

#[derive(IntoPyObject)]
struct Row<'py> {
    kind: String,
    parameter: Option<Bound<'py, PyAny>>,
    operands: Bound<'py, PyTuple>,
    results: Bound<'py, PyTuple>,
    predecessors: Vec<u32>,
    successors: Vec<u32>,
    handler: Option<u32>,
    code_unit: u32,
}

/// The code's MIR, built and verified afresh.
#[pyfunction]
pub(crate) fn mir_table<'py>(code: &Bound<'py, PyCode>) -> PyResult<Table<'py>> {
    bridge::require_layout()?;
    let exporter = Exporter::new(code)?;
    bridge::contain(&format!("the MIR of {}", exporter.handle.qualified_name()), || {
        let function = mir::build(exporter.handle).map_err(|error| exporter.malformed(error))?;
        function.verify().map_err(|error| exporter.fault(error))?;
        let rows = function.nodes.keys().map(|id| exporter.row(&function, id));
        Ok(Table { entry: function.entry.as_u32(), rows: rows.collect::<PyResult<_>>()? })
    })?
}

/// Replaces the indexes in actions with what they stand for.
struct Exporter<'py> {
    handle: Code,
    constants: Bound<'py, PyTuple>,
    names: Bound<'py, PyTuple>,
    locals: Bound<'py, PyTuple>,
}

impl<'py> Exporter<'py> {
    fn new(code: &Bound<'py, PyCode>) -> PyResult<Self> {
        let (py, handle) = (code.py(), bridge::handle(code));
        let tuple = |name| PyResult::Ok(code.getattr(name)?.cast_into::<PyTuple>()?);
        let locals = PyTuple::new(py, handle.local_names().iter().map(|&it| bridge::bind(py, it)))?;
        Ok(Self { handle, constants: tuple("co_consts")?, names: tuple("co_names")?, locals })
    }

    fn row(&self, function: &Function, id: NodeId) -> PyResult<Row<'py>> {
        let node = &function.nodes[id];
        let (kind, parameter, operands, results): (_, _, &[Name], &[Name]) = match &node.kind {
            Kind::Join { .. } => ("Join".into(), None, &[], &[]),
            Kind::If { cond, .. } => ("If".into(), None, &[*cond], &[]),
            Kind::Serial { action, operands, results, .. } => {
                (action.name(), action.parameter(), operands, results)
            }
        };
        let names = |names: &[Name]| PyTuple::new(self.py(), names.iter().map(Name::to_string));
        let numbers = |ids: &[NodeId]| ids.iter().map(|id| id.as_u32()).collect();
        Ok(Row {
            kind,
            parameter: parameter.map(|it| self.resolve(it, operands.len())).transpose()?,
            operands: names(operands)?,
            results: names(results)?,
            predecessors: numbers(function.predecessors(id)),
            successors: numbers(&function.successors(id)),
            handler: node.handler.map(|handler| handler.join.as_u32()),
            code_unit: node.offset,
        })
    }

    fn resolve(&self, parameter: Parameter, operand_count: usize) -> PyResult<Bound<'py, PyAny>> {
        match parameter {
            Parameter::Constant(Constant::Pooled(index)) => {
                self.item(&self.constants, "constant", index)
            }
            Parameter::Constant(shared) => {
                Ok(bridge::bind(self.py(), mir::constant(self.handle, shared)))
            }
            Parameter::NameAndFlag(index, flag) => {
                (self.item(&self.names, "name", index)?, flag).into_bound_py_any(self.py())
            }
            Parameter::Keywords(index) => self.keywords(index, operand_count),
            Parameter::Name(index) => self.item(&self.names, "name", index),
            Parameter::Local(index) => self.item(&self.locals, "local", index),
            Parameter::LastLocals(count) => {
                let end = self.locals.len();
                Ok(self.locals.get_slice(end.saturating_sub(count as usize), end).into_any())
            }
            Parameter::Symbol(symbol) => symbol.into_bound_py_any(self.py()),
            Parameter::Number(number) => number.into_bound_py_any(self.py()),
            Parameter::Negated(negated) => negated.into_bound_py_any(self.py()),
        }
    }

    fn keywords(&self, index: u32, operand_count: usize) -> PyResult<Bound<'py, PyAny>> {
        let keywords = self.item(&self.constants, "constant", index)?;
        // The callee and the implicit argument have no keywords.
        if keywords.cast::<PyTuple>().is_ok_and(|tuple| tuple.len() + 2 <= operand_count) {
            return Ok(keywords);
        }
        Err(self.malformed(format_args!("constant {index} does not name a call's arguments")))
    }

    fn item(
        &self,
        items: &Bound<'py, PyTuple>,
        what: &str,
        index: u32,
    ) -> PyResult<Bound<'py, PyAny>> {
        let missing = |_| self.malformed(format_args!("{what} {index} does not exist"));
        items.get_item(index as usize).map_err(missing)
    }

    fn malformed(&self, cause: impl Display) -> PyErr {
        PyValueError::new_err(format!("{} has no MIR: {cause}", self.handle.qualified_name()))
    }

    fn fault(&self, cause: impl Display) -> PyErr {
        let name = self.handle.qualified_name();
        PyRuntimeError::new_err(format!("internal error in the MIR of {name}: {cause}"))
    }

    fn py(&self) -> Python<'py> {
        self.constants.py()
    }
}
