def area(width, height):
    return width * height


def total_area(count):
    total = 0
    for number in range(count):
        total += area(width=number, height=3)
    return total


print(total_area(1_500_000))
