import unittest

from intervals import merge


class MergeTest(unittest.TestCase):
    def test_overlap(self):
        self.assertEqual(merge([(4, 8), (1, 5), (9, 11)]), [(1, 8), (9, 11)])

    def test_nested_and_touching(self):
        self.assertEqual(merge([(0, 20), (5, 6), (20, 22)]), [(0, 22)])
