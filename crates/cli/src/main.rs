//! `pelamis-ir`, the tool for compiler writers: its command line, and the commands that print.

mod call;
mod explore;
mod output;
mod passes;
mod source;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser};
use pelamis_backend::{Options, host_abi};
use pelamis_graph::{Machine, Module};

use call::Call;
use output::{Output, print};
use source::{Failure, Source};

/// Checks, optimizes, runs and compiles `.graph` files, and reads `.spec` files.
#[derive(Parser)]
#[command(name = "pelamis-ir", version)]
enum Command {
    /// Parse and verify a module
    Check {
        /// A `.graph` file
        file: PathBuf,
    },
    /// Call a function in the evaluator
    #[command(mut_arg("passes", |it| it.default_value("none")))]
    Eval {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        call: Call,
        /// Give up after evaluating this many nodes
        #[arg(long, value_name = "N", default_value_t = 100_000_000)]
        steps: u64,
    },
    /// Print a module after optimizing it
    Opt {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        output: Output,
    },
    /// Compile a module and call a function of it
    Run {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        call: Call,
        #[arg(long = call::IN_PROCESS, hide = true)]
        in_process: bool,
    },
    /// Print a module as assembly text for GNU as
    Asm {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        output: Output,
    },
    /// Write a module as an ELF object
    Obj {
        #[command(flatten)]
        input: Input,
        /// The object file [default: the input's name with `.o`, in the current folder]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Draw a module's functions for Graphviz
    #[command(mut_arg("passes", |it| it.default_value("none")))]
    Dot {
        #[command(flatten)]
        input: Input,
        /// Draw only this function
        #[arg(short, long, value_name = "NAME")]
        function: Option<String>,
        /// Draw the nodes that this machine selects
        #[arg(long)]
        selected: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Write a page that shows a module's text, its graphs after each pass and its assembly
    Explore {
        #[command(flatten)]
        input: Input,
        /// Show only this function
        #[arg(short, long, value_name = "NAME")]
        function: Option<String>,
        #[command(flatten)]
        output: Output,
    },
    /// Check a node description
    Spec {
        /// A `.spec` file, or one of libFirm's `_spec.pl` files
        file: PathBuf,
        /// Print `%nodes` as JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
struct Input {
    /// A `.graph` file
    file: PathBuf,
    /// The passes to run first, in order
    #[arg(short, long, value_delimiter = ',', default_value = "all", value_parser = passes::names())]
    passes: Vec<String>,
}

impl Input {
    fn read(&self) -> Result<Source, Failure> {
        Source::read(&self.file, pelamis_graph::text::MAX_BYTES)
    }

    fn load(&self) -> Result<(Source, Module<Machine>), Failure> {
        let source = self.read()?;
        let mut module = source.module()?;
        for (_, graph) in &mut module.functions {
            passes::named(&self.passes).for_each(|(_, pass)| pass(graph));
        }
        Ok((source, module))
    }
}

fn main() -> ExitCode {
    let command = Command::parse_from(std::env::args_os().map(call::shield_number));
    command.run().unwrap_or_else(|failure| {
        _ = writeln!(io::stderr(), "{failure}");
        ExitCode::FAILURE
    })
}

impl Command {
    fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Self::Check { file } => check(&file)?,
            Self::Eval { input, call, steps } => return call.evaluate(&input.load()?, steps),
            Self::Run { input, in_process: false, .. } => return call::supervise(&input.file),
            Self::Run { input, call, .. } => return call.run(&input.load()?),
            Self::Opt { input, output } => {
                let (_, module) = input.load()?;
                output.write(&input.file, module.to_text(host_abi()))?;
            }
            Self::Asm { input, output } => {
                let (source, module) = input.load()?;
                let text = pelamis_backend::assembly(&module, Options::new());
                output.write(&input.file, text.map_err(|error| source.failure(error))?)?;
            }
            Self::Obj { input, output } => {
                let (source, module) = input.load()?;
                let bytes = pelamis_backend::object(&module, Options::new());
                let usual =
                    || Path::new(input.file.file_name().unwrap_or_default()).with_extension("o");
                let output = Output::to(output.unwrap_or_else(usual));
                output.write(&input.file, bytes.map_err(|error| source.failure(error))?)?;
            }
            Self::Dot { input, function, selected, output } => {
                output.write(&input.file, dot(&input.load()?, function.as_deref(), selected)?)?;
            }
            Self::Explore { input, function, output } => {
                output.probe()?;
                let page = explore::page(&input.read()?, &input.passes, function.as_deref())?;
                output.write(&input.file, page)?;
            }
            Self::Spec { file, json } => spec(&file, json)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn check(file: &Path) -> Result<(), Failure> {
    let module = Source::read(file, pelamis_graph::text::MAX_BYTES)?.module()?;
    let nodes = module.functions.iter().map(|(_, graph)| graph.reachable().len()).sum();
    let (functions, nodes) = (counted(module.functions.len(), "function"), counted(nodes, "node"));
    print(format!("{}: {functions}, {nodes}\n", file.display()))
}

fn dot(
    (source, module): &(Source, Module<Machine>),
    only: Option<&str>,
    selected: bool,
) -> Result<String, Failure> {
    let only = only.map(|name| source.function(module, name)).transpose()?;
    let drawn = module.functions.iter().filter(|(name, _)| only.is_none_or(|(it, _)| it == *name));
    let picture = |(name, graph): &(pelamis_graph::Symbol, _)| match selected {
        true => pelamis_backend::dot(graph, name.as_str()).map_err(|error| source.failure(error)),
        false => Ok(graph.dot(name.as_str())),
    };
    drawn.map(picture).collect()
}

fn spec(file: &Path, json: bool) -> Result<(), Failure> {
    let report = Source::read(file, pelamis_spec::MAX_BYTES)?.description();
    for warning in &report.warnings {
        _ = writeln!(io::stderr(), "{}", warning.render());
    }
    let description = report.outcome?;
    let summary = format!("{}: {}\n", file.display(), counted(description.node_count, "node"));
    print(if json { description.json } else { summary })
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
