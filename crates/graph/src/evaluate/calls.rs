//! The evaluator's call stack, and the passing of values by location.

use std::sync::Arc;

use smallvec::SmallVec;

use super::activation::{Activation, Pause};
use super::values::{Bits, Values};
use super::{Callee, Evaluated, EvaluationError, World};
use crate::linkage::{CallDescriptor, Kind, Located, Location, Register};
use crate::runtime::{Completion, Value};
use crate::{Cfg, Graph, Machine, Memory};

const DEPTH_LIMIT: usize = 10_000;

type Functions<'a> = [(&'a Graph<Machine>, Arc<Cfg>)];

/// Where the values of a call or of a return are.
struct Exchange {
    registers: SmallVec<[(Register, u64); 8]>,
    shared_words: u64,
}

impl Exchange {
    fn new(shared_words: u64) -> Self {
        Self { registers: SmallVec::new(), shared_words }
    }

    fn address(&self, descriptor: &CallDescriptor, location: Location) -> Option<u64> {
        Some(self.shared_words + 8 * u64::from(descriptor.stack_word(location)?))
    }

    fn put(
        &mut self,
        world: &mut World<'_>,
        descriptor: &CallDescriptor,
        location: Location,
        bits: u64,
    ) -> Evaluated<()> {
        if let Location::Register(register) = location {
            self.registers.push((register, bits));
        }
        self.address(descriptor, location)
            .map_or(Ok(()), |it| world.memory.store(it, Memory::I64, bits))
    }

    fn take(
        &self,
        world: &World<'_>,
        descriptor: &CallDescriptor,
        location: Location,
    ) -> Option<u64> {
        let mut registers = self.registers.iter();
        let found = registers.find(|(register, _)| Location::Register(*register) == location);
        let on_stack = || world.memory.load(self.address(descriptor, location)?, Memory::I64).ok();
        found.map(|&(_, bits)| bits).or_else(on_stack)
    }
}

/// A call in progress, as its caller sees it.
struct Call<'a> {
    /// `None` for the outermost.
    caller: Option<Activation<'a>>,
    descriptor: &'static CallDescriptor,
    shared_words: u64,
}

/// The activation on top and why it stopped, or else what a host function left for its caller.
enum Top<'a> {
    Paused(Activation<'a>, Pause),
    Ended(&'static CallDescriptor, Completion),
}

pub(super) fn run(
    functions: &Functions<'_>,
    world: &mut World<'_>,
    function: usize,
    arguments: &[Value],
) -> Evaluated<Completion> {
    let descriptor = functions[function].0.descriptor();
    if !descriptor.takes(arguments) {
        return Err(EvaluationError::Meaningless("the arguments do not match the descriptor"));
    }
    let mut calls = Vec::new();
    let completion = drive(functions, world, &mut calls, function, arguments);
    calls.into_iter().for_each(|call| world.memory.release(call.shared_words));
    completion
}

fn drive<'a>(
    functions: &'a Functions<'a>,
    world: &mut World<'_>,
    calls: &mut Vec<Call<'a>>,
    function: usize,
    arguments: &[Value],
) -> Evaluated<Completion> {
    let descriptor = functions[function].0.descriptor();
    let mut exchange = Exchange::new(open(world, calls, None, descriptor)?);
    for (place, argument) in descriptor.incoming().zip(arguments) {
        exchange.put(world, descriptor, place.location, argument.bits())?;
    }
    let mut top = enter(&functions[function], world, &exchange)?;
    loop {
        top = match top {
            Top::Paused(caller, Pause::Call(descriptor, inputs)) => {
                let shared_words = open(world, calls, Some(caller), descriptor)?;
                transfer(functions, world, descriptor, &inputs, shared_words)?
            }
            Top::Paused(caller, Pause::TailCall(descriptor, inputs)) => {
                transfer(functions, world, descriptor, &inputs, caller.values.shared_words)?
            }
            Top::Paused(callee, Pause::End(completion)) => {
                Top::Ended(callee.values.graph.descriptor(), completion)
            }
            Top::Ended(_, Completion::Trap(id)) => return Ok(Completion::Trap(id)),
            Top::Ended(callee, completion) => {
                let call = calls.pop().expect("something called the callee");
                let outcome = hand_back(world, callee, completion, &call);
                world.memory.release(call.shared_words);
                let Some(mut caller) = call.caller else {
                    return Ok(
                        outcome?.map_or_else(Completion::Throw, |it| call.descriptor.decode(&it))
                    );
                };
                let pause = caller.resume(world, outcome?)?;
                Top::Paused(caller, pause)
            }
        };
    }
}

/// Pushes a call, and returns the address of the words that it shares with its callee.
fn open<'a>(
    world: &mut World<'_>,
    calls: &mut Vec<Call<'a>>,
    caller: Option<Activation<'a>>,
    descriptor: &'static CallDescriptor,
) -> Evaluated<u64> {
    if calls.len() == DEPTH_LIMIT {
        return Err(EvaluationError::Limit("10,000 nested calls"));
    }
    world.spend(descriptor.stack_words() as usize)?;
    let shared_words = world.memory.allocate(8 * descriptor.stack_words() as usize)?;
    calls.push(Call { caller, descriptor, shared_words });
    Ok(shared_words)
}

/// Passes the arguments among `inputs` to the target, which is the first.
fn transfer<'a>(
    functions: &'a Functions<'a>,
    world: &mut World<'_>,
    descriptor: &'static CallDescriptor,
    inputs: &[u64],
    shared_words: u64,
) -> Evaluated<Top<'a>> {
    let (target, arguments) = (inputs[0], &inputs[1..]);
    let mut exchange = Exchange::new(shared_words);
    for (place, &bits) in descriptor.incoming().zip(arguments.iter().chain([&target])) {
        exchange.put(world, descriptor, place.location, bits)?;
    }
    let code = match descriptor.kind {
        Kind::Address => target,
        Kind::Stub | Kind::Function => world.memory.load(target, Memory::I64)?,
    };
    let completion = match world.callees.get_mut(&code).ok_or(EvaluationError::Access(code))? {
        &mut Callee::Function(index) => return enter(&functions[index], world, &exchange),
        Callee::Host(host) => {
            let values = descriptor.parameters.iter().zip(arguments);
            host(&Vec::from_iter(values.map(|(place, &bits)| Value::from_bits(place.rep, bits))))
        }
        Callee::Allocate => {
            let bytes = arguments.first().map_or(0, |&bytes| bytes as usize);
            Completion::Return(vec![Value::Word(world.memory.allocate(bytes)? as i64)])
        }
    };
    Ok(Top::Ended(descriptor, completion))
}

fn enter<'a>(
    (graph, cfg): &'a (&'a Graph<Machine>, Arc<Cfg>),
    world: &mut World<'_>,
    exchange: &Exchange,
) -> Evaluated<Top<'a>> {
    let own = graph.descriptor();
    world.spend(own.parameters.len())?;
    let parameters =
        own.incoming().map(|place| exchange.take(world, own, place.location)).collect();
    let (shared_words, fixed, floating) =
        (exchange.shared_words, Default::default(), Default::default());
    let values =
        Values { graph, parameters, shared_words, fixed, floating, vectors: Default::default() };
    let mut activation = Activation::new(values, cfg, world)?;
    let pause = activation.run(world)?;
    Ok(Top::Paused(activation, pause))
}

/// What the caller finds once a callee has ended so: its results, or an exception.
fn hand_back(
    world: &mut World<'_>,
    callee: &CallDescriptor,
    completion: Completion,
    call: &Call<'_>,
) -> Evaluated<Result<Bits, i64>> {
    let unfit = EvaluationError::Meaningless("a call ends in a way that its descriptor rules out");
    let words = callee.encode(&completion).ok_or(unfit)?;
    let mut exchange = Exchange::new(call.shared_words);
    for (place, bits) in callee.returned().zip(words) {
        exchange.put(world, callee, place.location, bits)?;
    }
    let take = |place: Located| {
        let missing = EvaluationError::Meaningless("a caller reads a result that was not returned");
        exchange.take(world, call.descriptor, place.location).ok_or(missing)
    };
    let mut found = call.descriptor.returned().map(take).collect::<Evaluated<Bits>>()?;
    let exception = if call.descriptor.throws() { found.pop() } else { None };
    Ok(exception.filter(|&word| word != 0).map_or(Ok(found), |word| Err(word as i64)))
}
