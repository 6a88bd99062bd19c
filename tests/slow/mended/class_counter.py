class Particle:
    def __init__(self):
        self.position = 0
        self.moves = 0

    def move(self, step):
        self.position += step
        self.moves += 1


def simulate(particle):
    for step in range(1_500_000):
        particle.move(step & 3)
    return particle.position, particle.moves


print(simulate(Particle()))
