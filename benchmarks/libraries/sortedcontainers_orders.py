"""Sorted Containers: matches orders in an order book, and follows the trades' rolling median."""

# mypy: disable-error-code="import-not-found, import-untyped"

import random
from collections import deque

from sortedcontainers import SortedDict, SortedList

WINDOW = 3000
chance = random.Random(2)
# The side (1 buys, -1 sells), the limit price and the quantity.
ORDERS = [
    (chance.choice([1, -1]), 10_000 + chance.randrange(-2000, 2000), chance.randrange(1, 100))
    for _ in range(34_000)
]


def run() -> tuple[int, int, int]:
    # Keyed by price times side, so that the best offer of either side comes last.
    books = {1: SortedDict(), -1: SortedDict()}
    recent: deque[int] = deque()
    ranked = SortedList()
    turnover = medians = depth = 0
    for number, (side, limit, quantity) in enumerate(ORDERS):
        own, other = books[side], books[-side]
        while quantity and other:
            key, offered = other.peekitem()
            if key < -side * limit:
                break
            price, traded = abs(key), min(quantity, offered)
            quantity -= traded
            turnover += price * traded
            if traded == offered:
                del other[key]
            else:
                other[key] = offered - traded
            recent.append(price)
            ranked.add(price)
            if len(recent) > WINDOW:
                ranked.remove(recent.popleft())
            medians += ranked[len(ranked) // 2]
        if quantity:
            own[side * limit] = own.get(side * limit, 0) + quantity
        if number % 10 == 0:
            depth += sum(own[key] for key in own.irange(side * limit - 50, side * limit + 50))
    return turnover, medians, depth
