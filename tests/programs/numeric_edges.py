"""Every numeric operator, compiled for each pair of types, gives Python's result on every edge."""

import math
import zlib

NAN, INF = float("nan"), float("inf")
SMALL = [0, 1, -1, 2, -2, 3, -7, 10, 63, 64, 255, -1000]
LARGE = [2**30 - 1, 2**30, -(2**30), 2**31, 2**53, 2**53 + 1, 2**62, 2**63 - 1, -(2**63), 2**63]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 1e-320, 2.0**53, 2.0**63, 1e308, INF, -INF, NAN]
KINDS = {int: SMALL + LARGE, float: FLOATS, bool: [False, True]}
USUAL = {int: 5, float: 0.75, bool: True}

BINARY = [f"a {op} b" for op in "+ - * / // % & | ^ >> < <= == != > >=".split()]
BINARY += ["min(a, b)", "max(a, b)", "math.atan2(a, b)", "math.copysign(a, b)", "math.pow(a, b)"]
BINARY += ["min(a, 1, b)", "max(0.5, a, b)", "a ** (b % 70)", "float(a) ** b", "a << (b % 70)"]
UNARY = ["-a", "+a", "~a", "not a", "abs(a)", "int(a)", "float(a)", "a ** 2", "a << 3", "a >> 70"]
UNARY += ["a // 8", "a % 8", "a // 10", "a % 10", "a // -3", "a % -3", "a * 1", "a - 0", "0 - a"]
UNARY += ["math.trunc(a)", "math.isnan(a)", "math.isinf(a)", "math.isfinite(a)"]
UNARY += [
    f"math.{name}(a)"
    for name in "sqrt floor ceil fabs sin cos tan asin acos atan exp log log2 log10 tanh".split()
]


def attempt(function, a, b):
    try:
        return repr(function(a, b))
    except (ArithmeticError, TypeError, ValueError) as error:
        return repr(error)


def heated(expression, left, right):
    function = eval(f"lambda a, b: {expression}", {"math": math})
    for _ in range(110):
        attempt(function, USUAL[left], USUAL[right])
    return function


def check(expression, left, right, others):
    """Failed guards soon make a site generic, so each row of edges gets a function of its own."""
    digest = 0
    for a in KINDS[left]:
        function = heated(expression, left, right)
        for b in others:
            digest = zlib.crc32(attempt(function, a, b).encode(), digest)
    print(expression, left.__name__, right.__name__, digest)


for left in KINDS:
    for expression in UNARY:
        check(expression, left, int, [0])
    for right, others in KINDS.items():
        for expression in BINARY:
            check(expression, left, right, others)
