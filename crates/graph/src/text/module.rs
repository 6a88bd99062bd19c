//! The text of a whole module: its descriptors, imports, data and functions.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::line::{self, Descriptors, Token};
use super::{Field, Line, MAX_BYTES, Parse, ParseError, body, descriptors, fields};
use crate::linkage::{Abi, CallDescriptor};
use crate::{Datum, Module, ModuleError, Operator, Symbol, runtime};

const DATA_LIMIT: usize = 1 << 22;

/// A function whose body waits until every descriptor is known.
struct Pending<'a> {
    name: Token<'a>,
    /// Starts with the label of its descriptor.
    descriptor: Line<'a>,
    body: Vec<Line<'a>>,
}

struct Reader<'a, I> {
    abi: &'a Abi,
    lines: I,
    descriptors: Descriptors<'a>,
    members: FxHashSet<Symbol>,
    functions: Vec<(Symbol, Pending<'a>)>,
    data: Vec<(Symbol, Vec<Datum>)>,
    data_words: usize,
}

impl<O: Parse> Module<O> {
    /// Reads and verifies a module. `abi` gives the conventions that it names their registers.
    pub fn parse(text: &str, abi: &Abi) -> Result<Self, ParseError> {
        if text.len() > MAX_BYTES {
            return Err(ParseError::new(0..0, "the text is over the limit of 64 MiB"));
        }
        let (descriptors, members, functions, data) = Default::default();
        let lines = line::lines(text);
        let mut reader =
            Reader { abi, lines, descriptors, members, functions, data, data_words: 0 };
        while let Some(line) = reader.lines.next() {
            reader.declaration(line)?;
        }
        line::lines(text).try_for_each(|line| reader.check_symbols(line))?;
        let known = &reader.descriptors;
        let functions = reader.functions.into_iter().map(|(symbol, function)| {
            let descriptor = function.descriptor.knowing(known).descriptor()?;
            let lines = function.body.into_iter().map(|line| line.knowing(known));
            Ok((symbol, body::parse(descriptor, function.name, lines)?))
        });
        Ok(Self { functions: functions.collect::<Result<_, _>>()?, data: reader.data })
    }
}

impl<'a, I: Iterator<Item = Line<'a>>> Reader<'a, I> {
    fn declaration(&mut self, mut line: Line<'a>) -> Result<(), ParseError> {
        let keyword = line.next();
        match keyword.text {
            "descriptor" => self.descriptor(line),
            "import" => self.member(line.next()).and_then(|_| line.finish()),
            "data" => self.data(line),
            "function" => self.function(line),
            _ => {
                Err(keyword.is_unknown("declaration", ["descriptor", "import", "data", "function"]))
            }
        }
    }

    /// Refuses a symbol that is not declared, since it is more likely misspelt than imported.
    fn check_symbols(&self, mut line: Line<'a>) -> Result<(), ParseError> {
        while !line.peek().text.is_empty() {
            let token = match line.next() {
                token if token.text.starts_with('@') => token.without_sigil(),
                token if token.text == "RelocatableConstant" && line.accept("[") => line.next(),
                _ => continue,
            };
            let symbol = fields::symbol(token, token.text)?;
            if !self.members.contains(&symbol) && !runtime::SYMBOLS.contains(&symbol) {
                let known = self.members.iter().chain(&runtime::SYMBOLS);
                return Err(token.is_unknown("symbol", known.map(|it| it.as_str())));
            }
        }
        Ok(())
    }

    fn descriptor(&mut self, mut line: Line<'a>) -> Result<(), ParseError> {
        let label = line.next();
        // What follows a dot only tells descriptors of one name apart.
        let name = fields::symbol(label, label.text.split('.').next().unwrap_or_default())?;
        line.expect("=")?;
        let mut descriptor = descriptors::parse_signature(&mut line, name, self.abi)?.clone();
        if line.peek().text == "{" {
            let mut seen = FxHashSet::default();
            for field in self.block(line)? {
                descriptors::parse_field(field, &mut descriptor, self.abi)?;
                let name = field.peek();
                if !seen.insert(name.text) {
                    return Err(name.error(format!("the field `{}` is set twice", name.text)));
                }
            }
        } else {
            line.finish()?;
        }
        self.declare(label, descriptor.intern())
    }

    fn declare(
        &mut self,
        label: Token<'a>,
        descriptor: &'static CallDescriptor,
    ) -> Result<(), ParseError> {
        descriptor.check().map_err(|problem| label.error(format!("`{}` {problem}", label.text)))?;
        match self.descriptors.insert(label.text, descriptor) {
            Some(_) => {
                Err(label.error(format!("the descriptor `{}` is defined twice", label.text)))
            }
            None => Ok(()),
        }
    }

    fn member(&mut self, token: Token<'a>) -> Result<Symbol, ParseError> {
        let name = fields::symbol(token, token.text)?;
        if runtime::RESERVED.contains(&name) {
            return Err(token.error(ModuleError::Reserved(name).to_string()));
        }
        let is_new = self.members.insert(name);
        if is_new { Ok(name) } else { Err(token.error(format!("`{name}` is defined twice"))) }
    }

    fn data(&mut self, mut line: Line<'a>) -> Result<(), ParseError> {
        let name = self.member(line.next())?;
        line.expect("=")?;
        let run = |line: &mut Line<'a>| {
            let token = line.next();
            let (datum, count) = match token.text.strip_prefix('@') {
                Some(name) => (Datum::Address(fields::symbol(token, name)?), 1),
                None if token.text == "zeros" => (Datum::Word(0), u32::parse(line)? as usize),
                None => {
                    let float = || fields::float(token.text).map(|bits| bits.0 as i64);
                    let word = fields::integer(token.text).or_else(float);
                    let wanted = "a 64-bit number, `@symbol` or `zeros`";
                    (Datum::Word(word.ok_or_else(|| token.is_not(wanted))?), 1)
                }
            };
            self.data_words += count;
            if self.data_words > DATA_LIMIT {
                return Err(token.error("the data is over the limit of 4,194,304 words"));
            }
            Ok(std::iter::repeat_n(datum, count))
        };
        let words = line.list(&[], run)?.into_iter().flatten().collect();
        self.data.push((name, words));
        line.finish()
    }

    fn function(&mut self, mut line: Line<'a>) -> Result<(), ParseError> {
        let mut descriptor = line;
        let name = line.next();
        let symbol = self.member(name)?;
        line.expect(":")?;
        if descriptors::starts_signature(line) {
            let own = descriptors::parse_signature(&mut line, symbol, self.abi)?;
            self.declare(name, own)?;
        } else {
            descriptor = line;
            line.next();
        }
        let body = self.block(line)?;
        self.functions.push((symbol, Pending { name, descriptor, body }));
        Ok(())
    }

    /// The lines between the `{` that ends `line` and a line of only `}`.
    fn block(&mut self, mut line: Line<'a>) -> Result<Vec<Line<'a>>, ParseError> {
        let opener = line.peek();
        line.expect("{")?;
        line.finish()?;
        let mut inside = Vec::new();
        for mut line in self.lines.by_ref() {
            if line.accept("}") {
                return line.finish().map(|()| inside);
            }
            inside.push(line);
        }
        Err(opener.error("this `{` is never closed"))
    }
}

impl<O: Operator> Module<O> {
    /// The text that [`Module::parse`] reads back, given the same `abi`.
    pub fn to_text(&self, abi: &Abi) -> String {
        let mut text = String::new();
        self.write(&mut text, abi).expect("a string takes any text");
        text
    }

    fn write(&self, out: &mut String, abi: &Abi) -> std::fmt::Result {
        let (mut labels, mut uses_of_name) = (FxHashMap::default(), FxHashMap::default());
        for (_, graph) in &self.functions {
            let called = super::order::order(graph).0.into_iter();
            let called = called.filter_map(|node| graph.op(node).descriptor());
            for descriptor in [graph.descriptor()].into_iter().chain(called) {
                if labels.contains_key(descriptor) {
                    continue;
                }
                let earlier =
                    uses_of_name.entry(descriptor.name).and_modify(|it| *it += 1).or_insert(0);
                let suffix = if *earlier == 0 { String::new() } else { format!(".{earlier}") };
                let label = format!("{}{suffix}", descriptor.name);
                let (signature, fields) = descriptors::describe(descriptor, abi);
                write!(out, "descriptor {label} = {signature}")?;
                if !fields.is_empty() {
                    write!(out, " {{\n  {}\n}}", fields.join("\n  "))?;
                }
                writeln!(out)?;
                labels.insert(descriptor, label);
            }
        }
        self.imports().iter().try_for_each(|name| writeln!(out, "import {name}"))?;
        for (name, words) in &self.data {
            let runs = words.chunk_by(|left, right| [*left, *right] == [Datum::Word(0); 2]);
            let runs = runs.map(|run| match run[0] {
                _ if run.len() > 1 => format!(" zeros {}", run.len()),
                Datum::Word(word) => format!(" {word}"),
                Datum::Address(symbol) => format!(" @{symbol}"),
            });
            writeln!(out, "data {name} ={}", runs.collect::<Vec<String>>().join(","))?;
        }
        let spell = |op: O| match op.descriptor() {
            Some(it) => {
                op.to_string().replacen(&format!("[{it:?}"), &format!("[{}", labels[it]), 1)
            }
            None => op.to_string(),
        };
        for (name, graph) in &self.functions {
            writeln!(out, "\nfunction {name}: {} {{", labels[graph.descriptor()])?;
            graph.print(out, &spell)?;
            writeln!(out, "}}")?;
        }
        Ok(())
    }
}
