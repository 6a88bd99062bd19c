/* Prints where CPython keeps things, as its own internal headers say. `build.rs` runs this and
 * makes Rust of it. It holds no logic, and is not part of the extension. */

/* Nothing runs on a free-threaded build, so any layout will do for it. */
#include <pyconfig.h>
#undef Py_GIL_DISABLED

#define Py_BUILD_CORE_MODULE
#define NDEBUG
#include <Python.h>
#include <opcode.h>
#include <structmember.h>

#define SINCE(minor) (PY_MINOR_VERSION >= minor)

#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_moduleobject.h>
#include <internal/pycore_pymem.h>
#include <internal/pycore_runtime.h>
#if SINCE(13)
#include <internal/pycore_ceval.h>
#include <internal/pycore_intrinsics.h>
#endif
#if SINCE(14)
#include <internal/pycore_audit.h>
#include <internal/pycore_interpframe.h>
#endif

#if PYLONG_BITS_IN_DIGIT != 30 || SIZEOF_VOID_P != 8
#error "Pelamis needs a 64-bit build of CPython with 30-bit digits"
#endif
#if defined(Py_TRACE_REFS) || (defined(Py_REF_DEBUG) && SINCE(12))
#error "Of CPython's debug builds, Pelamis supports only that of 3.11, without --with-trace-refs"
#endif

/* Opens a mirror: a Rust struct with the fields that follow, and padding in between. */
#define MIRROR(type) typedef type Self; puts("struct " #type)
#define ROW(name, path, size, ...) \
    printf("field %s %zu %zu %s\n", #name, offsetof(Self, path), (size_t)(size), #__VA_ARGS__)
#define AS(name, path, ...) ROW(name, path, sizeof(((Self *)0)->path), __VA_ARGS__)
#define FIELD(name, ...) AS(name, name, __VA_ARGS__)
/* An array that runs past the end of its struct. */
#define TAIL(name, element) ROW(name, name, 0, [element; 0])
#define CONSTANT(name, value) printf("const %s %lld\n", #name, (long long)(value))
/* An entry of the optimizer's layout table. */
#define ENTRY(name, value) printf("entry %s %lld\n", #name, (long long)(value))
#define OFFSET(name, type, path) ENTRY(name, offsetof(type, path))

#include "execution.h"
#include "numpy.h"
#include "objects.h"
#include "table.h"

int main(void) {
    objects();
    containers();
    callables();
    numpy();
    frames();
    interpreter();
    runtime();
    events();
    auditing();
    memory_tracing();
    table();
}
