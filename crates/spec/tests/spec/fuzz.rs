//! Mutates descriptions at random: each must be read or refused, and never panic or take long.

use std::panic;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::{WITH_C, WITH_RUST, read};

const QUICK_INPUTS: u64 = 1000;
const LONG_RUN: Duration = Duration::from_secs(600);
const PATIENCE: Duration = Duration::from_secs(10);

/// What the samples lack, or have too seldom.
const FRAGMENTS: &str = r#"( ) [ ] { } ' " \ $ @ % & | . , ; => # : ! - _ < > :: ? é 𝄞 0 99 1e999 0x
    18446744073709551616 undef sub for qw( self Self crate r#a fn mut 'a become #[a] a!() || .. dyn
    in_r0 in_r9 none any X Y F H K c I NI NONE Float"#;

/// The runs of letters and digits, and the single characters between them.
fn tokens(text: &str) -> Vec<&str> {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let mut found = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|character| !is_letter(character)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        found.push(token);
        rest = after;
    }
    found
}

fn mutate(text: &str, random: &mut Rng) -> String {
    let mut parts = if random.bool() { tokens(text) } else { text.split_inclusive('\n').collect() };
    let words = parts.iter().copied().filter(|part| part.starts_with(char::is_alphanumeric));
    let words: Vec<&str> = words.collect();
    let fragments = FRAGMENTS.split_whitespace().chain(["\r", "\r\n", "\t", "\0", "\u{feff}"]);
    let fragment = random.choice(fragments.collect::<Vec<_>>()).unwrap();
    if parts.is_empty() {
        return fragment.into();
    }
    let (at, other) = (random.usize(..parts.len()), parts[random.usize(..parts.len())]);
    match random.u8(..32) {
        0 => parts.truncate(at),
        1 => drop(parts.splice(at..at, vec![fragment; random.usize(..300)])),
        2..8 => drop(parts.remove(at)),
        8..14 => parts.insert(at, other),
        14..18 => parts.insert(at, fragment),
        18..22 => parts[at] = fragment,
        // One word for another keeps the syntax, and so reaches the checker.
        _ => {
            let word = parts[at..].iter_mut().find(|part| part.starts_with(char::is_alphanumeric));
            word.into_iter().for_each(|word| *word = random.choice(&words).unwrap());
        }
    }
    parts.concat()
}

/// What became of an input: refused, only evaluated, or turned into Rust.
fn exercise(source: &str) -> usize {
    let report = read(source);
    for warning in &report.warnings {
        assert!(warning.render().starts_with("warning"));
    }
    let description = match report.outcome {
        Ok(description) => description,
        Err(error) => {
            assert!(error.render().starts_with("error"));
            return 0;
        }
    };
    let json: serde_json::Value = serde_json::from_str(&description.json).unwrap();
    assert_eq!(json.as_object().unwrap().len(), description.node_count);
    let Some(rust) = description.rust else { return 1 };
    assert!(rust.contains("mod make"));
    2
}

#[test]
fn no_input_panics() {
    fuzz(0..QUICK_INPUTS);
}

#[test]
#[ignore = "takes ten minutes"]
fn no_input_panics_in_ten_minutes() {
    let began = Instant::now();
    fuzz((QUICK_INPUTS..).take_while(|_| began.elapsed() < LONG_RUN));
}

fn fuzz(seeds: impl Iterator<Item = u64>) {
    let mut outcomes = [0_u64; 3];
    for seed in seeds {
        let random = &mut Rng::with_seed(seed);
        let sample = if random.u8(..4) == 0 { WITH_C } else { WITH_RUST };
        let source = (0..random.u8(1..5)).fold(sample.to_owned(), |text, _| mutate(&text, random));
        let started = Instant::now();
        let outcome = panic::catch_unwind(|| exercise(&source));
        outcomes[outcome.unwrap_or_else(|_| panic!("seed {seed} panicked on:\n{source}"))] += 1;
        assert!(started.elapsed() < PATIENCE, "seed {seed} was slow on:\n{source}");
    }
    let ([refused, evaluated, generated], inputs) = (outcomes, outcomes.iter().sum::<u64>());
    println!(
        "{inputs} inputs: {refused} refused, {evaluated} only evaluated, {generated} generated"
    );
    assert!(outcomes.iter().all(|&count| count > inputs / 50), "a stage was hardly reached");
}
