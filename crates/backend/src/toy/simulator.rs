//! Runs the toy's assembly text. It panics when a destroyed register or flag is read.

use std::collections::HashMap;

use super::assembly::Text;

/// What `system` destroys besides the flags.
const CALLER_SAVED: [&str; 6] = ["r1", "r2", "r3", "r4", "f0", "f1"];

#[derive(Default)]
struct Machine<'a> {
    places: HashMap<&'a str, i64>,
    /// A word that was never stored holds its own address.
    memory: HashMap<i64, i64>,
    less: Option<bool>,
}

/// The value with which the function halts, or `None` if it takes an exit.
pub(super) fn run(blocks: &[Text], [first, second]: [i64; 2]) -> Option<i64> {
    let mut machine =
        Machine { places: [("r1", first), ("r2", second)].into(), ..Machine::default() };
    let mut block = &blocks[0];
    loop {
        let mut side = 0;
        for line in &block.lines {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["halt", value] => return Some(machine.read(value)),
                ["exit"] if machine.is_less() => return None,
                ["branch"] => side = usize::from(!machine.is_less()),
                ref words => machine.execute(words),
            }
        }
        block = &blocks[block.successors[side]];
    }
}

impl<'a> Machine<'a> {
    fn execute(&mut self, words: &[&'a str]) {
        match *words {
            ["exit" | "tick"] => {}
            ["system"] => self.places.retain(|place, _| !CALLER_SAVED.contains(place)),
            ["compare" | "order", left, right] => {
                self.less = Some(self.read(left) < self.read(right))
            }
            ["store", address, value] => {
                self.memory.insert(self.read(address), self.read(value));
            }
            ["divide", quotient, remainder, dividend, divisor] => {
                let (dividend, divisor) = (self.read(dividend), self.read(divisor));
                self.places.insert(quotient, dividend / divisor);
                self.places.insert(remainder, dividend % divisor);
            }
            [name, result, ref inputs @ ..] => {
                let inputs: Vec<i64> = inputs.iter().map(|input| self.read(input)).collect();
                self.places.insert(result, self.compute(name, &inputs));
            }
            _ => panic!("no such instruction: {words:?}"),
        }
        if let "add" | "constant" | "system" = words[0] {
            self.less = None;
        }
    }

    fn compute(&self, name: &str, inputs: &[i64]) -> i64 {
        match (name, inputs) {
            ("move" | "constant" | "symbol" | "distant" | "secret" | "probe", &[value]) => value,
            ("add" | "offset" | "sum", _) => inputs.iter().copied().fold(0, i64::wrapping_add),
            ("increment", &[value]) => value.wrapping_add(1),
            ("subtract", &[left, right]) => left.wrapping_sub(right),
            ("multiply", &[left, right]) => left.wrapping_mul(right),
            ("xor", &[left, right]) => left ^ right,
            ("rotate", &[value, count]) => value.rotate_left(count as u32),
            ("extract", &[value, start, width]) => (value >> start) & ((1 << width) - 1),
            ("select", &[yes, no]) => [no, yes][usize::from(self.is_less())],
            ("load", _) => {
                let address = inputs.iter().sum();
                self.memory.get(&address).copied().unwrap_or(address)
            }
            _ => panic!("no such instruction: {name} of {inputs:?}"),
        }
    }

    fn read(&self, place: &str) -> i64 {
        match place.strip_prefix('#') {
            Some(number) => number.parse().unwrap(),
            None => *self.places.get(place).unwrap_or_else(|| panic!("{place} holds nothing")),
        }
    }

    fn is_less(&self) -> bool {
        self.less.expect("the flags were destroyed")
    }
}
