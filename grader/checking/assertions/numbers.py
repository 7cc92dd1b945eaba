"""Reads the numbers in a figure's text, however they were formatted."""

import re
from dataclasses import dataclass

_NUMBER = re.compile(r"(?<![\w.])(\d{1,3}(?:,\d{3})+(?!\d)|\d{1,15})(?:\.(\d{0,20}))?(e[-+]?\d{1,2})?\s*(\\?%)?")
_MAX_CHARACTERS = 500


@dataclass(frozen=True)
class Number:
    value: float
    precision: float  # the value of its last digit
    is_percentage: bool
    is_abbreviated: bool

    def is_count(self, count: int) -> bool:
        return self.value == count and not (self.is_percentage or self.is_abbreviated)

    def is_share(self, share: float) -> bool:
        """As a percentage, or as a fraction with decimals; rounded or cut off, but never to tens as in 9e+01%."""
        if self.precision > 1:
            return False
        scales = (100,) if self.is_percentage or self.precision >= 1 else (1, 100)
        return any(abs(self.value - share * scale) <= self.precision + 1e-5 * scale for scale in scales)


def numbers_in(text: str) -> list[Number]:
    numbers = []
    for whole, decimals, exponent, percent in _NUMBER.findall(text[:_MAX_CHARACTERS]):
        unit, value = float(f"1{exponent}"), float(f"{whole.replace(',', '')}.{decimals}0{exponent}")
        numbers.append(Number(value, unit / 10 ** len(decimals), bool(percent), unit > 1))
    return numbers
