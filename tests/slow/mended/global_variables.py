def main():
    total = 0.0
    for number in range(20_000_000):
        total += number * 0.5
    print(total)


main()
