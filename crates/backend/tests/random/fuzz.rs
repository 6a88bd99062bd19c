//! Damages the text of random modules. Reading it must not panic, and whatever is accepted must
//! print, optimize, compile and evaluate without one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;
use pelamis_backend::{Error, Options, host_abi, object};
use pelamis_graph::runtime::Completion;
use pelamis_graph::text::Parse;
use pelamis_graph::{Evaluator, Machine, Module, Symbol, passes};

use crate::generate::{Case, MAIN, case};

const TOKENS: &[&str] = &[
    "",
    "0",
    "-1",
    "4294967295",
    "99999999999999999999",
    "start",
    "[",
    "]",
    "{",
    "}",
    "(",
    ",",
    "é",
    "\0",
    "else",
    "effect",
    "control",
    "@main",
    "Word",
    "Float",
    "Tagged",
    "State",
    "1.5",
    "r4",
    "f99",
    "arg3",
];

fn damage(lines: &mut Vec<String>, random: &mut Rng) {
    let [line, other] = [(); 2].map(|()| random.usize(..lines.len()));
    let is_mark = |it: char| !it.is_alphanumeric();
    let words = |text: &str| -> Vec<String> {
        text.split(is_mark).filter(|it| !it.is_empty()).map(String::from).collect()
    };
    let Some(word) = random.choice(words(&lines[line])) else { return };
    let replacement = match random.u8(..10) {
        0 => return lines.swap(line, other),
        1 => return lines[line].clear(),
        2 => return lines.insert(other, lines[line].clone()),
        3 => random.choice(TOKENS).unwrap().to_string(),
        4 => random.choice(Machine::names()).unwrap().to_owned(),
        // A near miss gets furthest: another node, or another number.
        _ if word.ends_with(|it: char| it.is_ascii_digit()) => {
            let stem = word.trim_end_matches(|it: char| it.is_ascii_digit());
            let number = word[stem.len()..].parse::<u64>().unwrap_or(0);
            format!("{stem}{}", number.saturating_add_signed(random.i64(-6..7)))
        }
        _ => random.choice(words(&lines[other])).unwrap_or_default(),
    };
    lines[line] = lines[line].replacen(&word, &replacement, 1);
}

/// Whether the text was accepted.
fn try_text(text: &str, case: &Case) -> bool {
    let mut module = match Module::<Machine>::parse(text, host_abi()) {
        Ok(module) => module,
        Err(error) => {
            assert!(text.get(error.span()).is_some(), "{error} points outside the text");
            return false;
        }
    };
    for _ in 0..2 {
        Module::<Machine>::parse(&module.to_text(host_abi()), host_abi()).unwrap();
        let mut evaluator = Evaluator::new(&module, |_, _| Completion::Trap(0)).unwrap();
        evaluator.limit_steps(20_000);
        _ = evaluator.call(Symbol::new(MAIN), &case.arguments[0]);
        drop(evaluator);
        let compiled = object(&module, Options::new().check_allocation(true)).map(drop);
        assert!(matches!(compiled, Ok(()) | Err(Error::Unsupported(_))), "{compiled:?}");
        module.functions.iter_mut().for_each(|(_, graph)| passes::optimize(graph));
    }
    true
}

/// Tries twenty texts for each seed, and returns how many there were and how many were accepted.
fn fuzz(seeds: impl Iterator<Item = u64>) -> (usize, usize) {
    let (mut tried, mut accepted) = (0, 0);
    for seed in seeds {
        let (case, random) = (case(seed), &mut Rng::with_seed(seed));
        let original: Vec<String> =
            case.module.to_text(host_abi()).lines().map(String::from).collect();
        for _ in 0..20 {
            let mut lines = original.clone();
            (0..random.usize(1..3)).for_each(|_| damage(&mut lines, random));
            let text = lines.join("\n");
            let outcome = catch_unwind(AssertUnwindSafe(|| try_text(&text, &case)));
            accepted += usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")));
            tried += 1;
        }
    }
    (tried, accepted)
}

#[test]
fn damaged_text_is_refused_or_compiled() {
    let (tried, accepted) = fuzz(0..10);
    assert!(0 < accepted && accepted < tried, "{accepted} of {tried}");
}

#[test]
#[ignore = "takes ten minutes"]
fn damaged_text_for_ten_minutes() {
    let (start, first) = (Instant::now(), fastrand::u64(..1 << 32));
    let (tried, accepted) =
        fuzz((first..).take_while(|_| start.elapsed() < Duration::from_secs(600)));
    println!("{accepted} of {tried} texts were accepted");
    assert!(accepted > 0);
}
