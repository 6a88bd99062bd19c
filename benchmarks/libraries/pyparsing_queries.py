"""pyparsing: parses search queries with nested conditions into trees."""

# mypy: disable-error-code="import-not-found, import-untyped"

import random
import zlib

import pyparsing as pp

FIELDS = ["price", "stock.count", "name", "maker.country", "weight"]
chance = random.Random(3)


def condition(depth: int) -> str:
    if depth and chance.random() < 0.8:
        joined = chance.choice([" and ", " or "]).join(condition(depth - 1) for _ in range(2))
        return chance.choice(["{}", "({})", "not ({})"]).format(joined)
    number = chance.randrange(1000)
    tests = [f"> {number}", f"<= {number}.5", f"= 'part {number}'", f"in (1, 20, {number})"]
    return f"{chance.choice(FIELDS)} {chance.choice(tests)}"


def grammar() -> pp.ParserElement:
    word = pp.CaselessKeyword
    field = pp.DelimitedList(pp.Word(pp.alphas, pp.alphanums + "_"), ".", combine=True)
    value = pp.common.number | pp.QuotedString("'")
    values = pp.Suppress("(") + pp.Group(pp.DelimitedList(value)) + pp.Suppress(")")
    test = pp.Group(field + (pp.one_of("< <= = != >= >") + value | word("in") + values))
    either = pp.Forward()
    negation = pp.Forward()
    bracketed = pp.Suppress("(") + either + pp.Suppress(")")
    negation <<= pp.Group(word("not") + negation) | bracketed | test
    both = pp.Group(negation + pp.ZeroOrMore(word("and") + negation))
    either <<= pp.Group(both + pp.ZeroOrMore(word("or") + both))
    select = word("select") + pp.Group(pp.DelimitedList(field))("fields")
    return select + word("where") + either + pp.Opt(word("limit") + pp.common.integer("limit"))


QUERY = grammar()
QUERIES = [
    f"SELECT name, {chance.choice(FIELDS)} WHERE {condition(3)} LIMIT {number}"
    for number in range(125)
]


def run() -> int:
    checksum = 0
    for text in QUERIES:
        tree = QUERY.parse_string(text, parse_all=True)
        checksum = zlib.crc32(repr((tree["limit"], tree.as_list())).encode(), checksum)
    return checksum
