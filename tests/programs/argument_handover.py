"""Every way of passing an argument hands the callee the only reference."""

log = []


class Noisy:
    def __del__(self):
        log.append("died")


def dropping(first=None, *rest, key=None, **others):
    first = rest = key = others = None
    log.append("dropped")


def caller():
    dropping(Noisy())
    dropping(first=Noisy())
    dropping(0, Noisy())
    dropping(key=Noisy())
    dropping(other=Noisy())


for _ in range(20_000):
    log.clear()
    caller()
print(log)
