import unittest
from decimal import Decimal

from billing.tax import tax_on


class TaxTest(unittest.TestCase):
    def test_whole_cents(self):
        self.assertEqual(tax_on(Decimal("10.00"), Decimal("0.2")), Decimal("2.00"))

    def test_half_a_cent(self):
        self.assertEqual(tax_on(Decimal("2.50"), Decimal("0.05")), Decimal("0.13"))
        self.assertEqual(tax_on(Decimal("-6.50"), Decimal("0.05")), Decimal("-0.33"))
