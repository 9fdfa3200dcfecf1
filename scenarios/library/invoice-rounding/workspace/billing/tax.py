from decimal import Decimal

CENT = Decimal("0.01")


def tax_on(amount: Decimal, rate: Decimal) -> Decimal:
    return (amount * rate).quantize(CENT)
