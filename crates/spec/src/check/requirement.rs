//! Checks the strings of a `reg_req`.

use super::registers::{Mode, RegisterClass, Role};
use crate::diagnostic::Problem;
use crate::perl::Value;

/// Where an input or an output must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Requirement {
    /// `none`
    Nowhere,
    /// A `manual_ra` class.
    Manual,
    /// A class.
    Register(Mode),
    /// A class with the flag `M`.
    RegisterOrMemory(Mode),
    /// A register, by its number.
    Fixed(Mode, u8),
    /// `in_rX`, counted from zero.
    Reuse(usize),
}

/// One string of a `reg_req`.
pub(super) struct Constraint {
    pub(super) requirement: Requirement,
    /// The inputs named by `!in_rX`, counted from zero.
    pub(super) differs_from: Vec<usize>,
}

impl Constraint {
    /// The constraints of a node's inputs, and of its outputs.
    pub(super) fn read_all(
        ins: &[Value],
        outs: &[Value],
        classes: &[RegisterClass],
    ) -> Result<(Vec<Self>, Vec<Self>), Problem> {
        let inputs = settle(ins, classes, &[])?;
        let outputs = settle(outs, classes, &inputs)?;
        for (output, place) in outputs.iter().zip(outs) {
            match output.requirement {
                Requirement::RegisterOrMemory(_) => {
                    return Err(place.problem("only an input may have `:M`"));
                }
                Requirement::Reuse(input)
                    if !matches!(inputs[input].requirement, Requirement::Register(_)) =>
                {
                    return Err(place.problem("`in_rX` must name an input that has a plain class"));
                }
                _ => {}
            }
        }
        Ok((inputs, outputs))
    }
}

/// What a string allows.
struct Choice {
    /// In order of preference.
    places: Vec<Requirement>,
    differs_from: Vec<usize>,
}

/// Reads one side. The allocator knows no subsets of a class, so each operand is given the first of
/// its places that does not clash with another operand. Those with fewer places choose first.
fn settle(
    side: &[Value],
    classes: &[RegisterClass],
    inputs: &[Constraint],
) -> Result<Vec<Constraint>, Problem> {
    let choices = side.iter().map(|value| Choice::read(value, classes, inputs.len()));
    let mut choices: Vec<_> =
        choices.collect::<Result<Vec<_>, _>>()?.into_iter().zip(0..).collect();
    choices.sort_by_key(|(choice, _)| choice.places.len());
    let mut settled: Vec<(Constraint, usize)> = Vec::new();
    for (Choice { places, differs_from }, index) in choices {
        let clashes = |place: Requirement| {
            let avoided = differs_from.iter().map(|&input| &inputs[input]);
            let mut others = settled.iter().map(|(other, _)| other).chain(avoided);
            match place {
                Requirement::Reuse(input) if differs_from.contains(&input) => true,
                Requirement::Reuse(_) | Requirement::Fixed(..) => {
                    others.any(|other| other.requirement == place)
                }
                _ => false,
            }
        };
        let requirement = places.into_iter().find(|&place| !clashes(place));
        let nowhere = || side[index].problem("this leaves the operand no register of its own");
        settled.push((
            Constraint { requirement: requirement.ok_or_else(nowhere)?, differs_from },
            index,
        ));
    }
    settled.sort_by_key(|&(_, index)| index);
    Ok(settled.into_iter().map(|(constraint, _)| constraint).collect())
}

impl Choice {
    /// `inputs` is how many inputs the string may refer to.
    fn read(value: &Value, classes: &[RegisterClass], inputs: usize) -> Result<Self, Problem> {
        let text = value.code()?;
        let input = |number: &str| match number.parse::<usize>() {
            Ok(number) if (1..=inputs).contains(&number) => Ok(number - 1),
            _ => Err(value.problem(format!("`in_r{number}` names no input that it may refer to"))),
        };
        let (body, flag) = text.split_once(':').map_or((text, None), |(b, f)| (b, Some(f)));
        let (mut places, mut excluded, mut differs_from) = (Vec::new(), Vec::new(), Vec::new());
        for word in body.split_whitespace() {
            let (name, negated) = word.strip_prefix('!').map_or((word, false), |it| (it, true));
            match (name.strip_prefix("in_r"), negated) {
                (Some(number), true) => differs_from.push(input(number)?),
                (Some(number), false) => places.push(Requirement::Reuse(input(number)?)),
                (None, true) => excluded.push(find_place(value, name, classes)?),
                (None, false) => places.push(find_place(value, name, classes)?),
            }
        }
        let all = |list: &[Requirement], kind: &dyn Fn(&Requirement) -> bool| list.iter().all(kind);
        let of_class =
            |mode| move |it: &Requirement| matches!(*it, Requirement::Fixed(own, _) if own == mode);
        let places = match (&places[..], &excluded[..], flag) {
            (&[Requirement::Register(mode)], [], Some("M")) => {
                vec![Requirement::RegisterOrMemory(mode)]
            }
            (_, _, Some(_)) => return Err(value.problem("the only flag is `:M`, after a class")),
            ([_], [], _) => places,
            ([_, ..], [], _) if all(&places, &|it| matches!(it, Requirement::Reuse(_))) => places,
            (&[Requirement::Fixed(mode, _), ..], [], _) if all(&places, &of_class(mode)) => places,
            ([], &[Requirement::Fixed(mode, _), ..], _) if all(&excluded, &of_class(mode)) => {
                allocatable(classes, mode).filter(|it| !excluded.contains(it)).collect()
            }
            ([], [], _) => return Err(value.problem("expected a class, a register or `in_rX`")),
            _ => return Err(value.problem("a list holds only inputs, or registers of one class")),
        };
        Ok(Self { places, differs_from })
    }
}

fn allocatable(classes: &[RegisterClass], mode: Mode) -> impl Iterator<Item = Requirement> {
    let class = classes.iter().filter(move |class| !class.manual && class.mode == mode);
    let registers = (0..).zip(class.flat_map(|class| &class.registers));
    let free = registers.filter(|(_, register)| register.role != Role::Reserved);
    free.map(move |(number, _)| Requirement::Fixed(mode, number))
}

fn find_place(
    value: &Value,
    name: &str,
    classes: &[RegisterClass],
) -> Result<Requirement, Problem> {
    let in_class = |class: &RegisterClass| {
        let number = class.registers.iter().position(|register| register.name == name);
        let place = match number {
            Some(number) => Requirement::Fixed(class.mode, number as u8),
            None if class.name == name => Requirement::Register(class.mode),
            None => return None,
        };
        Some(if class.manual { Requirement::Manual } else { place })
    };
    let found = classes.iter().find_map(in_class);
    found.or((name == "none").then_some(Requirement::Nowhere)).ok_or_else(|| {
        let registers = classes.iter().flat_map(|class| &class.registers).map(|it| &*it.name);
        let known = classes.iter().map(|class| &*class.name).chain(registers).chain(["none"]);
        value.unknown("class or register", name, known)
    })
}
