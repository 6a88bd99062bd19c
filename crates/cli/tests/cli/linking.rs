//! Objects and assembly text, linked with a C program.

use crate::Folder;

const MODULE: &str = "
import fabs
import counter
descriptor absolute = c(Float) -> Float pure
data table = 10, 20, @counter

function scale: c(Word, Float) -> Float {
  index = Parameter[0, Word, index] start
  factor = Parameter[1, Float, factor] start
  box = Allocate[6, (Int64)]
  Store[I64 0 {1}] box, 77
  live = StateValues[2, Sparse 101] index, box
  none = StateValues[0, Dense]
  state = FrameState[12, Ignore, 3, false] none, live, none, none, none
  known = Compare[Below] index, 2
  DeoptimizeUnless[Eager 4 5, Plain] known else state
  cell = Load[I64 16 {}] @table
  Increment[I64 0 {0}, 1] cell
  bytes = ShiftLeft index, 3
  address = Add @table, bytes
  entry = Load[I64 0 {}] address
  float = IntToFloat entry
  product = FloatMultiply float, factor
  result = Call[absolute] @fabs, product
  Return[1] 0, result
}
";

const PROGRAM: &str = r#"
#include <stdio.h>
long counter;
extern long table[];
double scale(long, double);

static const long *show(const long *entry) {
    const long *next = entry + 2;
    if (entry[0] < 9) return printf(" %ld:%ld", entry[0], entry[1]), next;
    printf(" %ld(", entry[0]);
    for (long part = 0; part < entry[1]; part++) next = show(next);
    return printf(")"), next;
}

void pelamis_deoptimize(const long *exit, double *returned) {
    printf("%ld %ld %ld", exit[0], exit[1], exit[2]);
    show(exit + 3);
    *returned = -1;
}

int main(void) {
    for (long index = 0; index < 3; index++) printf("%g\n", scale(index, -1.5));
    printf("%ld %ld\n", counter, table[1]);
}
"#;

fn check_linked(write: &str, links: &[&str]) {
    let folder = Folder::with("scale.graph", MODULE);
    folder.write("main.c", PROGRAM);
    folder.tool(write).success();
    links.iter().for_each(|arguments| _ = folder.run("cc", arguments).success());
    let printed = folder.run(folder.0.path().join("a.out"), "").success();
    let exit = "0 4 5 12( 3:3 3:12 9() 9( 3:2 7:0 10( 3:0 3:6 3:77)) 9() 9() 9())";
    assert_eq!(printed, format!("15\n30\n{exit}-1\n2 20\n"));
}

#[test]
fn an_object_links_and_runs() {
    check_linked("obj scale.graph", &["main.c scale.o -lm"]);
    check_linked("obj scale.graph", &["-no-pie main.c scale.o -lm"]);
}

#[test]
fn an_object_makes_a_shared_library() {
    check_linked("obj scale.graph -o it.o", &["-shared it.o -o it.so -lm", "main.c ./it.so"]);
}

#[test]
fn assembly_text_does_the_same() {
    check_linked("asm scale.graph -o scale.s", &["main.c scale.s -lm"]);
}
