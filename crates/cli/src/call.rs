//! `eval` and `run`: calls one function, and prints how it ends.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::OnceLock;

use clap::Args;
use pelamis_backend::{Library, Options};
use pelamis_graph::runtime::{Completion, Value};
use pelamis_graph::{CapturedFrame, Evaluator, Exit, Machine, Module, Rep, Symbol};

use crate::counted;
use crate::output::print;
use crate::source::{Failure, Source};

/// The flag by which [`supervise`] tells its child to make the call itself.
pub(crate) const IN_PROCESS: &str = "in-process";

/// The exit status after a function has thrown or trapped.
const ABRUPT: u8 = 3;

/// The exit that was taken. There is no interpreter to resume in, so it ends the whole call.
static DEOPTIMIZED: OnceLock<String> = OnceLock::new();

/// Keeps a negative number from being read as an option. clap's own rule misses `-1e-7` and `-inf`.
pub(crate) fn shield_number(word: OsString) -> OsString {
    match word.to_str() {
        Some(text) if text.starts_with('-') && text.parse::<f64>().is_ok() => {
            format!(" {text}").into()
        }
        _ => word,
    }
}

#[derive(Args)]
pub(crate) struct Call {
    /// An integer or a float for each parameter
    #[arg(value_parser = |text: &str| Ok::<_, Infallible>(text.trim_start().to_owned()))]
    arguments: Vec<String>,
    /// The function to call [default: the only one, or else `main`]
    #[arg(short, long, value_name = "NAME")]
    function: Option<String>,
}

impl Call {
    pub(crate) fn evaluate(
        &self,
        (source, module): &(Source, Module<Machine>),
        steps: u64,
    ) -> Result<ExitCode, Failure> {
        let (name, arguments) = self.prepare(source, module)?;
        let completion = Evaluator::new(module, deoptimize).and_then(|mut evaluator| {
            evaluator.limit_steps(steps);
            evaluator.call(name, &arguments)
        });
        report(completion.map_err(|error| source.failure(error))?)
    }

    pub(crate) fn run(
        &self,
        (source, module): &(Source, Module<Machine>),
    ) -> Result<ExitCode, Failure> {
        let (name, arguments) = self.prepare(source, module)?;
        let completion =
            Library::load(module, Options::new(), &[], deoptimize).and_then(|library| {
                // SAFETY: the user asked to run this code, as one runs any program. This process does
                // nothing else, and `supervise` reports it if it crashes.
                unsafe { library.call(name, &arguments) }
            });
        report(completion.map_err(|error| source.failure(error))?)
    }

    fn prepare(
        &self,
        source: &Source,
        module: &Module<Machine>,
    ) -> Result<(Symbol, Vec<Value>), Failure> {
        if let Some(import) = module.imports().first() {
            return Err(
                source.failure(format!("`{import}` is imported, so link what `obj` writes"))
            );
        }
        let usual = if let [(only, _)] = module.functions[..] { only.as_str() } else { "main" };
        let (name, graph) = source.function(module, self.function.as_deref().unwrap_or(usual))?;
        let reps: Vec<Rep> = graph.descriptor().incoming().map(|place| place.rep).collect();
        if reps.len() != self.arguments.len() {
            let (wanted, given) = (counted(reps.len(), "argument"), self.arguments.len());
            return Err(source.failure(format!("`{name}` takes {wanted} {reps:?}, not {given}")));
        }
        let read = |(rep, text): (Rep, &String)| {
            let value = match rep {
                Rep::Float => text.parse().ok().map(Value::Float),
                _ => text.parse().ok().map(Value::Word),
            };
            value.ok_or_else(|| source.failure(format!("`{name}` takes a {rep:?}, not `{text}`")))
        };
        Ok((name, reps.into_iter().zip(&self.arguments).map(read).collect::<Result<_, _>>()?))
    }
}

fn deoptimize(exit: Exit, frame: CapturedFrame) -> Completion {
    DEOPTIMIZED.get_or_init(|| format!("deoptimize {exit:?} in {frame}"));
    Completion::Trap(0)
}

fn report(completion: Completion) -> Result<ExitCode, Failure> {
    let ending = DEOPTIMIZED.get().cloned().unwrap_or_else(|| completion.to_string());
    print(ending + "\n")?;
    let is_orderly = DEOPTIMIZED.get().is_some() || matches!(completion, Completion::Return(_));
    Ok(if is_orderly { ExitCode::SUCCESS } else { ABRUPT.into() })
}

/// Repeats this `run` in a child process, so that a crash of the native code is a plain error.
pub(crate) fn supervise(file: &Path) -> Result<ExitCode, Failure> {
    let child = std::env::current_exe().and_then(|tool| {
        let mut command = Command::new(tool);
        command.args(["run", &format!("--{IN_PROCESS}")]).args(std::env::args_os().skip(2));
        command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).output()
    });
    let child =
        child.map_err(|error| Failure::at(file, format!("cannot start the run: {error}")))?;
    let crash = || {
        Failure::at(
            file,
            format!("the native code crashed ({}); `eval` may tell why", child.status),
        )
    };
    let status = child.status.code().ok_or_else(crash)?;
    _ = io::stderr().write_all(&child.stderr);
    Ok((status as u8).into())
}
