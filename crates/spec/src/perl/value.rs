//! Plain data that remembers where it was written.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value as Json;

use crate::diagnostic::{Problem, Span};

#[derive(Clone)]
pub(crate) struct Value {
    pub(crate) span: Span,
    pub(super) data: Data,
}

#[derive(Clone)]
pub(super) enum Data {
    Undefined,
    /// A reference to a subroutine.
    Code,
    Text(String),
    Array(Vec<Value>),
    /// In the order written. The keys are distinct texts.
    Hash(Vec<(Value, Value)>),
}

impl Value {
    pub(crate) fn problem(&self, cause: impl Into<String>) -> Problem {
        Problem::new(self.span, cause)
    }

    /// Says that `name`, which is written here, is no `kind` among those `known`.
    pub(crate) fn unknown(
        &self,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Problem {
        self.problem(format!("unknown {kind} `{name}`")).suggesting(name, known)
    }

    pub(crate) fn text(&self) -> Result<&str, Problem> {
        match &self.data {
            Data::Text(text) => Ok(text),
            _ => Err(self.problem("expected a string")),
        }
    }

    /// The text, with a stand-in for `undef`.
    pub(super) fn text_or<'a>(&'a self, undefined: &'a str) -> Result<&'a str, Problem> {
        if matches!(self.data, Data::Undefined) { Ok(undefined) } else { self.text() }
    }

    pub(crate) fn integer(&self) -> Result<usize, Problem> {
        self.text_or("0")?.parse().map_err(|_| self.problem("expected an integer"))
    }

    pub(crate) fn list(&self) -> Result<&[Self], Problem> {
        match &self.data {
            Data::Array(items) => Ok(items),
            _ => Err(self.problem("expected an array")),
        }
    }

    pub(crate) fn entries(&self) -> Result<&[(Self, Self)], Problem> {
        match &self.data {
            Data::Hash(entries) => Ok(entries),
            _ => Err(self.problem("expected a hash")),
        }
    }

    /// A hash, for looking keys up. One whose value is `undef` counts as missing.
    pub(crate) fn record(&self) -> Result<Record<'_>, Problem> {
        let defined = self.entries()?.iter().filter(|(_, it)| !matches!(it.data, Data::Undefined));
        let fields = defined.map(|(key, value)| Ok((key.text()?, value)));
        Ok(Record { whole: self, fields: fields.collect::<Result<_, _>>()? })
    }

    /// How many arrays and hashes enclose its innermost part.
    pub(super) fn depth(&self) -> usize {
        match &self.data {
            Data::Array(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Data::Hash(entries) => 1 + entries.iter().map(|it| it.1.depth()).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// About how much a copy takes.
    pub(super) fn bytes(&self) -> usize {
        const HEADER: usize = 32;
        let contents = match &self.data {
            Data::Undefined | Data::Code => 0,
            Data::Text(text) => text.len(),
            Data::Array(items) => items.iter().map(Self::bytes).sum(),
            Data::Hash(entries) => entries.iter().map(|(key, it)| key.bytes() + it.bytes()).sum(),
        };
        HEADER + contents
    }

    pub(crate) fn to_json(&self) -> Json {
        match &self.data {
            Data::Undefined => Json::Null,
            Data::Code => "<code>".into(),
            Data::Text(text) => text.as_str().into(),
            Data::Array(items) => items.iter().map(Self::to_json).collect(),
            Data::Hash(entries) => {
                let entries = entries.iter().filter_map(|(key, it)| Some((key.text().ok()?, it)));
                let sorted: BTreeMap<&str, &Self> = entries.collect();
                sorted.into_iter().map(|(key, value)| (key, value.to_json())).collect()
            }
        }
    }
}

/// The values of a hash, by key.
pub(crate) struct Record<'a> {
    whole: &'a Value,
    fields: HashMap<&'a str, &'a Value>,
}

impl<'a> Record<'a> {
    pub(crate) fn get(&self, key: &str) -> Option<&'a Value> {
        self.fields.get(key).copied()
    }

    pub(crate) fn require(&self, key: &str) -> Result<&'a Value, Problem> {
        self.get(key).ok_or_else(|| self.whole.problem(format!("`{key}` is missing")))
    }

    /// The array under `key`, which is empty by default.
    pub(crate) fn list(&self, key: &str) -> Result<&'a [Value], Problem> {
        self.get(key).map_or(Ok(&[]), Value::list)
    }

    /// The `|`-separated flags under `key`, all of which must be `known`.
    pub(crate) fn flags(&self, key: &str, known: &[&str]) -> Result<Vec<&'a str>, Problem> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let flags: Vec<&str> = value.text()?.split('|').map(str::trim).collect();
        let Some(flag) = flags.iter().find(|flag| !known.contains(flag)) else { return Ok(flags) };
        let cause = format!("`{flag}` is none of {}", known.join(", "));
        Err(value.problem(cause).suggesting(flag, known))
    }

    /// Takes the keys that are missing from `defaults`.
    pub(crate) fn inherit(&mut self, defaults: Self) {
        for (key, value) in defaults.fields {
            self.fields.entry(key).or_insert(value);
        }
    }
}
