"""What the tests of other tools share: the manual's examples, and code that is sure to turn hot."""

from manual_support import blocks, sections

RUNS_NATIVELY = '''
def runs_natively():
    """Whether a new function comes to run natively. It is given all the time that it needs."""
    import time, pelamis

    def squares(count):
        total = 0
        for i in range(count):
            total += i * i
        return total

    def entries():
        return pelamis.stats()["native_entries"] + pelamis.stats()["osr_entries"]

    squares.__code__ = squares.__code__.replace()
    deadline = time.monotonic() + 60
    while True:
        before, was_compiled = entries(), pelamis.is_compiled(squares)
        assert squares(10_000) == 333_283_335_000
        if was_compiled and entries() > before:
            return True
        if not pelamis.is_enabled() or time.monotonic() > deadline:
            return False
'''


def examples(section):
    """The blocks of code in a section of docs/integrations.md."""
    return blocks(sections("docs/integrations.md")[section])
