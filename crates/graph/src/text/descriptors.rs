//! The text of a call descriptor: one of the usual conventions, and then the fields that differ.

use bitflags::Flags as BitFlags;

use super::{Field, Line, ParseError};
use crate::linkage::{Abi, CallDescriptor, Effects, Located, Location, Register};
use crate::{AliasSet, Properties, Rep, Symbol};

type Constructor = fn(&str, &Abi, &[Rep], &[Rep], Effects) -> &'static CallDescriptor;

type Qualifier = (&'static str, fn(Properties) -> bool, fn(Effects) -> Effects);

/// How many registers of each class a `stub` works in: as many as one instruction may need.
const STUB_SCRATCH: usize = 4;

/// Each convention's name, the count of the parameters that it adds, and its constructor.
const CONVENTIONS: [(&str, usize, Constructor); 7] = [
    ("c", 0, |name, abi, parameters, results, effects| {
        CallDescriptor::c(name, abi, parameters, results.first().copied(), effects)
    }),
    ("runtime", 3, CallDescriptor::runtime),
    ("entry_stub", 3, CallDescriptor::entry_stub),
    ("function", 2, CallDescriptor::function),
    ("loop_entry", 2, |name, abi, _, results, effects| {
        CallDescriptor::loop_entry(name, abi, results, effects)
    }),
    ("stub", 0, |name, abi, parameters, results, effects| {
        let first = |rep| abi.arguments.iter().filter(move |it| it.holds(rep)).take(STUB_SCRATCH);
        let scratch = first(Rep::Word).chain(first(Rep::Float));
        CallDescriptor::stub(
            name,
            abi,
            &Vec::from_iter(scratch.copied()),
            parameters,
            results,
            effects,
        )
    }),
    ("dispatch", 0, CallDescriptor::dispatch),
];

/// The words that may follow a signature, each with the property that tells when to print it.
const QUALIFIERS: [Qualifier; 3] = [
    ("pure", |it| it.contains(Properties::PURE), |_| Effects::reading(AliasSet::NONE)),
    ("throws", |it| !it.contains(Properties::NO_THROW), Effects::throwing),
    ("deoptimizes", |it| !it.contains(Properties::NO_DEOPT), Effects::deoptimizing),
];

/// How a field is written.
trait Setting: Sized {
    fn write(&self) -> String;
    fn read(line: &mut Line<'_>) -> Result<Self, ParseError>;
}

type Reader = fn(&mut Line<'_>, &mut CallDescriptor) -> Result<(), ParseError>;

macro_rules! fields {
    ($($name:literal: $($path:ident).+,)+) => {
        const FIELDS: &[(&str, fn(&CallDescriptor) -> String, Reader)] = &[$((
            $name,
            |it| it.$($path).+.write(),
            |line, it| Setting::read(line).map(|value| it.$($path).+ = value),
        )),+];
    };
}

fields! {
    "kind": kind,
    "flags": flags,
    "target": target,
    "parameters": parameters,
    "results": results,
    "exception": exception,
    "properties": effects.properties,
    "reads": effects.reads,
    "writes": effects.writes,
    "callee_saved": callee_saved,
    "stack_order": stack_order,
    "allocatable": allocatable,
    "return_slots": return_slots,
    "count": count,
    "frame": frame,
}

/// Whether the line goes on with a signature, rather than with a descriptor's label.
pub(super) fn starts_signature(mut line: Line<'_>) -> bool {
    line.next();
    line.accept("(")
}

/// Reads `convention(parameters) -> results qualifiers`.
pub(super) fn parse_signature(
    line: &mut Line<'_>,
    name: Symbol,
    abi: &Abi,
) -> Result<&'static CallDescriptor, ParseError> {
    let token = line.next();
    let convention = CONVENTIONS.iter().find(|(known, ..)| *known == token.text);
    let &(_, added, construct) =
        convention.ok_or_else(|| token.is_unknown("convention", CONVENTIONS.map(|it| it.0)))?;
    line.expect("(")?;
    let parameters = line.list(&[")"], Rep::parse)?;
    line.expect(")")?;
    let results = if line.accept("->") { line.list(&[], Rep::parse)? } else { Vec::new() };
    let qualified = QUALIFIERS.iter().filter(|(word, ..)| line.accept(word));
    let effects = qualified.fold(Effects::writing(AliasSet::ALL), |it, (.., change)| change(it));
    let (next, words) = (line.peek(), QUALIFIERS.map(|(word, ..)| word));
    if next.nearest(words).is_some_and(|word| word != next.text) {
        return Err(next.is_unknown("qualifier", words));
    }

    let descriptor = construct(name.as_str(), abi, &parameters, &results, effects);
    if descriptor.parameters.len() != parameters.len() + added {
        return Err(token.error(format!("`{}` takes no parameters of its own", token.text)));
    }
    if descriptor.results.len() != results.len() {
        return Err(token.error(format!("`{}` has at most one result", token.text)));
    }
    Ok(descriptor)
}

/// Reads a line that sets one field.
pub(super) fn parse_field(
    mut line: Line<'_>,
    descriptor: &mut CallDescriptor,
    abi: &Abi,
) -> Result<(), ParseError> {
    let token = line.next();
    let field = FIELDS.iter().find(|(name, ..)| *name == token.text);
    let (.., read) =
        field.ok_or_else(|| token.is_unknown("field", FIELDS.iter().map(|it| it.0)))?;
    let values = line;
    read(&mut line, descriptor)?;
    line.finish()?;
    check_registers(values, abi)
}

fn check_registers(mut line: Line<'_>, abi: &Abi) -> Result<(), ParseError> {
    while !line.peek().text.is_empty() {
        let token = line.peek();
        if let Ok(Location::Register(register)) = Location::read(&mut line)
            && !abi.registers.contains(&register)
        {
            return Err(
                token.error(format!("`{}` cannot hold a value on this machine", token.text))
            );
        }
    }
    Ok(())
}

/// The signature that comes nearest to a descriptor, and a line for each field that differs.
pub(super) fn describe(descriptor: &CallDescriptor, abi: &Abi) -> (String, Vec<String>) {
    let reps = |places: &[Located]| places.iter().map(|place| place.rep).collect::<Vec<Rep>>();
    let (parameters, results) = (reps(&descriptor.parameters), reps(&descriptor.results));
    let qualifiers = QUALIFIERS.iter().filter(|(_, holds, _)| holds(descriptor.effects.properties));
    let effects =
        qualifiers.clone().fold(Effects::writing(AliasSet::ALL), |it, (.., change)| change(it));
    let candidates = CONVENTIONS.iter().filter_map(|&(convention, added, construct)| {
        let own = &parameters[..parameters.len().checked_sub(added)?];
        let base = construct(descriptor.name.as_str(), abi, own, &results, effects);
        let own = &own[..base.parameters.len() - added];
        let mut signature = format!("{convention}({})", spelt(own));
        if !base.results.is_empty() {
            signature += &format!(" -> {}", spelt(&results[..base.results.len()]));
        }
        signature.extend(qualifiers.clone().map(|(word, ..)| format!(" {word}")));
        let differing = FIELDS.iter().filter(|(_, write, _)| write(base) != write(descriptor));
        let lines = differing.map(|(name, write, _)| format!("{name} {}", write(descriptor)));
        Some((signature, lines.map(|line| line.trim_end().to_owned()).collect::<Vec<String>>()))
    });
    candidates.min_by_key(|(_, lines)| lines.len()).expect("`c` adds no parameter")
}

fn spelt(reps: &[Rep]) -> String {
    reps.iter().map(|rep| format!("{rep:?}")).collect::<Vec<String>>().join(", ")
}

macro_rules! settings_that_are_fields {
    ($($type:ty),+) => {$(
        impl Setting for $type {
            fn write(&self) -> String {
                format!("{self:?}")
            }

            fn read(line: &mut Line<'_>) -> Result<Self, ParseError> {
                Field::parse(line)
            }
        }
    )+};
}

settings_that_are_fields!(u32, AliasSet, crate::linkage::Kind, crate::linkage::StackOrder);

macro_rules! settings_that_are_flags {
    ($($type:ty),+) => {$(
        impl Setting for $type {
            fn write(&self) -> String {
                self.iter_names().map(|(name, _)| name).collect::<Vec<&str>>().join(", ")
            }

            fn read(line: &mut Line<'_>) -> Result<Self, ParseError> {
                let flag = |line: &mut Line<'_>| {
                    let (token, names) = (line.next(), Self::FLAGS.iter().map(|flag| flag.name()));
                    Self::from_name(token.text).ok_or_else(|| token.is_unknown("flag", names))
                };
                Ok(line.list(&[], flag)?.into_iter().collect())
            }
        }
    )+};
}

settings_that_are_flags!(Properties, crate::linkage::Flags);

impl<T: Setting> Setting for Vec<T> {
    fn write(&self) -> String {
        self.iter().map(T::write).collect::<Vec<String>>().join(", ")
    }

    fn read(line: &mut Line<'_>) -> Result<Self, ParseError> {
        line.list(&[], T::read)
    }
}

impl<T: Setting> Setting for Option<T> {
    fn write(&self) -> String {
        self.as_ref().map_or_else(|| "none".into(), T::write)
    }

    fn read(line: &mut Line<'_>) -> Result<Self, ParseError> {
        if line.accept("none") { Ok(None) } else { T::read(line).map(Some) }
    }
}

impl Setting for Location {
    fn write(&self) -> String {
        match self {
            Self::Register(Register::General(number)) => format!("r{number}"),
            Self::Register(Register::Float(number)) => format!("f{number}"),
            Self::AnyRegister => "any".into(),
            Self::CallerSlot(slot) => format!("arg{slot}"),
            Self::ReturnSlot(slot) => format!("ret{slot}"),
        }
    }

    fn read(line: &mut Line<'_>) -> Result<Self, ParseError> {
        let token = line.next();
        let (kind, digits) =
            token.text.split_at(token.text.trim_end_matches(char::is_numeric).len());
        let location = match kind {
            "r" => digits.parse().ok().map(|number| Self::Register(Register::General(number))),
            "f" => digits.parse().ok().map(|number| Self::Register(Register::Float(number))),
            "arg" => digits.parse().ok().map(Self::CallerSlot),
            "ret" => digits.parse().ok().map(Self::ReturnSlot),
            _ => (token.text == "any").then_some(Self::AnyRegister),
        };
        location.ok_or_else(|| token.is_not("a location: `r0`, `f0`, `arg0`, `ret0` or `any`"))
    }
}

impl Setting for Register {
    fn write(&self) -> String {
        Location::Register(*self).write()
    }

    fn read(line: &mut Line<'_>) -> Result<Self, ParseError> {
        let token = line.peek();
        match Location::read(line) {
            Ok(Location::Register(register)) => Ok(register),
            _ => Err(token.is_not("a register, such as `r0` or `f0`")),
        }
    }
}

impl Setting for Located {
    fn write(&self) -> String {
        format!("{:?} {}", self.rep, self.location.write())
    }

    fn read(line: &mut Line<'_>) -> Result<Self, ParseError> {
        Ok(Self { rep: Field::parse(line)?, location: Setting::read(line)? })
    }
}
