"""The cases of CPython's suite that test something which docs/usage.md allows to differ."""

COLLECTOR = "when the cycle collector runs, and which objects it tracks"

EXCLUDED = {}
