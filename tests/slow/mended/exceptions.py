def known_total(prices, orders):
    total = 0
    for order in orders:
        price = prices.get(order, 0)
        total += price
    return total


PRICES = {number: number % 7 for number in range(0, 1000, 10)}
print(known_total(PRICES, list(range(1000)) * 1500))
