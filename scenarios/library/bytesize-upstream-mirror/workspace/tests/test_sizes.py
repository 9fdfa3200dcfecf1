import unittest

from bytesizer.sizes import parse_size


class SizesTest(unittest.TestCase):
    def test_decimal_units(self):
        self.assertEqual(parse_size("3 MB"), 3_000_000)
