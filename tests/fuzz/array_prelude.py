"""What every random program over arrays starts with: the makers of its inputs, and the driver.

An array is described as "name dtype axes form values", such as "a float32 nm fortran small". Each
axis is one of the sizes `n`, `m` and `p`. A trial is "seed n variation...", such as "7 33 overlap".
"""

import gc
import math
import random
import signal
import struct
import sys
import traceback
import warnings
import zlib
from array import array
from itertools import groupby

import numpy as np

NAN, INF = float("nan"), float("inf")
ORIGIN, CORNER = (0, 0), (-1, 1)
TABLE = [it * 7 % 11 + 1 for it in range(400)]
MARGIN = 128  # The bytes on each side of an array, in which a stray store shows.
CPU_SECONDS = 5  # Shrinking makes endless loops.

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
DTYPES = ["bool", *SIGNED, *UNSIGNED, "float32", "float64", "complex128"]
RARE_DTYPES = ["float16", "longlong", "ulonglong", "complex64"]
LAYOUTS = ["plain", "owner", "fortran", "transposed", "sliced", "reversed", "broadcast"]
RARE_FORMS = ["swapped", "unaligned", "subclass", "object"]
CONTAINERS = ["array", "bytearray", "cast", "memoryview", "strided-memoryview"]

# Quiet and signalling NaNs, infinities, zeros, denormals and the ends of the normal range.
FLOAT_BITS = {
    2: "7e00 fe01 7c01 7c00 fc00 8000 0 1 7bff",
    4: "7fc00000 ffc00000 7fc01234 7f800001 ffa00055 7f800000 ff800000 80000000 0 1 807fffff"
    " 800000 7f7fffff ff7fffff 4f000000 5f000000 bf800000 43800000 7e000000 1000000",
    8: "7ff8000000000000 fff8000000000000 7ff8000012345678 7ff0000000000001 fff4000000000055"
    " 7ff0000000000000 fff0000000000000 8000000000000000 0 1 800fffffffffffff 10000000000000"
    " 7fefffffffffffff ffefffffffffffff 43e0000000000000 c3e0000000000000 41e0000000000000"
    " bff0000000000000 4070000000000000 47f0000000000000 3690000000000000 4090000000000000",
}
ODD_STEPS = [0, -1, 2, 3, 5, 50, -50, 300, 2**31, 2**63, True, 1.0, np.int64(1), np.uint8(2)]
ODD_FACTORS = [0.0, -0.0, NAN, INF, -INF, 1e308, 1e39, 5e-324, 1e-46, -2.5, 3, 2**64, True, 1j]
ODD_FACTORS += [np.float32(1.5), np.float64(0.1), np.int64(3), np.array(1.5), None]

pelamis = sys.modules.get("pelamis")
log = []
due_changes = []  # Taken from the end, one by each call of `meddle`.


class Derived(np.ndarray):
    """It alters what is read, so that a read which goes round it is noticed."""

    def __getitem__(self, index):
        item = super().__getitem__(index)
        return item if isinstance(item, np.ndarray) else item + item


def make_pools(size=8192):
    """Values of each dtype and style, of which arrays take slices."""
    chance, pools = random.Random(0), {}
    noise = np.frombuffer(chance.randbytes(size * 8), np.uint64)
    fractions = (noise >> 11) / 2.0**53
    for dtype in map(np.dtype, DTYPES + RARE_DTYPES):
        if dtype.kind == "b":
            styles = [fractions < share for share in (0.7, 0.5, 0.5, 0.5)]
        elif dtype.kind in "iu":
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
            edges = [low, low + 1, high, high - 1, high // 2 + 1, math.isqrt(high) + 1, 0]
            edges += [it for it in (-1, 255, 256, 2**31, 2**53 + 1) if low <= it <= high]
            mixed = (noise % 19).astype(int) - (9 if low else 0)
            styles = [noise % 9 + 1, mixed, noise, np.array(chance.choices(edges, k=size), dtype)]
        else:
            width = np.finfo(dtype).bits // 8
            bits = [int(it, 16) for it in FLOAT_BITS[width].split()]
            edges = np.array(chance.choices(bits, k=size * 2), f"u{width}").view(dtype)
            base = fractions + 1j * fractions[::-1] if dtype.kind == "c" else fractions
            styles = [base * 4 + 0.25, base * 8 - 4, (base - 0.5) * 6e4, edges]
        for style, values in zip(("small", "mixed", "wide", "edges"), styles, strict=True):
            pools[dtype.char, style] = values.astype(dtype)
    return pools


POOLS = make_pools()


def draw(chance, dtype, style, count):
    pool = POOLS[dtype.char, style]
    start = chance.randrange(len(pool) - count)
    return pool[start : start + count].copy()


def lay_out(values, form):
    """An array or container with these values, and the object that owns its memory."""
    shape, dtype = values.shape, values.dtype
    is_simple = values.ndim == 1 and dtype.char in "bBhHiIlLqQfd"
    if form in ("owner", "object"):
        return (values.astype(object if form == "object" else dtype),) * 2
    if form == "bytearray" and is_simple and dtype.char == "B":
        return (bytearray(values.tobytes()),) * 2
    if form in ("array", "bytearray") and is_simple:
        return (array(dtype.char, values.tobytes()),) * 2
    gap = 2 if form in ("sliced", "strided-memoryview") else 1
    start = MARGIN + (form == "unaligned")
    memory = bytearray(b"\1") * (values.nbytes * gap + 2 * MARGIN)
    dtype = dtype.newbyteorder() if form == "swapped" else dtype
    if form == "transposed" and values.ndim == 3:
        view = np.ndarray((shape[1], shape[0], shape[2]), dtype, memory, start).swapaxes(0, 1)
    elif form in ("fortran", "transposed"):
        view = np.ndarray(shape, dtype, memory, start, order="F")
    else:
        view = np.ndarray((*shape[:-1], shape[-1] * gap), dtype, memory, start)[..., ::gap]
    view = view[::-1] if form == "reversed" else view
    view[...] = values
    if form == "broadcast":
        view = np.ndarray(shape, dtype, memory, start, (0, *view.strides[1:]))
    elif form == "subclass":
        view = view.view(Derived)
    elif form == "cast" and is_simple:
        view = memoryview(memory)[start : start + values.nbytes].cast(dtype.char)
    elif form in CONTAINERS:
        view = memoryview(view)
    return view, memory


def make_array(chance, description, sizes, variations):
    _, dtype, axes, form, style = description.split()
    shape = [sizes[it] for it in axes]
    if "dtype" in variations:
        dtype = chance.choice(DTYPES * 2 + RARE_DTYPES)
    for variation, forms in ("layout", LAYOUTS), ("rare", RARE_FORMS), ("container", CONTAINERS):
        form = chance.choice(forms) if variation in variations else form
    if form == "object" and description.startswith("out"):
        form = "subclass"  # Integers that are stored and read again could grow without limit.
    if "short" in variations:
        axis = chance.randrange(len(shape))
        shape[axis] = max(0, shape[axis] - chance.choice([1, 1, 2, 5]))
    if "rank" in variations:
        shape = shape[:-1] if shape[1:] and chance.random() < 0.5 else [*shape, 1]
    dtype, count = np.dtype(dtype), math.prod(shape)
    if style == "indices":
        values = (draw(chance, np.dtype("uint16"), "wide", count) % (sizes["n"] or 1)).astype(dtype)
    else:
        style = next((it for it in ("mixed", "wide", "edges") if it in variations), style)
        values = draw(chance, dtype, style, count)
    if "edge" in variations and count:
        # Arrays share a place, so that the odd values meet.
        places = [int(sizes["place"] * count), chance.randrange(count), count - 1]
        for place in places[: chance.choice([1, 1, 2, 3])]:
            values[place : place + 1] = draw(chance, dtype, "edges", 1)
    return lay_out(values.reshape(shape), form)


def overlap(chance, first, second):
    """Copies of two arrays that lie a few elements apart in one buffer, and that buffer."""
    sources = [np.asarray(it) for it in (first, second)]
    memory = bytearray(b"\1") * (max(it.nbytes for it in sources) + 10 * MARGIN)
    distance = chance.choice([0, 1, 1, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32]) * chance.choice([-1, 1])
    views = []
    for original, source, shift in zip((first, second), sources, (0, distance), strict=True):
        if source.dtype != object:
            view = np.ndarray(
                source.shape, source.dtype, memory, 5 * MARGIN + shift * source.itemsize
            )
            view[...] = source
            original = view if isinstance(original, np.ndarray) else memoryview(view)
        views.append(original)
    return *views, memory


def frozen(it):
    if not isinstance(it, np.ndarray):
        return memoryview(it).toreadonly()
    it.flags.writeable = False
    return it


def change(it, turn):
    """Alter an array or a container beneath the loop that is using it."""
    if turn == 0:
        np.seterr(all="raise")
    elif isinstance(it, memoryview):
        it.release()
    elif not isinstance(it, np.ndarray):
        it.extend(it[:] * 40) if turn % 2 else it.__delitem__(slice(len(it) // 2, None))
    elif turn == 1:
        frozen(it)
    elif turn == 2:
        it.shape = it.shape[::-1] if it.ndim > 1 else (-1, 1)
    elif turn == 3:
        it.shape = (-1,) if it.ndim > 1 else (1, -1)
    elif turn == 4:
        it.dtype = f"{'u' if it.dtype.kind == 'i' else 'i'}{min(it.itemsize, 8)}"
    elif turn == 5:
        it.dtype = "uint8" if it.itemsize != 8 else "float32"
    elif turn == 6:
        it.strides = (0,) * it.ndim
    else:
        it[...] = 0


def meddle():
    if due_changes and (arguments := due_changes.pop()):
        try:
            change(*arguments)
        except (AttributeError, BufferError, TypeError, ValueError):
            log.append("unchanged")


def make_arguments(descriptions, sizes, trial):
    """The arguments of a call, and the owners of their memory."""
    seed, n, *variations = trial.split()
    chance = random.Random(int(seed))
    sizes = {"n": int(n), "m": sizes[0], "p": sizes[1], "place": chance.random()}
    if "inner" in variations:
        sizes[chance.choice("mmp")] = chance.choice([0, 0, 1, 2, 4, 5])
    victim = chance.randrange(len(descriptions))
    arrays, owners = [], []
    for place, description in enumerate(descriptions):
        is_varied = place == victim or chance.random() < 0.35
        made, owner = make_array(chance, description, sizes, variations if is_varied else ())
        arrays.append(made)
        owners.append(owner)
    other = chance.randrange(len(arrays) - 1) + 1 if arrays[1:] else 0  # The first is written to.
    if "overlap" in variations:
        arrays[0], arrays[other], memory = overlap(chance, arrays[0], arrays[other])
        owners.append(memory)
    if "same" in variations:
        arrays[other] = arrays[0]
    if "frozen" in variations:
        arrays[victim] = frozen(arrays[victim])
    if "released" in variations:
        arrays[victim] = memoryview(b"")
        arrays[victim].release()
    if "meddle" in variations:
        delay = chance.randrange(sizes["n"] // 2 + 1)
        due_changes.extend([(arrays[victim], chance.randrange(8)), *[None] * delay])
    k = chance.choice(ODD_STEPS) if "step" in variations else 1
    x = chance.choice(ODD_FACTORS) if "factor" in variations else 1.5
    return [*arrays, sizes["n"], sizes["m"], sizes["p"], k, x], owners


def shown(it):
    """A value's exact type and bits, and never its address."""
    kind = type(it)
    if kind in (tuple, list):
        return f"{kind.__name__}({', '.join(map(shown, it))})"
    if kind is dict:
        return " ".join([f"{name}={shown(it[name])}" for name in sorted(it)])
    if isinstance(it, np.generic):
        return f"np.{kind.__name__}:{it.tobytes().hex()}"  # Printing a signalling NaN can raise.
    if kind in (float, complex):
        return f"{kind.__name__}:{it}:{struct.pack('>dd', it.real, it.imag).hex()}"
    if isinstance(it, np.ndarray):
        data = shown(it.tolist()).encode() if it.dtype == object else it.tobytes()
        return f"{kind.__name__}:{it.dtype.str}:{it.shape}:{it.strides}:{zlib.crc32(data):x}"
    if kind in (array, bytearray, memoryview):
        try:
            return f"{kind.__name__}:{len(it)}:{zlib.crc32(bytes(it)):x}"
        except ValueError:
            return "released"
    if kind is int:
        return repr(it) if it.bit_length() < 200 else hex(it)
    return repr(it) if kind in (bool, str) else kind.__name__


def note_warning(message, category, _, line, *rest):
    log.append((category.__name__, str(message), line))


def described(error):
    frames = list(traceback.walk_tb(error.__traceback__))[2:]  # Without `attempt` and `call`.
    lines = [line for _, line in frames]
    if type(error) is UnboundLocalError and sys.version_info < (3, 12):
        del lines[-1:]  # Once warm, 3.11 blames the instruction before the load.
    return f"raised {error!r} {lines} {shown([dict(frame.f_locals) for frame, _ in frames])}"


def call(function, arguments):
    """Pelamis is on for the call alone, since compiling the driver would take most of the time."""
    if not pelamis:
        return function(*arguments)
    pelamis._runtime.seed += 1  # Or the same guards would fail in every call, under stress.
    pelamis.enable()
    try:
        return function(*arguments)
    finally:
        pelamis.disable()


def attempt(function, descriptions, sizes, trial):
    """One line with all that can be seen of a call."""
    arguments, owners = make_arguments(descriptions, sizes, trial)
    settings = dict(it.split("=") for it in trial.split() if "=" in it)
    if is_strict := settings.pop("warnings", None):
        warnings.simplefilter("error")
    with np.errstate(**settings):
        try:
            outcome = "returned " + shown(call(function, arguments))
        except Exception as error:
            outcome = described(error)
    if is_strict:
        warnings.simplefilter("always")
    events = [(event, len(list(run))) for event, run in groupby(log)]
    log.clear()
    due_changes.clear()
    return f"{trial}: {outcome} | {events} | {shown(owners)}"


def drive(function, descriptions, sizes, steady, repeats, trials):
    """Heat a function by repeating the `steady` trial, then make the others, and print them all."""
    gc.disable()
    if pelamis:
        pelamis.disable()
    warnings.simplefilter("always")
    warnings.showwarning = note_warning
    lines = []
    for trial in [steady] * repeats + trials:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        lines.append(attempt(function, descriptions, sizes, trial))
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(*lines, sep="\n")
