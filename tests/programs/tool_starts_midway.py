"""A tool that starts in the middle of an instruction hears the rest of that instruction."""

import sys

HOT = 300
events = []
start = int


def trace(frame, event, argument):
    if event == "exception":
        events.append((event, frame.f_code.co_name, frame.f_lineno, repr(argument[1])))
        try:
            frame.f_lineno = frame.f_lineno
        except ValueError as refusal:
            events.append(str(refusal))
    return trace


def start_tracer():
    sys._getframe(2).f_trace = trace
    sys.settrace(trace)


def start_monitor():
    sys.monitoring.set_events(1, sum(MONITORED.values()))


def start_local_monitor():
    sys.monitoring.set_local_events(1, sys._getframe(2).f_code, sum(MONITORED.values()))


def listener(name):
    return lambda code, offset, error: events.append((name, code.co_name, offset, repr(error)))


class Spent:
    def __iter__(self):
        return self

    def __next__(self):
        start()
        raise StopIteration(7)


class Parting:
    def __del__(self):
        start()


def looping():
    for _ in Spent():
        pass


def delegate():
    yield (yield from Spent())


def delegating():
    return list(delegate())


def unwinding():
    try:
        return [Parting(), int("x")]
    except ValueError:
        return None


starters = [start_tracer]
if sys.version_info >= (3, 12):
    names = ["RAISE", "EXCEPTION_HANDLED"]
    MONITORED = {name: getattr(sys.monitoring.events, name) for name in names}
    sys.monitoring.use_tool_id(1, "test")
    for name, event in MONITORED.items():
        sys.monitoring.register_callback(1, event, listener(name))
    starters.append(start_monitor)
if sys.version_info >= (3, 15):
    starters.append(start_local_monitor)

for subject in (looping, delegating, unwinding):
    for starter in starters:
        start = int
        for _ in range(HOT):
            subject()
        start = starter
        result = subject()
        sys.settrace(None)
        if starter is start_monitor:
            sys.monitoring.set_events(1, 0)
        print(subject.__name__, starter.__name__, result, *events, sep="\n  ")
        events.clear()
