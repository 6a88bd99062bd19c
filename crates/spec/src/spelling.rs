//! Warns of names that nothing would read, which Perl and libFirm's generator both let pass.
//!
//! It looks only at what has the expected shape. Refusing the rest is the checker's job.

use crate::diagnostic::Warnings;
use crate::perl::{Value, Variables};

const NODE_KEYS: &[&str] = &[
    "op_flags",
    "irn_flags",
    "arity",
    "state",
    "args",
    "comment",
    "reg_req",
    "cmp_attr",
    "ins",
    "outs",
    "mode",
    "emit",
    "attr",
    "init_attr",
    "rd_constructor",
    "hash_func",
    "latency",
    "attr_type",
    "modified_flags",
    "template",
    "encode",
];
pub(crate) const OP_FLAGS: &[&str] =
    &["N", "L", "C", "X", "I", "F", "Y", "H", "c", "K", "NB", "NI"];
pub(crate) const IRN_FLAGS: &[&str] = &["R", "N"];
pub(crate) const STATES: &[&str] = &["floats", "pinned", "mem_pinned", "exc_pinned"];
pub(crate) const MODES: &[&str] = &["Word", "Float", "Vector"];

/// What libFirm's own descriptions use beyond the format.
mod libfirm {
    pub(super) const NODE_KEYS: &[&str] =
        &["am", "constructors", "copy_attr", "custominit", "op_attr_init", "out_arity", "units"];
    pub(super) const OP_FLAGS: &[&str] = &["n", "R"];
    pub(super) const IRN_FLAGS: &[&str] = &["F", "J"];
}

pub(crate) fn holds_rust(variables: &Variables) -> bool {
    let mut modes = class_entries(variables).filter_map(|entry| field(entry, "mode"));
    modes.any(|mode| mode.text().is_ok_and(|mode| MODES.contains(&mode)))
}

pub(crate) fn check(variables: &Variables, warnings: &mut Warnings) {
    let mut speller = Speller { for_libfirm: !holds_rust(variables), warnings };
    if speller.for_libfirm {
        speller.missed_rust(variables);
    }
    let register_keys = speller.known(&["name", "type", "mode", "flags"], &["realname"]);
    class_entries(variables).for_each(|entry| speller.keys(entry, &register_keys));
    values(variables.get("%nodes")).for_each(|node| speller.node(node));
}

struct Speller<'a> {
    for_libfirm: bool,
    warnings: &'a mut Warnings,
}

impl Speller<'_> {
    /// One slip here would have a description pass for libFirm's, whose rules are not checked.
    fn missed_rust(&mut self, variables: &Variables) {
        if let Err(missing) = variables.require("%reg_classes")
            && missing.has_suggestion()
        {
            self.warnings.add(missing.span(), || missing);
        }
        for mode in class_entries(variables).filter_map(|entry| field(entry, "mode")) {
            if let Ok(name) = mode.text()
                && !name.starts_with("mode_")
            {
                self.warnings.add(mode.span, || mode.unknown("mode", name, MODES));
            }
        }
    }

    fn node(&mut self, node: &Value) {
        self.keys(node, &self.known(NODE_KEYS, libfirm::NODE_KEYS));
        field(node, "reg_req").into_iter().for_each(|sides| self.keys(sides, &["in", "out"]));
        items(field(node, "args")).for_each(|argument| self.keys(argument, &["type", "name"]));
        let shared = field(node, "template").into_iter().chain(values(field(node, "constructors")));
        shared.for_each(|keys| self.node(keys));
        // With Rust, these are errors.
        if self.for_libfirm {
            self.flags(node, "op_flags", &self.known(OP_FLAGS, libfirm::OP_FLAGS));
            self.flags(node, "irn_flags", &self.known(IRN_FLAGS, libfirm::IRN_FLAGS));
            self.flags(node, "state", STATES);
        }
    }

    fn known(&self, always: &[&'static str], libfirm: &[&'static str]) -> Vec<&'static str> {
        [always, if self.for_libfirm { libfirm } else { &[] }].concat()
    }

    fn keys(&mut self, hash: &Value, known: &[&str]) {
        for (key, _) in hash.entries().unwrap_or_default() {
            if let Ok(name) = key.text()
                && !known.contains(&name)
            {
                self.warnings.add(key.span, || key.unknown("key", name, known));
            }
        }
    }

    fn flags(&mut self, node: &Value, key: &str, known: &[&str]) {
        if let Some(value) = field(node, key).filter(|value| value.text().is_ok())
            && let Err(problem) = node.record().and_then(|keys| keys.flags(key, known))
        {
            self.warnings.add(value.span, || problem);
        }
    }
}

/// The registers of every class, and the hash that ends each.
fn class_entries(variables: &Variables) -> impl Iterator<Item = &Value> {
    values(variables.get("%reg_classes")).flat_map(|class| items(Some(class)))
}

fn field<'a>(hash: &'a Value, key: &str) -> Option<&'a Value> {
    hash.record().ok()?.get(key)
}

fn values(hash: Option<&Value>) -> impl Iterator<Item = &Value> {
    hash.and_then(|hash| hash.entries().ok()).into_iter().flatten().map(|(_, value)| value)
}

fn items(array: Option<&Value>) -> impl Iterator<Item = &Value> {
    array.and_then(|array| array.list().ok()).into_iter().flatten()
}
