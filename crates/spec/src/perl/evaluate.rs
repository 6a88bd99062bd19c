//! Evaluates assignments as Perl would. A variable's value is copied wherever it is used.

use std::collections::{BTreeMap, HashMap};

use super::syntax::{self, Expression, Kind, Statement};
use super::value::{Data, Value};
use crate::diagnostic::{Problem, Span, Warnings};
use crate::limits::{self, Expansion};

/// The variables by their names, sigil included.
pub(crate) struct Variables {
    values: BTreeMap<String, Value>,
    end_of_file: Span,
}

impl Variables {
    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub(crate) fn require(&self, name: &str) -> Result<&Value, Problem> {
        self.get(name).ok_or_else(|| {
            let missing = format!("`{name}` is never assigned");
            let mut suspects = self.values.iter().map(|(other, value)| {
                Problem::new(value.span, format!("{missing}, but `{other}` is"))
                    .suggesting(other, [name])
            });
            let misspelt = suspects.find(Problem::has_suggestion);
            misspelt.unwrap_or_else(|| Problem::new(self.end_of_file, missing))
        })
    }
}

pub(crate) fn evaluate(source: &str, warnings: &mut Warnings) -> Result<Variables, Problem> {
    let mut evaluator =
        Evaluator { values: BTreeMap::new(), expansion: Expansion::default(), warnings };
    for statement in syntax::parse(source)? {
        evaluator.statement(statement)?;
    }
    Ok(Variables { values: evaluator.values, end_of_file: Span::at(source.trim_end().len()) })
}

struct Evaluator<'a> {
    values: BTreeMap<String, Value>,
    expansion: Expansion,
    warnings: &'a mut Warnings,
}

impl Evaluator<'_> {
    fn statement(&mut self, statement: Statement) -> Result<(), Problem> {
        match statement {
            Statement::Assignment { variable, value } => {
                let (span, items) = (value.span, |value| match value {
                    Expression { kind: Kind::Group(items), .. } => items,
                    single => vec![single],
                });
                let value = match variable.chars().next() {
                    Some('%') => Expression { span, kind: Kind::Hash(items(value)) },
                    Some('@') => Expression { span, kind: Kind::Array(items(value)) },
                    _ => value,
                };
                let value = self.scalar(value)?;
                if value.depth() > limits::NESTING {
                    return Err(Problem::new(span, syntax::too_deep()));
                }
                self.values.insert(variable, value);
            }
            Statement::Control { keyword, span } => self.warnings.add(span, || {
                Problem::new(span, format!("`{keyword}` is skipped: only assignments are read"))
            }),
            Statement::Inert => {}
        }
        Ok(())
    }

    fn scalar(&mut self, Expression { span, kind }: Expression) -> Result<Value, Problem> {
        let data = match kind {
            Kind::Undefined => Data::Undefined,
            Kind::Code => Data::Code,
            Kind::Text(text) => Data::Text(text),
            Kind::Variable(name) if name.starts_with('$') => self.variable(&name, span)?,
            Kind::Reference(name) => self.variable(&name, span)?,
            Kind::Group(mut items) if items.len() == 1 => return self.scalar(items.remove(0)),
            Kind::Variable(_) | Kind::Group(_) => {
                return Err(Problem::new(span, "expected one value, not a list"));
            }
            Kind::Concatenation(parts) => {
                let text = |part| Ok(self.scalar(part)?.text_or("")?.to_owned());
                Data::Text(parts.into_iter().map(text).collect::<Result<_, _>>()?)
            }
            Kind::Interpolation(parts) => {
                let text = |part| self.interpolate(part);
                Data::Text(parts.into_iter().map(text).collect::<Result<_, _>>()?)
            }
            Kind::Union(parts) => {
                let mut parts = parts.into_iter();
                let bits = parts.try_fold(0, |bits, part| Ok(bits | self.scalar(part)?.integer()?));
                Data::Text(bits?.to_string())
            }
            Kind::Array(items) => Data::Array(self.list(items)?),
            Kind::Hash(items) => {
                self.check_spread_hashes(&items);
                let items = self.list(items)?;
                Data::Hash(self.pair_up(items, span)?)
            }
        };
        Ok(Value { span, data })
    }

    /// A hash in the place of a value spreads its pairs there, which shifts all that follows.
    fn check_spread_hashes(&mut self, items: &[Expression]) {
        let is_list = |item: &Expression| match &item.kind {
            Kind::Variable(name) => !name.starts_with('$'),
            kind => matches!(kind, Kind::Group(_)),
        };
        if let Some((index, item)) = items.iter().enumerate().find(|(_, item)| is_list(item))
            && let Kind::Variable(name) = &item.kind
            && name.starts_with('%')
            && index % 2 == 1
        {
            let cause = || format!("`{name}` is spread where a value belongs; write `\\{name}`");
            self.warnings.add(item.span, || Problem::new(item.span, cause()));
        }
    }

    fn interpolate(&mut self, part: Expression) -> Result<String, Problem> {
        let items = self.list(vec![part])?;
        let texts: Result<Vec<&str>, _> = items.iter().map(|item| item.text_or("")).collect();
        Ok(texts?.join(" "))
    }

    /// The values of `items`, with arrays, hashes and parentheses spread among them.
    fn list(&mut self, items: Vec<Expression>) -> Result<Vec<Value>, Problem> {
        let mut values = Vec::new();
        for item in items {
            match item.kind {
                Kind::Group(inner) => values.extend(self.list(inner)?),
                Kind::Variable(ref name) => match self.variable(name, item.span)? {
                    Data::Array(inner) if is_aggregate(&item) => values.extend(inner),
                    Data::Hash(entries) if is_aggregate(&item) => {
                        values.extend(entries.into_iter().flat_map(<[Value; 2]>::from));
                    }
                    data => values.push(Value { span: item.span, data }),
                },
                _ => values.push(self.scalar(item)?),
            }
        }
        Ok(values)
    }

    fn variable(&mut self, name: &str, span: Span) -> Result<Data, Problem> {
        if let Some(value) = self.values.get(name) {
            self.expansion.add(value.bytes(), span)?;
            return Ok(value.data.clone());
        }
        self.warnings.add(span, || {
            Problem::new(span, format!("`{name}` is undefined"))
                .suggesting(name, self.values.keys())
        });
        Ok(match name.chars().next() {
            Some('%') => Data::Hash(Vec::new()),
            Some('@') => Data::Array(Vec::new()),
            _ => Data::Undefined,
        })
    }

    /// The last value of a key wins. That is worth a warning if the first was written in `own`, and
    /// not spread from another hash in order to be overridden.
    fn pair_up(&mut self, items: Vec<Value>, own: Span) -> Result<Vec<(Value, Value)>, Problem> {
        let mut entries: Vec<(Value, Value)> = Vec::new();
        let mut places = HashMap::new();
        let mut items = items.into_iter();
        while let Some(mut key) = items.next() {
            let name = key.text_or("")?.to_owned();
            let value =
                items.next().ok_or_else(|| key.problem(format!("`{name}` has no value")))?;
            key.data = Data::Text(name.clone());
            let place = *places.entry(name.clone()).or_insert(entries.len());
            let Some(earlier) = entries.get_mut(place) else {
                entries.push((key, value));
                continue;
            };
            if earlier.0.span.start >= own.start {
                self.warnings.add(key.span, || key.problem(format!("`{name}` is given twice")));
            }
            *earlier = (key, value);
        }
        Ok(entries)
    }
}

/// Whether it is `@name` or `%name`.
fn is_aggregate(expression: &Expression) -> bool {
    matches!(&expression.kind, Kind::Variable(name) if !name.starts_with('$'))
}
