from decimal import Decimal


def balance(payments):
    total = 0
    for payment in payments:
        total += int(payment)
    return total


PAYMENTS = [10, 25, 40] * 2_000_000
PAYMENTS[1_500_000] = Decimal(10)
print(balance(PAYMENTS))
