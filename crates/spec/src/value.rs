//! Evaluates assignments to plain data that remembers where it was written.

use std::collections::HashMap;

use crate::error::Problem;
use crate::syntax::{Assignment, Expression, Kind};

#[derive(Clone)]
pub(crate) struct Value {
    offset: usize,
    data: Data,
}

#[derive(Clone)]
enum Data {
    Text(String),
    List(Vec<Value>),
    /// In the order written. The keys are distinct texts.
    Hash(Vec<(Value, Value)>),
}

/// The variables by their names, sigil included.
pub(crate) type Variables = HashMap<String, Value>;

pub(crate) fn evaluate(assignments: Vec<Assignment>) -> Result<Variables, Problem> {
    let mut variables = Variables::new();
    for Assignment { variable, value } in assignments {
        let value = Value::of(value, &variables)?;
        variables.insert(variable, value);
    }
    Ok(variables)
}

impl Value {
    fn of(Expression { offset, kind }: Expression, variables: &Variables) -> Result<Self, Problem> {
        let all = |items: Vec<Expression>| -> Result<Vec<Self>, Problem> {
            items.into_iter().map(|item| Self::of(item, variables)).collect()
        };
        let data = match kind {
            Kind::Text(text) => Data::Text(text),
            Kind::Variable(name) => {
                let undefined = || Problem::new(offset, format!("`{name}` is undefined"));
                variables.get(&name).ok_or_else(undefined)?.data.clone()
            }
            Kind::Concatenation(parts) => {
                Data::Text(all(parts)?.iter().map(Self::text).collect::<Result<_, _>>()?)
            }
            Kind::Union(parts) => {
                let bits = all(parts)?.iter().try_fold(0, |bits, part| Ok(bits | part.integer()?));
                Data::Text(bits?.to_string())
            }
            Kind::List(items) => Data::List(all(items)?),
            Kind::Hash(items) => Data::Hash(pair_up(all(items)?)?),
        };
        Ok(Self { offset, data })
    }

    pub(crate) fn problem(&self, cause: impl Into<String>) -> Problem {
        Problem::new(self.offset, cause)
    }

    pub(crate) fn text(&self) -> Result<&str, Problem> {
        match &self.data {
            Data::Text(text) => Ok(text),
            _ => Err(self.problem("expected a string")),
        }
    }

    pub(crate) fn integer(&self) -> Result<usize, Problem> {
        self.text()?.parse().map_err(|_| self.problem("expected an integer"))
    }

    pub(crate) fn list(&self) -> Result<&[Self], Problem> {
        match &self.data {
            Data::List(items) => Ok(items),
            _ => Err(self.problem("expected an array")),
        }
    }

    pub(crate) fn entries(&self) -> Result<&[(Self, Self)], Problem> {
        match &self.data {
            Data::Hash(entries) => Ok(entries),
            _ => Err(self.problem("expected a hash")),
        }
    }

    /// The text, as a piece of Rust that the message calls `what`.
    pub(crate) fn rust<T: syn::parse::Parse>(&self, what: &str) -> Result<T, Problem> {
        let text = self.text()?;
        syn::parse_str(text).map_err(|_| self.problem(format!("`{text}` is not {what} in Rust")))
    }

    /// A hash that has no keys but `known` ones.
    pub(crate) fn record(&self, known: &[&str]) -> Result<Record<'_>, Problem> {
        let mut fields = HashMap::new();
        for (key, value) in self.entries()? {
            let name = key.text()?;
            if !known.contains(&name) {
                return Err(key.problem(format!("unknown key `{name}`")));
            }
            fields.insert(name, value);
        }
        Ok(Record { whole: self, fields })
    }
}

fn pair_up(items: Vec<Value>) -> Result<Vec<(Value, Value)>, Problem> {
    let mut entries: Vec<(Value, Value)> = Vec::new();
    let mut items = items.into_iter();
    while let Some(key) = items.next() {
        let name = key.text()?;
        if entries.iter().any(|(earlier, _)| earlier.text().is_ok_and(|text| text == name)) {
            return Err(key.problem(format!("`{name}` is given twice")));
        }
        let value = items.next().ok_or_else(|| key.problem(format!("`{name}` has no value")))?;
        entries.push((key, value));
    }
    Ok(entries)
}

/// A hash whose keys have been checked.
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
        let flags: Vec<&str> = value.text()?.split('|').collect();
        match flags.iter().find(|flag| !known.contains(flag)) {
            Some(flag) => Err(value.problem(format!("`{flag}` is none of {}", known.join(", ")))),
            None => Ok(flags),
        }
    }

    /// Takes the keys that are missing from `defaults`.
    pub(crate) fn inherit(&mut self, defaults: Self) {
        for (key, value) in defaults.fields {
            self.fields.entry(key).or_insert(value);
        }
    }
}
