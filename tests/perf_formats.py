"""Reads perf maps and jitdumps, by Linux's description of them and with no code of Pelamis's."""

import struct
from dataclasses import dataclass

CODE_LOAD, DEBUG_INFO, UNWINDING_INFO = 0, 2, 4


@dataclass(frozen=True)
class Symbol:
    address: int
    size: int
    name: str


@dataclass(frozen=True)
class Load:
    symbol: Symbol
    index: int
    time: int
    code: bytes
    lines: list  # Of address, file and line.


def read_map(path):
    *rows, rest = path.read_bytes().decode().split("\n")
    assert rest == ""
    fields = (row.split(" ", 2) for row in rows)
    return [Symbol(int(address, 16), int(size, 16), name) for address, size, name in fields]


class _Reader:
    def __init__(self, data):
        self.rest = data

    def take(self, size):
        taken, self.rest = self.rest[:size], self.rest[size:]
        assert len(taken) == size, "the data is cut short"
        return taken

    def unpack(self, layout):
        return struct.unpack(f"={layout}", self.take(struct.calcsize(f"={layout}")))

    def text(self):
        return self.take(self.rest.index(0) + 1)[:-1].decode()

    def record(self, expected_kind):
        kind, size, time = self.unpack("IIQ")
        assert kind == expected_kind
        return _Reader(self.take(size - 16)), time


def read_jitdump(path, pid):
    """The code that a process loaded. Each must come with its lines and its unwind tables."""
    file = _Reader(path.read_bytes())
    magic, version, size, machine, _, owner, _, flags = file.unpack("6I2Q")
    assert (magic, version, size, machine, owner, flags) == (0x4A695444, 1, 40, 62, pid, 0)
    loads = []
    while file.rest:
        debug, _ = file.record(DEBUG_INFO)
        described, count = debug.unpack("QQ")
        entries = [(*debug.unpack("QII"), debug.text()) for _ in range(count)]
        assert not debug.rest
        unwinding, _ = file.record(UNWINDING_INFO)
        load, time = file.record(CODE_LOAD)
        owner, _, mapped_at, address, size, index = load.unpack("II4Q")
        symbol = Symbol(address, size, load.text())
        assert (owner, mapped_at, described, len(load.rest)) == (pid, address, address, size)
        _check_unwinding(unwinding, size)
        lines = [(address, source, line) for address, line, _, source in entries]
        loads.append(Load(symbol, index, time, load.rest, lines))
    return loads


def _check_unwinding(record, code_size):
    """Follows the tables back to the code, as `perf inject` lays them out after it."""
    size, header_size, mapped_size = record.unpack("3Q")
    assert size == mapped_size == len(record.rest)
    frames_at = (code_size + 7) // 8 * 8
    header_at = frames_at + size - header_size
    *form, frames, count, start, entry = struct.unpack("=4B4i", record.rest[-header_size:])
    assert form == [1, 0x1B, 0x03, 0x3B]
    assert (header_at + 4 + frames, count, header_at + start) == (frames_at, 1, 0)
    _, _, start, length = struct.unpack_from("=4i", record.rest, header_at + entry - frames_at)
    assert (header_at + entry + 8 + start, length) == (0, code_size)
