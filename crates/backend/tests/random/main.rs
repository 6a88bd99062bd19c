//! Seeded random modules, on which the evaluator, the passes, the text form and the back end must
//! all agree.

mod conventions;
mod fuzz;
mod generate;
mod loops;
mod observe;
mod statements;
mod unwinding;

use std::collections::BTreeSet;
use std::ops::Range;

use pelamis_backend::{host_abi, host_vector_bytes};
use pelamis_graph::passes::Vectorization;
use pelamis_graph::text::Parse;
use pelamis_graph::{Machine, Module, passes};

use generate::{Case, case};
use loops::loop_case;
use observe::{evaluated, native};

fn check(seed: u64) {
    let Case { module, arguments } = case(seed);
    let text = module.to_text(host_abi());
    let context = |stage: &str| format!("seed {seed}, {stage}, with {arguments:?}");
    module.verify().unwrap_or_else(|error| panic!("{error}: {}", context("built")));
    let expected = evaluated(&module, &arguments);
    assert_eq!(native(&module, &arguments), expected, "{}", context("native"));

    let mut optimized = Module::parse(&text, host_abi())
        .unwrap_or_else(|error| panic!("{error}: {}", context("parsed")));
    assert_eq!(optimized.to_text(host_abi()), text, "seed {seed}");
    assert_eq!(evaluated(&optimized, &arguments), expected, "{}", context("parsed"));

    let mut pipeline = passes::pipeline::<Machine>();
    // Passes promise to work in any order.
    if seed.is_multiple_of(4) {
        fastrand::Rng::with_seed(seed).shuffle(&mut pipeline);
    }
    for (name, pass) in pipeline {
        optimized.functions.iter_mut().for_each(|(_, graph)| pass(graph));
        optimized.verify().unwrap_or_else(|error| panic!("{error}: {}", context(name)));
    }
    assert_eq!(evaluated(&optimized, &arguments), expected, "{}", context("optimized"));
    assert_eq!(native(&optimized, &arguments), expected, "{}", context("optimized and native"));
    let text = optimized.to_text(host_abi());
    assert_eq!(
        Module::<Machine>::parse(&text, host_abi()).unwrap().to_text(host_abi()),
        text,
        "seed {seed}"
    );
}

/// `SEED=n` narrows any run to one module, and shows its text.
fn check_all(seeds: Range<u64>) {
    if let Ok(seed) = std::env::var("SEED").map(|seed| seed.parse().unwrap()) {
        println!("{}", case(seed).module.to_text(host_abi()));
        return check(seed);
    }
    let fails = |&seed: &u64| std::panic::catch_unwind(|| check(seed)).is_err();
    assert_eq!(Vec::from_iter(seeds.filter(fails).take(10)), [0; 0], "these seeds fail");
}

#[test]
fn a_few_modules_agree() {
    check_all(0..150);
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_thousand_modules_agree() {
    check_all(0..100_000);
}

/// The loop of this seed, if vectors of this size serve it.
fn vectorized(seed: u64, bytes: u32) -> Option<Module<Machine>> {
    let (mut module, mut options) = (loop_case(seed).module, Vectorization::new(bytes));
    options.loads_ahead = true;
    (passes::vectorize(&mut module.functions[0].1, options) == 1).then_some(module)
}

fn check_loops(seeds: Range<u64>) {
    let mut count = 0;
    for seed in seeds.clone() {
        let Case { module, arguments } = loop_case(seed);
        let expected = evaluated(&module, &arguments);
        assert_eq!(native(&module, &arguments), expected, "seed {seed}");
        for bytes in [16, 32] {
            let Some(module) = vectorized(seed, bytes) else { continue };
            let text = module.to_text(host_abi());
            let module =
                Module::parse(&text, host_abi()).unwrap_or_else(|it| panic!("{it}\n{text}"));
            assert!(evaluated(&module, &arguments) == expected, "seed {seed}:\n{text}");
            if bytes <= host_vector_bytes() {
                assert!(native(&module, &arguments) == expected, "seed {seed}, native:\n{text}");
            }
            count += 1;
        }
    }
    assert!(count > seeds.count() / 2, "only {count} loops were vectorized");
}

#[test]
fn a_few_vectorized_loops_agree() {
    check_loops(0..300);
}

#[test]
#[ignore = "takes minutes"]
fn fifty_thousand_vectorized_loops_agree() {
    check_loops(0..50_000);
}

#[test]
fn the_modules_use_every_operator_and_end_in_every_way() {
    let mut unused: BTreeSet<&str> = Machine::names().into_iter().collect();
    let mut endings = String::new();
    for seed in 0..150 {
        let Case { mut module, arguments } = case(seed);
        endings += &evaluated(&module, &arguments).join("\n");
        module.functions.extend(loop_case(seed).module.functions);
        module.functions.extend(vectorized(seed, 16).into_iter().flat_map(|it| it.functions));
        for (_, graph) in &mut module.functions {
            let mut note = |graph: &pelamis_graph::Graph<Machine>| {
                let used = graph.reachable().into_iter().map(|node| graph.op(node).to_string());
                used.for_each(|op| _ = unused.remove(op.split('[').next().unwrap()));
            };
            note(graph);
            passes::legalize(graph, host_abi()).inspect(&mut note);
            for (_, pass) in passes::pipeline() {
                pass(graph);
                note(graph);
            }
        }
    }
    assert_eq!(Vec::from_iter(unused), [""; 0]);
    for ending in ["return", "throw", "trap", "Eager", "Soft", "Lazy"] {
        assert!(endings.contains(ending), "nothing ends in {ending}");
    }
}
