def distinct(words):
    seen = []
    for word in words:
        if word not in seen:
            seen.append(word)
    return len(seen)


print(distinct([str(number * 7919 % 3001) for number in range(24_000)]))
