//! Random programs, whose results reordering, rematerializing and sharing flags must not change.

use fastrand::Rng;
use pelamis_graph::Node;

use super::{Build, Function, exit_if_less};
use crate::toy::make;

const PROGRAMS: u64 = 500;

/// A program being built, with the value that each node will have.
struct Program<'a> {
    builder: &'a mut Build,
    random: &'a mut Rng,
    values: Vec<(Node, i64)>,
    comparisons: Vec<(Node, bool)>,
    memory: [i64; 3],
}

impl Program<'_> {
    fn grow(&mut self) {
        let Self { builder, random, values, comparisons, memory } = self;
        let [(a, left), (b, right)] = [(); 2].map(|()| values[random.usize(..values.len())]);
        let (flags, less) =
            comparisons[random.usize(comparisons.len().saturating_sub(2)..comparisons.len())];
        let address = random.usize(..memory.len());
        let number = address as i64;
        let made = match random.u8(..16) {
            0 => (make::add(builder, a, b), left.wrapping_add(right)),
            1 => (make::multiply(builder, a, b), left.wrapping_mul(right)),
            2 => (make::subtract(builder, a, b), left.wrapping_sub(right)),
            3 => (make::offset(builder, a, number), left.wrapping_add(number)),
            4 => (make::negate(builder, a), left.wrapping_neg()),
            5 => (make::symbol(builder, number), number),
            6 => (builder.int(number), number),
            7 => (make::opaque(builder, a), left),
            8 if right > 0 => (make::divide(builder, a, b)[1], left % right),
            9 => {
                let nothing = make::nothing(builder);
                (make::load(builder, nothing, number), memory[address])
            }
            10 => {
                make::store(builder, a, number);
                memory[address] = left;
                return;
            }
            11 => {
                make::system_call(builder);
                return;
            }
            12 => return comparisons.push((make::compare(builder, a, b), left < right)),
            13 if !less => return exit_if_less(builder, flags, a),
            _ => (make::select_if_less(builder, flags, a, b), if less { left } else { right }),
        };
        values.push(made);
    }
}

#[test]
fn random_programs_keep_their_meaning() {
    for seed in 0..PROGRAMS {
        let random = &mut Rng::with_seed(seed);
        let (first, second, mut expected) = (random.i64(-99..99), random.i64(-99..99), 0);
        let function = Function::new(|builder, a, b| {
            let comparisons = vec![(make::compare(builder, a, b), first < second)];
            let values = vec![(a, first), (b, second)];
            let mut program = Program { builder, random, values, comparisons, memory: [0, 1, 2] };
            (0..40).for_each(|_| program.grow());
            let (nodes, values): (Vec<Node>, Vec<i64>) =
                program.values.into_iter().step_by(2).unzip();
            expected = values.into_iter().fold(0, i64::wrapping_add);
            make::sum(builder, &nodes)
        });
        assert_eq!(function.run(first, second), Some(expected), "seed {seed}: {function:#?}");
    }
}
