"""Whatever is read before a write is read afresh after it."""

SETUP = """
items, table, members, buffer = [1, 2, 3], {"a": 1, "b": 2, 3: 4}, {1, 2}, bytearray(b"ab")
plain, given, opened = Thing(), Thing(), Thing()
plain.a = opened.a = scope["variable"] = 1
given.__dict__ = given_dict = {"a": 1}
opened_dict = vars(opened)
"""
NAMES = "items, table, members, buffer, plain, given, opened, given_dict, opened_dict, scope"
READS = """
len(items), items[-1], 9 in items, sum(items), tuple(items), len(table), "a" in table,
table.get("z"), table.get("a"), 1 if table else 0, len(members), 9 in members, len(buffer),
buffer[-1], plain.a, getattr(plain, "n", 0), hasattr(given, "a"), given_dict.get("n"),
given_dict.get("a"), opened_dict.get("a"), opened_dict.get("n"), len(opened_dict), variable
"""
WRITES = [
    "items.extend((9,)); members.add(9)",
    "items.remove(1); buffer.append(7)",
    "items.reverse(); table.pop('a')",
    "items.pop(); plain.n = 3",
    "table.setdefault('z', 5)",
    "del table['a']",
    "given.n = 3; opened.a = 7",
    "given.a = 7; opened.n = 7",
    "given_dict.pop('a')",
    "scope.pop('variable'); scope.setdefault('variable', 2)",
]


class Thing:
    pass


def deduplicate(values):
    seen, fresh = set(), 0
    for value in values:
        if value not in seen:
            seen.add(value)
            fresh += value in seen
    return fresh


setup = compile(SETUP, "setup", "exec")
for write in WRITES:
    scope = {"Thing": Thing}
    scope["scope"] = scope
    exec(f"def probe({NAMES}):\n before = [{READS}]\n {write}\n return before, [{READS}]", scope)
    results = set()
    for _ in range(150):
        exec(setup, scope)
        results.add(repr(scope["probe"](*(scope[name] for name in NAMES.split(", ")))))
    print(write, sorted(results))
print(deduplicate(range(5000)))
