//! The classes of the operands that a code object's instructions have had, by name and in order.
//!
//! Feedback tells few classes apart, and not which came first. This is for people, and is added to
//! only when the feedback changes.

use std::borrow::Cow;

use pelamis_cpython::classify::{self, Kind};
use pelamis_cpython::{Class, Frame, Object};

use crate::analysis::Step;

/// How many are kept for one code object.
const LIMIT: usize = 2_000;
/// Nothing is said of an action's later operands.
const OPERANDS: usize = 3;

#[derive(Default)]
pub(crate) struct Sightings(Vec<Sighting>);

struct Sighting {
    site: u16,
    operand: u8,
    class: Box<str>,
}

impl Sightings {
    /// Notes the operands of the instruction before which a frame has stopped.
    pub(crate) fn note(&mut self, site: u32, step: &Step, frame: Frame) {
        for index in 0..OPERANDS {
            let Some(object) = step.operand(frame, index) else { continue };
            let class = class_name(object);
            if self.0.len() < LIMIT && self.of(site, index).all(|known| known != class) {
                self.0.push(Sighting {
                    site: site as u16,
                    operand: index as u8,
                    class: class.into(),
                });
            }
        }
    }

    /// Those of each of an instruction's first operands.
    pub(crate) fn at(&self, site: u32) -> [Vec<String>; OPERANDS] {
        std::array::from_fn(|operand| self.of(site, operand).map(String::from).collect())
    }

    fn of(&self, site: u32, operand: usize) -> impl Iterator<Item = &str> {
        let matches = move |it: &&Sighting| (it.site.into(), it.operand.into()) == (site, operand);
        self.0.iter().filter(matches).map(|it| &*it.class)
    }
}

/// An int that needs more than 64 bits counts as a class of its own, and so does each class.
fn class_name<'a>(object: Object) -> Cow<'a, str> {
    if let Some(class) = Class::new(object) {
        return format!("class {}", class.name().to_string_lossy()).into();
    }
    match object.class().name().to_string_lossy() {
        name if name == "int" && matches!(classify::kind(object), Kind::Other) => "big int".into(),
        name => name,
    }
}
