class Shape:
    def __init__(self, kind, size):
        self.kind = kind
        self.size = size


def total_size(shapes):
    total = 0
    for shape in shapes:
        total += shape.size
    return total


SHAPES = [Shape(index % 20, index) for index in range(1000)]
print(sum(total_size(SHAPES) for _ in range(20_000)))
