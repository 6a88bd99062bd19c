//! Reads the keys that say how a node is made, and what its operator carries.

use syn::{Path, Stmt, parse_quote};

use super::rust::Parameter;
use crate::diagnostic::Problem;
use crate::limits;
use crate::perl::{Record, Value};

/// `args` and `rd_constructor`.
#[derive(Clone)]
pub(crate) struct Constructor {
    /// What replaces the default parameters.
    pub(crate) arguments: Option<Vec<Parameter>>,
    /// What replaces the default body.
    pub(crate) body: Option<Vec<Stmt>>,
}

impl Constructor {
    /// `None` if the node is to have no constructor.
    pub(super) fn read(keys: &Record<'_>) -> Result<Option<Self>, Problem> {
        let body = keys.get("rd_constructor");
        if body.is_some_and(|body| body.text() == Ok("NONE")) {
            return Ok(None);
        }
        if let (Some(initializer), Some(_)) = (keys.get("init_attr"), body) {
            return Err(initializer.problem("`rd_constructor` replaces the code that runs this"));
        }
        let arguments = keys.get("args").map(read_arguments).transpose()?;
        Ok(Some(Self { arguments, body: body.map(Value::block).transpose()? }))
    }
}

fn read_arguments(arguments: &Value) -> Result<Vec<Parameter>, Problem> {
    let read = |argument: &Value| {
        let argument = argument.record()?;
        Ok((argument.require("name")?.identifier()?, argument.require("type")?.rust_type()?))
    };
    limits::few(arguments, arguments.list()?.len(), "arguments")?;
    arguments.list()?.iter().map(read).collect()
}

/// `attr`, `attr_type`, `init_attr`, `cmp_attr` and `hash_func`.
#[derive(Clone)]
pub(crate) struct Payload {
    /// What `attr` appends to the constructor's parameters.
    pub(crate) parameters: Vec<Parameter>,
    /// What the operator stores: the parameters, or `attr` of the type `structure`. An exit stays
    /// apart, where the back end finds it.
    pub(crate) fields: Vec<Parameter>,
    pub(crate) structure: Option<Path>,
    pub(crate) initializer: Option<Vec<Stmt>>,
    /// Whether the payloads `a` and `b` differ.
    pub(crate) comparison: Option<Vec<Stmt>>,
    pub(crate) hash: Option<Path>,
}

impl Payload {
    pub(super) fn read(keys: &Record<'_>) -> Result<Self, Problem> {
        let parameters = keys.get("attr").map_or(Ok(Vec::new()), Value::parameters)?;
        let structure = keys.get("attr_type").map(Value::path).transpose()?;
        let mut fields = parameters.clone();
        if let Some(structure) = &structure {
            fields.retain(|(name, _)| name == "exit");
            fields.insert(0, (parse_quote!(attr), parse_quote!(#structure)));
        }
        Ok(Self {
            parameters,
            fields,
            structure,
            initializer: keys.get("init_attr").map(Value::statements).transpose()?,
            comparison: keys.get("cmp_attr").map(Value::block).transpose()?,
            hash: keys.get("hash_func").map(Value::path).transpose()?,
        })
    }
}
