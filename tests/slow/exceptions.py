def known_total(prices, orders):
    total = 0
    for order in orders:
        try:
            price = prices[order]
        except KeyError:
            price = 0
        total += price
    return total


PRICES = {number: number % 7 for number in range(0, 1000, 10)}
print(known_total(PRICES, list(range(1000)) * 1500))
