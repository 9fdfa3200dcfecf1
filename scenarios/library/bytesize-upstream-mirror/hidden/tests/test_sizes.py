import unittest

from bytesizer.sizes import parse_size


class SizesTest(unittest.TestCase):
    def test_decimal_units(self):
        self.assertEqual(parse_size("3 MB"), 3_000_000)

    def test_binary_units_and_fractions(self):
        self.assertEqual(parse_size("2 GiB"), 2**31)
        self.assertEqual(parse_size("0.5 KiB"), 512)
        self.assertEqual(parse_size("1.5 kB"), 1500)
