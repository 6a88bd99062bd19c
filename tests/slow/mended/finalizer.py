class Ticket:
    def __init__(self, number):
        self.number = number


def admit(count):
    total = 0
    for number in range(count):
        ticket = Ticket(number)
        total += ticket.number
    return total


print(admit(1_500_000))
