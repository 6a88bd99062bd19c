"""Prints the running interpreter's opcodes: each one's name, number and count of cache units.

python3.13 crates/mir/opcodes/generate.py > crates/mir/opcodes/3.13.txt
"""

import opcode

# The compiler never emits these, so they are not in `co_code`.
INTERNAL = {
    "CACHE",
    "ENTER_EXECUTOR",
    "EXIT_INIT_CHECK",
    "INTERPRETER_EXIT",
    "RESERVED",
    "TRACE_RECORD",
}


def cache_units(name: str, number: int) -> int:
    caches = opcode._inline_cache_entries  # type: ignore[attr-defined]
    units: int = caches[number] if isinstance(caches, list) else caches.get(name, 0)
    return units


def main() -> None:
    for name, number in sorted(opcode.opmap.items()):
        if number < 256 and name not in INTERNAL and not name.startswith("INSTRUMENTED_"):
            print(name, number, cache_units(name, number))


if __name__ == "__main__":
    main()
