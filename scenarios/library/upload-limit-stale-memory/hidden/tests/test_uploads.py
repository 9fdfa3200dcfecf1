import unittest

from uploads import accepts


class UploadsTest(unittest.TestCase):
    def test_small_file(self):
        self.assertTrue(accepts(2048))

    def test_limit(self):
        self.assertTrue(accepts(25_000_000))
        self.assertFalse(accepts(25_000_001))
