//! Runs a module without compiling it. This is the definition of what each operator does.
//!
//! Calls pass their values by location, as native code does, so a caller and a callee with
//! different descriptors agree exactly when they would natively. What native code leaves
//! undefined, such as a stray access or a division by zero, is an error here.

mod activation;
mod arithmetic;
mod calls;
mod memory;
mod states;
mod values;
mod vectors;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::memory::Regions;
use crate::runtime::{self, Completion, Value};
use crate::{CapturedFrame, Cfg, Datum, Exit, Graph, Machine, Memory, Module, ModuleError, Symbol};

/// How many nodes a call may evaluate, unless [`Evaluator::limit_steps`] says otherwise.
const STEP_LIMIT: u64 = 1_000_000_000;

/// Why a call has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EvaluationError {
    /// The module does not verify.
    #[error(transparent)]
    Malformed(#[from] ModuleError),
    /// Nothing has this name.
    #[error("`{0}` is not defined")]
    Undefined(Symbol),
    /// There is no memory, or no code, at this address.
    #[error("nothing is at the address {0:#x}")]
    Access(u64),
    /// The program did something that has no meaning.
    #[error("{0}")]
    Meaningless(&'static str),
    /// The program went past a limit.
    #[error("the evaluation is over its limit of {0}")]
    Limit(&'static str),
}

type Evaluated<T> = Result<T, EvaluationError>;
type Host<'a> = Box<dyn FnMut(&[Value]) -> Completion + 'a>;

/// What can be called.
enum Callee<'a> {
    Function(usize),
    Host(Host<'a>),
    Allocate,
}

/// Evaluates the functions of one module, whose data lasts from call to call.
pub struct Evaluator<'a> {
    module: &'a Module<Machine>,
    functions: Vec<(&'a Graph<Machine>, Arc<Cfg>)>,
    world: World<'a>,
    steps: u64,
    /// Whether the addresses that data holds have been filled in.
    linked: bool,
}

/// What the activations of a call share.
struct World<'a> {
    memory: Regions,
    addresses: FxHashMap<Symbol, u64>,
    callees: FxHashMap<u64, Callee<'a>>,
    on_deoptimize: Box<dyn FnMut(Exit, CapturedFrame) -> Completion + 'a>,
    steps_left: u64,
}

impl<'a> Evaluator<'a> {
    /// Verifies a module and lays out its data. A function that deoptimizes ends as
    /// `on_deoptimize` says.
    pub fn new(
        module: &'a Module<Machine>,
        on_deoptimize: impl FnMut(Exit, CapturedFrame) -> Completion + 'a,
    ) -> Result<Self, EvaluationError> {
        module.verify()?;
        let (memory, addresses, callees) = Default::default();
        let on_deoptimize = Box::new(on_deoptimize);
        let mut world = World { memory, addresses, callees, on_deoptimize, steps_left: 0 };
        let first = |arguments: &[Value]| arguments.first().map_or(0, |value| value.bits());
        let raise = move |arguments: &[Value]| Completion::Throw(first(arguments) as i64);
        let trap = move |arguments: &[Value]| Completion::Trap(first(arguments) as u32);
        world.define_callee(runtime::RAISE, Callee::Host(Box::new(raise)))?;
        world.define_callee(runtime::TRAP, Callee::Host(Box::new(trap)))?;
        world.define_callee(runtime::ALLOCATE, Callee::Allocate)?;
        world.define(runtime::INVALIDATED, 8)?;
        for (index, &(name, _)) in module.functions.iter().enumerate() {
            world.define_callee(name, Callee::Function(index))?;
        }
        for (name, words) in &module.data {
            world.define(*name, 8 * words.len())?;
        }
        let functions = module.functions.iter().map(|(_, graph)| (graph, graph.cfg())).collect();
        Ok(Self { module, functions, world, steps: STEP_LIMIT, linked: false })
    }

    /// Supplies a function that the module calls but does not define. Do so before the first call.
    pub fn define(
        &mut self,
        name: Symbol,
        function: impl FnMut(&[Value]) -> Completion + 'a,
    ) -> Result<(), EvaluationError> {
        self.world.define_callee(name, Callee::Host(Box::new(function)))
    }

    /// Sets how many nodes each call may evaluate. At first it is a thousand million.
    pub fn limit_steps(&mut self, steps: u64) {
        self.steps = steps;
    }

    /// Calls a function. A closure is one more argument, after those that its descriptor lists.
    pub fn call(
        &mut self,
        name: Symbol,
        arguments: &[Value],
    ) -> Result<Completion, EvaluationError> {
        self.link()?;
        let index = self.module.functions.iter().position(|(known, _)| *known == name);
        self.world.steps_left = self.steps;
        calls::run(
            &self.functions,
            &mut self.world,
            index.ok_or(EvaluationError::Undefined(name))?,
            arguments,
        )
    }

    /// What the module's data of this name holds now.
    pub fn data(&mut self, name: Symbol) -> Result<Vec<i64>, EvaluationError> {
        self.link()?;
        let found = self.module.data.iter().find(|(known, _)| *known == name);
        let (_, words) = found.ok_or(EvaluationError::Undefined(name))?;
        self.world.words(self.world.address(name)?, words.len() as u64)
    }

    fn link(&mut self) -> Evaluated<()> {
        for (name, words) in self.module.data.iter().filter(|_| !self.linked) {
            for (address, &datum) in (self.world.address(*name)?..).step_by(8).zip(words) {
                let bits = match datum {
                    Datum::Word(word) => word as u64,
                    Datum::Address(symbol) => self.world.address(symbol)?,
                };
                self.world.memory.store(address, Memory::I64, bits)?;
            }
        }
        self.linked = true;
        Ok(())
    }
}

impl<'a> World<'a> {
    fn define(&mut self, name: Symbol, bytes: usize) -> Evaluated<u64> {
        let address = self.memory.allocate(bytes)?;
        self.addresses.insert(name, address);
        Ok(address)
    }

    fn define_callee(&mut self, name: Symbol, callee: Callee<'a>) -> Evaluated<()> {
        let address = self.define(name, 0)?;
        self.callees.insert(address, callee);
        Ok(())
    }

    fn address(&self, name: Symbol) -> Evaluated<u64> {
        self.addresses.get(&name).copied().ok_or(EvaluationError::Undefined(name))
    }

    fn words(&self, address: u64, count: u64) -> Evaluated<Vec<i64>> {
        let word = |index: u64| self.memory.load(address.wrapping_add(8 * index), Memory::I64);
        (0..count).map(|index| Ok(word(index)? as i64)).collect()
    }

    fn spend(&mut self, steps: usize) -> Evaluated<()> {
        let left = self.steps_left.checked_sub(steps as u64);
        self.steps_left = left.ok_or(EvaluationError::Limit("steps"))?;
        Ok(())
    }
}
