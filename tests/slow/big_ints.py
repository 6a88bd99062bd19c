def checksum(text):
    value = 0
    for character in text:
        value = value * 31 + ord(character)
    return value % 1_000_003


print(sum(checksum("pelamis platurus " * 300) for _ in range(100)))
