import unittest

from uploads import accepts


class UploadsTest(unittest.TestCase):
    def test_small_file(self):
        self.assertTrue(accepts(2048))
