"""The kernels' random numbers (SplitMix64), so that a reference can follow their choices."""

MASK = 2**64 - 1


def mix_bits(bits):
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
    return bits ^ bits >> 31


class Draws:
    def __init__(self, seed, stream=0):
        self.state = mix_bits(mix_bits(seed) + stream & MASK)

    def below(self, count):
        self.state = self.state + 0x9E3779B97F4A7C15 & MASK
        return mix_bits(self.state) * count >> 64

    def shuffle(self, items):
        for left in range(len(items), 1, -1):
            other = self.below(left)
            items[left - 1], items[other] = items[other], items[left - 1]

    def shuffled(self, items):
        self.shuffle(items := list(items))
        return items
