class Shape:
    def __init__(self, size):
        self.size = size


KINDS = [type(f"Shape{index}", (Shape,), {}) for index in range(20)]


def total_size(shapes):
    total = 0
    for shape in shapes:
        total += shape.size
    return total


SHAPES = [KINDS[index % len(KINDS)](index) for index in range(1000)]
print(sum(total_size(SHAPES) for _ in range(20_000)))
