//! The verifier's rules, each broken by a few lines of text. `;` separates the lines.

use pelamis_graph::{Machine, Module};

use crate::support::ON_STACK;

const DECLARATIONS: &str = "
descriptor plain = c()
descriptor throwing = c() throws
descriptor two = c(Word, Word) -> Word
descriptor tier_up = c() -> Word {
  flags TIER_UP
}
function f: c(Word) -> Word {
x = Parameter[0, Word, _] start
s = FrameState[0, Ignore, 0, false] x, x, x, x, x
";

const BROKEN: &[(&str, &str)] = &[
    (
        "Checkpoint else s; BeginRegion[Observable]; Store[I64 0 {0}] x, x; FinishRegion[Word] x; Require[Eager 0 0] x",
        "has no Checkpoint in force",
    ),
    ("Checkpoint else s; Call[plain] x; Require[Eager 0 0] x", "has no Checkpoint in force"),
    ("BeginRegion[Observable]; Call[plain] x; FinishRegion[Word] x", "may allocate in the middle"),
    ("BeginRegion[Observable]; TrapIf[0] x; FinishRegion[Word] x", "may leave in the middle"),
    ("BeginRegion[Observable]", "is not finished in its block"),
    ("FinishRegion[Word] x", "closes no region"),
    ("Call[tier_up] x", "must be a tail call to tier up"),
    ("Call[throwing] x", "may throw, with no handler"),
    ("TailCall[plain] x; Dead", "returns in another way"),
    ("TailCall[two] x, x, x; Dead", "needs more argument slots"),
    ("Return[1] 1, x; Dead", "may pop only under"),
    ("Return[1] 0, 1.5; Dead", "and then the descriptor's results"),
    ("y = Parameter[1, Word, _] start; Retain y", "not among the descriptor's parameters"),
    ("y = OsrValue[0, Word]; Retain y", "needs a descriptor with a frame"),
    ("y = DeadValue[Word] x; Retain y", "must take a Dead"),
    ("y = Projection[1, Word] x; Retain y", "not among the results of a Call"),
    ("Retain s", "uses a state as a value"),
    ("Branch[None, Plain] x; IfTrue", "has the wrong successors"),
    (
        "w = Switch[3] x; a = IfValue[1, 0, None]; b = IfValue[1, 1, None] control w; c = IfDefault[None] control w; Merge[3] control a, b, c",
        "has the wrong successors",
    ),
    (
        "t = Branch[None, Plain] x; a = IfTrue; b = IfFalse control t; Retain x; Merge[2] control a, b",
        "is lost",
    ),
    (
        "t = Branch[None, Plain] x; a = IfTrue; Retain x; b = IfFalse control t; Merge[2] control a, b",
        "needs an EffectPhi",
    ),
    (
        "t = Branch[None, Plain] x; a = IfTrue; b = IfFalse control t; Loop[2] control a, b",
        "misplaces a back edge",
    ),
    ("Merge[1]; y = Phi[Word, 2] x, x; Retain y", "does not match its Merge or Loop"),
];

fn parse(lines: &str) -> Result<Module<Machine>, String> {
    let text = format!("{DECLARATIONS}{}\nReturn[1] 0, x\n}}", lines.replace(';', "\n"));
    Module::parse(&text, &ON_STACK).map_err(|error| error.to_string())
}

#[test]
fn each_rule_is_enforced() {
    parse("").unwrap();
    for (lines, problem) in BROKEN {
        let error = parse(lines).err().unwrap_or_else(|| panic!("`{lines}` passes"));
        assert!(error.contains(problem), "`{lines}`: {error}");
    }
}
