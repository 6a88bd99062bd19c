//! Whatever feedback claims, real functions give graphs that verify and that the back end accepts.

use std::cmp::Ordering;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

use fastrand::Rng;
use pelamis_backend::Options;
use pelamis_graph::Memory;
use pelamis_mir::{Action, Bytecode};
use pelamis_optimizer::{
    Answer, ArrayType, Attribute, Call, Callee, DictEntry, Dtype, Entry, Error, Feedback, Field,
    Identity, Intrinsic, Likeness, Model, NdArray, Owner, Place, Receiver, Right, Route, Shadow,
    Signature, Site, Source, Types, Variable, Walk, later_entries,
};

use crate::host::{ITSELF, compile};

const ENTRY: DictEntry = DictEntry { shape: 1, offset: 64 };

#[test]
fn some_modules() {
    check(&["colorsys.py", "difflib.py", "heapq.py", "random.py", "contextlib.py"]);
}

#[test]
#[ignore = "slow"]
fn many_modules() {
    check(&["*.py"]);
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn types(rng: &mut Rng) -> Types {
    let any = Types::from_bits_truncate(1 << rng.u32(..Types::all().bits().count_ones()));
    let (int, float) = (Types::INT, Types::FLOAT);
    let usual = [int, int, int | Types::NEGATIVE, float, float, int | float, Types::LIST];
    if rng.u8(..8) == 0 {
        Types::NDARRAY
    } else if rng.u8(..3) == 0 {
        any | pick(rng, &[any, any, Types::NONE, Types::TUPLE])
    } else {
        pick(rng, &usual)
    }
}

fn ndarray(rng: &mut Rng) -> NdArray {
    let dtypes = [Dtype::Bool, Dtype::U8, Dtype::I64, Dtype::F32, Dtype::F64, Dtype::C128];
    NdArray { dtype: pick(rng, &dtypes), rank: rng.u8(1..3), is_dense: rng.bool() }
}

fn attribute(rng: &mut Rng, action: Action) -> Attribute {
    let method = matches!(action, Action::LoadMethod(_)) && rng.bool();
    let dict = Shadow::Dict { offset: 24, may_have_values: rng.bool() };
    let shadow = pick(rng, &[Shadow::None, Shadow::Values, dict]);
    let in_class = Place::Class { value: 0x8_0000, method, shadow };
    let places =
        [Place::Value(1), Place::Slot(16), Place::Entry(ENTRY), in_class, Place::Mutable(0x8_0000)];
    let usable = if let Action::StoreAttribute(_) = action { &places[..3] } else { &places };
    let metaclassed = Receiver::Metaclassed { version: 9, metaclass: 10 };
    let receivers =
        [Receiver::Instance(rng.u32(1..4)), Receiver::Class(9), metaclassed, Receiver::Module];
    Attribute { receiver: pick(rng, &receivers), place: pick(rng, usable), inline_values: 16 }
}

fn call(rng: &mut Rng, action: Action, operands: usize, parameters: u32) -> Option<Call> {
    let (version, method) = (rng.u32(1..4), 0xb_0000);
    let special = |right| Route::Special { version, method, right };
    let (route, arguments) = match action {
        Action::Call { .. } => pick(
            rng,
            &[
                (Route::Function { implicit: false }, operands - 2),
                (Route::Function { implicit: true }, operands - 1),
                (Route::Method, operands - 1),
                (Route::Length { callable: Identity::Definition(method), version, method }, 1),
                (Route::Constructor { version, metaclass: None, method }, operands - 1),
                (Route::Constructor { version, metaclass: Some(version), method }, operands - 1),
            ],
        ),
        Action::LoadAttribute(_) => (Route::Getter { version, property: method }, 1),
        Action::LoadItem | Action::StoreItem | Action::Contains { .. } => (special(None), operands),
        Action::Binary(_) | Action::Compare(_) | Action::CompareToBool(_) => {
            (special(Some(pick(rng, &[Right::Number, Right::Instance(1), Right::Rival(2)]))), 2)
        }
        _ => return None,
    };
    (operands == 3 || !matches!(route, Route::Length { .. })).then_some(())?;
    let source = |index: usize| match index.cmp(&arguments) {
        Ordering::Less if index + 1 == parameters as usize => {
            Source::Rest(index as u8, arguments as u8)
        }
        Ordering::Less => Source::Argument(index as u8),
        _ => Source::Default(1),
    };
    let binding = (0..parameters as usize).map(source).collect();
    let steals = parameters > 0 && matches!(route, Route::Function { .. } | Route::Method);
    Some(Call { code: ITSELF, route, binding, steals, toll: rng.u8(..2) })
        .filter(|_| parameters > 0)
}

fn site(
    rng: &mut Rng,
    action: Action,
    operands: usize,
    parameters: u32,
    raises: bool,
) -> Option<Site> {
    let names =
        "abs float int isinstance len max ord range range floor sqrt sin pow append insert pop get";
    let name = pick(rng, &names.split(' ').collect::<Vec<_>>());
    let owners = [Owner::Builtins, Owner::Math, Owner::List, Owner::Dict];
    let intrinsic = owners.into_iter().find_map(|owner| Intrinsic::find(owner, name)).unwrap();
    let identity =
        pick(rng, &[Identity::Type, Identity::Definition, Identity::Descriptor])(0x7_0000);
    let element = pick(rng, &[Memory::I8, Memory::U32, Memory::I64, Memory::F32]);
    (rng.u8(..100) > 0).then(|| Site {
        operands: (0..operands).map(|_| types(rng)).collect(),
        array: Some(ArrayType { class: 0x9_0000, descriptor: 0x9_0008, element }),
        has_wide_text: rng.bool(),
        likeness: Likeness::Of(pick(rng, &[Model::Object, Model::Sized(16)]), vec![1, 2]),
        variable: Some(pick(rng, &[Variable::Global(ENTRY), Variable::Builtin(ENTRY)])),
        attributes: (0..rng.u8(1..4)).map(|_| attribute(rng, action)).collect(),
        callee: Some(Callee { intrinsic, identity }),
        generic: rng.u8(..30) == 0,
        finalizes: rng.u8(..30) == 0,
        raises: raises && rng.bool(),
        escapes: raises && rng.bool(),
        calls: (0..rng.u8(..3)).filter_map(|_| call(rng, action, operands, parameters)).collect(),
        answers: (0..rng.u8(..3))
            .map(|_| Answer { types: types(rng), object: 1, class: 2, is_instance: rng.bool() })
            .collect(),
        ndarrays: (0..operands as u8 + 1).map(|it| (it % 3, ndarray(rng))).collect(),
        indices: vec![Types::INT; 2],
        field: pick(rng, &[None, None, Some(Field::Shape), Some(Field::Size), Some(Field::Real)]),
        walk: Some(pick(rng, &[Walk::Counting, Walk::Elements, Walk::Numbered, Walk::Zipped])),
        minds_overflow: rng.bool(),
        ..Site::default()
    })
}

fn check(patterns: &[&str]) {
    let python = std::env::var("PYO3_PYTHON").unwrap_or_else(|_| "python3".into());
    let script = include_str!("../../../mir/tests/dump_stdlib.py");
    let output = Command::new(python).args(["-I", "-c", script]).args(patterns).output().unwrap();
    let options = Options::new().check_allocation(true);
    let mut compiled = 0;
    for (seed, line) in (0..).zip(String::from_utf8(output.stdout).unwrap().lines()) {
        let [label, major, minor, locals, _, code, table] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("malformed line: {line}");
        };
        let function = pelamis_mir::build(&Bytecode {
            version: (major.parse().unwrap(), minor.parse().unwrap()),
            code: &hex::decode(code).unwrap(),
            exception_table: &hex::decode(table).unwrap(),
            local_count: locals.parse().unwrap(),
        })
        .unwrap();
        let entries = later_entries(&function).unwrap_or_else(|error| panic!("{label}: {error}"));
        let rng = &mut Rng::with_seed(seed);
        let mut numbers = Feedback::default();
        (numbers.parameters, numbers.results) = ((0..8).map(|_| types(rng)).collect(), types(rng));
        let direct = Signature::new(&numbers, function.local_count / 2).map(Entry::Direct);
        let direct = direct.filter(|_| !entries.iter().any(|it| matches!(it, Entry::Resume(_))));
        for entry in entries.into_iter().chain([Entry::Call]).chain(direct) {
            let attempt = catch_unwind(AssertUnwindSafe(|| {
                let mut coin = rng.fork();
                let (parameters, raises) = (function.local_count / 2, rng.bool());
                let seen = |action, operands| site(rng, action, operands, parameters, raises);
                let constants = [None, Some(0), Some(1), Some(-7), Some(1 << 40)];
                let graph = compile(&function, parameters, &constants, entry, || coin.bool(), seen);
                if let Err(Error::NeedsFrame) = graph {
                    return;
                }
                pelamis_backend::compile(&graph.unwrap(), options, |_, _| {
                    unreachable!("it never runs")
                })
                .unwrap();
            }));
            assert!(attempt.is_ok(), "{label}, entered at {entry:?}");
            compiled += 1;
        }
    }
    assert!(compiled > 100, "only {compiled} entries were compiled");
}
