//! Bad input, unusual files and the limits.

use std::fs;

use crate::{Folder, in_crate};

const DOUBLE: &str = "\
# Doubles its argument.
function main: c(Word) -> Word {
  value = Parameter[0, Word, _] start
  twice = Add value, value
  Return[1] 0, twice
}
";

const SPEC: &str = "%nodes = (\n  Add => { latency => 1, comment => 'two\nlines' },\n);\n";

fn function(lines: &str) -> String {
    format!("function main: c(Word) -> Word {{\nvalue = Parameter[0, Word, _] start\n{lines}\n}}")
}

/// The same text as other editors save it.
fn variants(text: &str) -> [String; 5] {
    let (crlf, tabs) = (text.replace('\n', "\r\n"), text.replace("  ", "\t"));
    [format!("\u{feff}{text}"), format!("\u{feff}{crlf}"), crlf, tabs, text.trim_end().into()]
}

#[test]
fn an_error_gives_its_place_and_the_nearest_name() {
    let cases = [
        ("Add value", "Add vlaue", "4:15", "unknown node `vlaue`; did you mean `value`?"),
        ("Add value", "add value", "4:11", "unknown operator `add`; did you mean `Add`?"),
        ("Add value", "Add @mian", "4:16", "unknown symbol `mian`; did you mean `main`?"),
        ("Word, _", "Wrod, _", "3:24", "unknown keyword `Wrod`; did you mean `Word`?"),
        ("function", "fuction", "2:1", "unknown declaration `fuction`; did you mean `function`?"),
        (": c(", ": stbu(", "2:16", "unknown convention `stbu`; did you mean `stub`?"),
        (", value", "", "4:11", "Add takes 2 value inputs, not 1"),
        (", value", ", 1.5", "4:11", "Add cannot take a Float as input 1"),
        (", value", ", twice", "4:11", "Add depends on itself"),
        ("twice =", "value =", "4:3", "`value` is defined twice"),
        ("twice =", "start =", "4:3", "`start` is the name of the function's Start"),
        (
            "0, twice",
            "0, twice contrl start",
            "5:22",
            "unknown clause `contrl`; did you mean `control`?",
        ),
        ("0, Word", "0, Float", "3:11", "Parameter[0, Float, _] is a Word in the descriptor"),
        (
            "Add value",
            "StateValues[2, Sparse 1] value",
            "4:33",
            "a mask without a 0 is written `Dense`",
        ),
        ("main", "pelamis_allocate", "2:10", "`pelamis_allocate` belongs to the run time"),
        ("Word {", "Word thrws {", "2:32", "unknown qualifier `thrws`; did you mean `throws`?"),
        ("Add value", "[ value", "4:11", "expected the name of an operator, not `[`"),
        ("Return", "Add value, 1.5\n  Return", "5:3", "Add cannot take a Float as input 1"),
        ("}", "Return[1] 0, 0\n}", "6:1", "Start[1] has the wrong successors: it needs one, not 2"),
        (
            "Return[1] 0, twice",
            "o = ObjectId[3]\ns = FrameState[0, Ignore, 0, false] 0, o, 0, 0, 0\n\
             Deoptimize[Eager 0 0] else s",
            "5:7",
            "ObjectId[3] names no object of its frame state",
        ),
        (
            "# Doubles its argument.",
            "descriptor d = c(Word) {\nparameters Word r4\n}",
            "2:17",
            "`r4` cannot hold a value on this machine",
        ),
        (
            "# Doubles its argument.",
            "descriptor d = c() {\nkind Stub\nkind Address\n}",
            "3:1",
            "the field `kind` is set twice",
        ),
        ("}", "", "2:32", "this `{` is never closed"),
    ];
    for (right, wrong, place, cause) in cases {
        let errors =
            Folder::with("a.graph", DOUBLE.replace(right, wrong)).tool("check a.graph").failure();
        assert!(errors.starts_with(&format!("error: {cause}\n --> a.graph:{place}\n")), "{errors}");
    }
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    for (text, command) in [(DOUBLE, "opt a"), (SPEC, "spec a --json")] {
        let expected = Folder::with("a", text).tool(command).success();
        for variant in variants(text) {
            assert_eq!(Folder::with("a", variant).tool(command).success(), expected);
        }
    }
    for variant in variants("data d = x\n") {
        assert!(Folder::with("a", variant).tool("check a").failure().contains("a:1:10"));
    }
}

#[test]
fn a_carriage_return_ends_a_comment() {
    assert_eq!(
        Folder::with("a", DOUBLE.replace('\n', "\r")).tool("eval a 4").success(),
        "return 8\n"
    );
}

#[test]
fn a_stub_takes_any_float() {
    let halve = "function main: stub(Float) -> Float {
        value = Parameter[0, Float, _] start
        half = FloatMultiply value, 0.5
        Return[1] 0, half
    }";
    for (argument, half) in [("-2e-7", "-1e-7"), ("-inf", "-inf"), ("-.5", "-0.25")] {
        let printed = Folder::with("a", halve).tool(&format!("run a {argument} -f main")).success();
        assert_eq!(printed, format!("return {half}\n"));
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let folder = Folder::with("latin", b"\n# caf\xe9\n");
    for command in ["check", "run", "spec"] {
        assert!(
            folder
                .tool(&format!("{command} lost"))
                .failure()
                .starts_with("error: lost: No such file")
        );
        assert!(
            folder
                .tool(&format!("{command} latin"))
                .failure()
                .contains("not UTF-8\n --> latin:2:6")
        );
    }
}

#[test]
fn a_call_is_checked_against_its_function() {
    let folder = Folder::with("a", DOUBLE);
    let cases = [
        ("", "`main` takes 1 argument [Word], not 0"),
        ("1.5", "`main` takes a Word, not `1.5`"),
        ("1 -f mian", "no function is named `mian`; did you mean `--function main`?"),
    ];
    for (arguments, cause) in cases {
        for command in ["eval", "run"] {
            assert_eq!(
                folder.tool(&format!("{command} a {arguments}")).failure(),
                format!("error: a: {cause}\n")
            );
        }
    }
    assert_eq!(folder.tool("run a -21").success(), "return -42\n");
    assert!(folder.tool("opt a -p peal").errors.contains("similar value exists: 'peel'"));
}

#[test]
fn the_input_is_never_overwritten() {
    let folder = Folder::with("a.o", DOUBLE);
    for command in ["obj a.o", "opt a.o -o ./a.o"] {
        assert!(folder.tool(command).failure().contains("would replace the input"));
    }
    assert_eq!(folder.tool("check a.o").success(), "a.o: 1 function, 6 nodes\n");
}

#[test]
fn code_without_a_meaning_is_an_error() {
    let cases = [
        ("x = Load[I64 0 {}] value", "nothing is at the address 0x0"),
        ("x = Divide 1, value", "a division is by zero"),
        ("x = Call[main] @main, value", "limit of 10,000 nested calls"),
    ];
    for (line, cause) in cases {
        let folder = Folder::with("a", function(&format!("{line}\nReturn[1] 0, x")));
        assert!(folder.tool("eval a 0").failure().contains(cause));
        assert!(folder.tool("run a 0").failure().starts_with("error: a: the native code crashed"));
    }
    let endless = Folder::with("a", function("TailCall[main] @main, value"));
    assert!(endless.tool("eval a 0 --steps 1000").failure().contains("limit of steps"));
}

#[test]
fn a_trap_has_its_own_status() {
    let folder = Folder::with("a", function("TrapIf[7] value\nReturn[1] 0, 0"));
    let outcome = folder.tool("run a 1");
    assert_eq!((outcome.status, outcome.out.as_str()), (3, "trap 7\n"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = |line: &dyn Fn(usize) -> String, count| (1..count).map(line).collect::<String>();
    let leave = |last| {
        format!(
            "f = FrameState[0, Ignore, 0, false] s{last}, 0, 0, 0, 0\nDeoptimize[Soft 0 0] else f"
        )
    };
    let deep = nested(&|it| format!("s{it} = StateValues[1, Dense] s{}\n", it - 1), 200);
    let wide = nested(&|it| format!("s{it} = StateValues[2, Dense] s{0}, s{0}\n", it - 1), 40);
    let heads = nested(&|it| format!("l{it} = Loop[2] control l{}, t{it}\n", it - 1), 300);
    let tails = nested(
        &|it| {
            format!(
                "b{it} = Branch[None, Plain] value\nt{} = IfTrue\nIfFalse control b{it}\n",
                300 - it
            )
        },
        300,
    );
    let cases = [
        (
            function(&format!("s0 = StateValues[0, Dense]\n{deep}{}", leave(199))),
            "nests over 128 states",
        ),
        (
            function(&format!("s0 = StateValues[0, Dense]\n{wide}{}", leave(39))),
            "over 100,000 values",
        ),
        (
            function(&format!("l0 = Merge[1]\n{heads}{tails}Return[1] 0, 0")),
            "inside over 256 loops",
        ),
        ("data d = zeros 4194305".into(), "limit of 4,194,304 words"),
        ("descriptor d = c() {\nreturn_slots 4001\n}".into(), "over 4,000 slots"),
    ];
    for (text, cause) in cases {
        let errors = Folder::with("a", text).tool("check a").failure();
        assert!(errors.contains(cause), "{errors}");
    }

    let folder = Folder::with("a", "");
    fs::File::create(folder.0.path().join("a")).unwrap().set_len(1 << 40).unwrap();
    assert!(folder.tool("check a").failure().contains("limit of 64 MiB"));
    assert!(folder.tool("spec a").failure().contains("limit of 1 MiB"));
}

#[test]
fn a_long_chain_overflows_no_stack() {
    let chain: String =
        (1..30_000).map(|it| format!("v{it} = Subtract 1, v{}\n", it - 1)).collect();
    let folder =
        Folder::with("a", function(&format!("v0 = Add value, 0\n{chain}Return[1] 0, v29999")));
    for command in ["eval", "run"] {
        assert_eq!(folder.tool(&format!("{command} a 5")).success(), "return -4\n");
    }
}

#[test]
fn a_slip_in_a_description_is_a_warning() {
    let outcome = Folder::with("a.spec", "%nodes = (\nAdd => { latancy => $slow });")
        .tool("spec a.spec --json");
    assert_eq!(
        (outcome.status, outcome.out.as_str()),
        (0, "{\n  \"Add\": {\n    \"latancy\": null\n  }\n}\n")
    );
    for part in ["unknown key `latancy`\n --> a.spec:2:10", "did you mean `latency`?", "`$slow`"] {
        assert!(
            outcome.errors.starts_with("warning: ") && outcome.errors.contains(part),
            "{}",
            outcome.errors
        );
    }
}

#[test]
fn our_own_description_has_no_warning() {
    let text = fs::read(in_crate("../backend/src/x64/x64.spec")).unwrap();
    assert!(Folder::with("x64.spec", text).tool("spec x64.spec").success().ends_with(" nodes\n"));
}
