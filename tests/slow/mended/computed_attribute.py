class Settings:
    def __init__(self, **values):
        self._values = values

    def __getattr__(self, name):
        return self._values[name]


def scaled(settings, count):
    total, scale = 0, settings.scale
    for number in range(count):
        total += number * scale
    return total


print(scaled(Settings(scale=3), 1_000_000))
