//! One line of text as tokens, and errors that point into it.

use std::ops::Range;

use rustc_hash::FxHashMap;
use winnow::Parser;
use winnow::combinator::{alt, preceded};
use winnow::token::{any, take_while};

use super::Field;
use crate::linkage::CallDescriptor;

/// Why text is not a module.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    span: Range<usize>,
    message: String,
}

impl ParseError {
    pub(super) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }

    /// The bytes of the text that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

/// The descriptors that have been declared, by the label that calls use.
pub(super) type Descriptors<'a> = FxHashMap<&'a str, &'static CallDescriptor>;

/// A word, a number or a mark. At the end of the line it is empty.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub(super) fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(super) fn without_sigil(self) -> Self {
        Self { text: &self.text[1..], start: self.start + 1 }
    }

    pub(super) fn error(self, message: impl Into<String>) -> ParseError {
        ParseError::new(self.span(), message)
    }

    pub(super) fn is_not(self, wanted: &str) -> ParseError {
        match self.text {
            "" => self.error(format!("expected {wanted} before the end of the line")),
            text => self.error(format!("expected {wanted}, not `{}`", shown(text))),
        }
    }

    /// The token is no `kind`, though it may be a misspelling of one of those that are `known`.
    pub(super) fn is_unknown<'k>(
        self,
        kind: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> ParseError {
        if !self.text.starts_with(is_word_character) {
            let article = if kind.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
            return self.is_not(&format!("the name of {article} {kind}"));
        }
        let text = shown(self.text);
        let hint = self.nearest(known).map(|name| format!("; did you mean `{name}`?"));
        self.error(format!("unknown {kind} `{text}`{}", hint.unwrap_or_default()))
    }

    /// The nearest of `known`, within an edit for every three letters.
    pub(super) fn nearest<'k>(self, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
        let text = shown(self.text).to_ascii_lowercase();
        let distance = |name| strsim::osa_distance(&text, &shown(name).to_ascii_lowercase());
        let (distance, name) = known.into_iter().map(|name| (distance(name), name)).min()?;
        (distance <= text.len().div_ceil(3)).then_some(name)
    }
}

/// As much of a token as a message can use, with nothing that a terminal would obey.
fn shown(text: &str) -> String {
    text.chars().take(64).flat_map(char::escape_debug).collect()
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.@".contains(character)
}

fn token<'a>(rest: &mut &'a str) -> winnow::Result<&'a str> {
    let word = take_while(1.., is_word_character);
    let number = (
        winnow::token::one_of(|first: char| first.is_ascii_digit() || "+-".contains(first)),
        take_while(0.., |next: char| is_word_character(next) || "+-:".contains(next)),
    );
    preceded(take_while(0.., [' ', '\t']), alt(("->", number.take(), word, any.take(), "")))
        .parse_next(rest)
}

/// The rest of a line, from which a [`Field`] reads itself.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    rest: &'a str,
    /// Where the line ends in the whole text.
    end: usize,
    descriptors: Option<&'a Descriptors<'a>>,
}

/// The lines of `text` that are not blank, without their comments.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut next = text.len() - body.len();
    body.split_inclusive(['\n', '\r']).filter_map(move |whole| {
        let start = next;
        next += whole.len();
        let rest = whole.split('#').next().unwrap_or_default().trim_end();
        (!rest.is_empty()).then_some(Line { rest, end: start + rest.len(), descriptors: None })
    })
}

impl<'a> Line<'a> {
    pub(super) fn knowing<'b>(self, descriptors: &'b Descriptors<'b>) -> Line<'b>
    where
        'a: 'b,
    {
        Line { rest: self.rest, end: self.end, descriptors: Some(descriptors) }
    }

    pub(super) fn next(&mut self) -> Token<'a> {
        let text = token(&mut self.rest).unwrap_or_default();
        Token { text, start: self.end - self.rest.len() - text.len() }
    }

    pub(super) fn peek(&self) -> Token<'a> {
        { *self }.next()
    }

    /// Takes the next token if it is `text`.
    pub(super) fn accept(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        if found {
            self.next();
        }
        found
    }

    /// Takes the next token, which must be `text`.
    pub fn expect(&mut self, text: &str) -> Result<(), ParseError> {
        if self.accept(text) { Ok(()) } else { Err(self.peek().is_not(&format!("`{text}`"))) }
    }

    pub(super) fn finish(&self) -> Result<(), ParseError> {
        let token = self.peek();
        if token.text.is_empty() { Ok(()) } else { Err(token.is_not("the end of the line")) }
    }

    /// Reads one of the `choices` by its name.
    pub fn keyword<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T, ParseError> {
        let token = self.next();
        let found = choices.iter().find(|(name, _)| *name == token.text);
        found.map(|&(_, choice)| choice).ok_or_else(|| {
            let names = choices.iter().map(|&(name, _)| name);
            match token.nearest(names.clone()) {
                Some(_) => token.is_unknown("keyword", names),
                None => token.is_not(&format!("one of `{}`", Vec::from_iter(names).join("`, `"))),
            }
        })
    }

    /// Reads an operator's parameter, after the mark that introduces it.
    #[doc(hidden)]
    pub fn parameter<T: Field>(&mut self, mark: Option<&str>, name: &str) -> Result<T, ParseError> {
        let mark = mark.unwrap_or_default();
        if !self.accept(mark) {
            return Err(self.peek().is_not(&format!("`{mark}` and the parameter `{name}`")));
        }
        T::parse(self)
    }

    /// Reads items that commas separate, unless one of `stops` or the end of the line comes first.
    pub(super) fn list<T>(
        &mut self,
        stops: &[&str],
        mut item: impl FnMut(&mut Self) -> Result<T, ParseError>,
    ) -> Result<Vec<T>, ParseError> {
        let (mut items, first) = (Vec::new(), self.peek().text);
        if !first.is_empty() && !stops.contains(&first) {
            items.push(item(self)?);
            while self.accept(",") {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    pub(super) fn descriptor(&mut self) -> Result<&'static CallDescriptor, ParseError> {
        let token = self.next();
        let found = self.descriptors.and_then(|known| known.get(token.text));
        let known = || self.descriptors.into_iter().flat_map(|known| known.keys().copied());
        found.copied().ok_or_else(|| token.is_unknown("descriptor", known()))
    }
}
