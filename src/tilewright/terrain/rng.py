"""The Sentinel's random numbers."""

_MASK = 2**40 - 1


class SentinelRandom:
    """A 40-bit shift register, seeded with a landscape's number."""

    def __init__(self, number: int) -> None:
        self._register = 0x010000 + int(str(number), 16)  # The game holds the number as BCD.

    def draw(self) -> int:
        """A byte. The game shifts in bit 19 XOR bit 32 eight times; here all eight go at once."""
        old = self._register
        self._register = new = (old << 8 | (old >> 12 ^ old >> 25) & 0xFF) & _MASK
        return new >> 32

    def draws(self, count: int) -> list[int]:
        return [self.draw() for _ in range(count)]

    def up_to_22(self) -> int:
        byte = self.draw()
        return (byte & 7) + (byte >> 3 & 15)

    def below(self, count: int) -> int:
        """From 0 to `count` - 1, drawing again until the low bits fit."""
        mask = (1 << count.bit_length()) - 1
        while (value := self.draw() & mask) >= count:
            pass
        return value

    def yaw(self) -> int:
        return ((self.draw() & 0xF8) + 96) % 256
