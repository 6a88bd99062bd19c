def checksum(text):
    value = 0
    for character in text:
        value = (value * 31 + ord(character)) % 1_000_003
    return value


print(sum(checksum("pelamis platurus " * 300) for _ in range(100)))
