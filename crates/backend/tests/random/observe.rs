//! All that can be seen of a module's calls: their exits, their ends, and the data afterwards.

use std::sync::{Arc, Mutex};

use pelamis_backend::{Library, Options};
use pelamis_graph::runtime::{Completion, Value};
use pelamis_graph::{Captured, CapturedFrame, Evaluator, Exit, Machine, Module, Symbol};

use crate::generate::{FLOATS, MAIN, WORDS};

type Log = Arc<Mutex<Vec<String>>>;

/// Notes each exit, and ends its function in a way that depends on it.
fn handler(
    module: &Module<Machine>,
    log: Log,
) -> impl Fn(Exit, CapturedFrame) -> Completion + Send + Sync + use<> {
    let descriptors: Vec<_> =
        module.functions.iter().map(|(_, graph)| graph.descriptor()).collect();
    move |exit, mut frame| {
        hide_objects(&mut frame.context);
        log.lock().unwrap().push(format!("{exit:?}: {frame}"));
        let (own, id) = (descriptors[frame.function as usize], i64::from(frame.id));
        match id % 8 {
            0 => Completion::Trap(frame.id),
            1 if own.throws() => Completion::Throw(id),
            _ => {
                let value = |(index, rep)| match Value::from_bits(rep, 0) {
                    Value::Word(_) => Value::Word(id + index),
                    Value::Float(_) => Value::Float((id + index) as f64),
                };
                Completion::Return(
                    (0..).zip(own.results.iter().map(|it| it.rep)).map(value).collect(),
                )
            }
        }
    }
}

/// A context lists objects, each before its fields. One that was never allocated must match them.
fn hide_objects(context: &mut Captured) {
    let Captured::List(entries) = context else { panic!("{context} is no list") };
    for entry in entries {
        let Captured::List(parts) = entry else { panic!("{entry} is no list") };
        if let Captured::Object { fields, .. } = parts.remove(0) {
            assert_eq!(Captured::List(fields).to_string(), entry.to_string());
        }
    }
}

fn memory(mut words: impl FnMut(Symbol) -> Vec<i64>) -> String {
    // NaNs differ between processors and compilers, and print alike.
    let floats: Vec<f64> =
        words(Symbol::new(FLOATS)).into_iter().map(|it| f64::from_bits(it as u64)).collect();
    format!("{:?} {floats:?}", words(Symbol::new(WORDS)))
}

pub(crate) fn evaluated(module: &Module<Machine>, calls: &[Vec<Value>]) -> Vec<String> {
    let log = Log::default();
    let mut evaluator = Evaluator::new(module, handler(module, log.clone())).unwrap();
    for arguments in calls {
        let end = evaluator
            .call(Symbol::new(MAIN), arguments)
            .map_or_else(|it| it.to_string(), |it| it.to_string());
        log.lock().unwrap().extend([end, memory(|name| evaluator.data(name).unwrap())]);
    }
    std::mem::take(&mut log.lock().unwrap())
}

pub(crate) fn native(module: &Module<Machine>, calls: &[Vec<Value>]) -> Vec<String> {
    let (log, options) = (Log::default(), Options::new().check_allocation(true));
    let library = match Library::load(module, options, &[], handler(module, log.clone())) {
        Ok(library) => library,
        Err(error) => return vec![error.to_string()],
    };
    for arguments in calls {
        // SAFETY: the generator makes only programs that have a meaning.
        let end = unsafe { library.call(Symbol::new(MAIN), arguments) }.unwrap().to_string();
        let words = |name| library.data(name).unwrap().iter().map(|cell| cell.get()).collect();
        log.lock().unwrap().extend([end, memory(words)]);
    }
    std::mem::take(&mut log.lock().unwrap())
}
