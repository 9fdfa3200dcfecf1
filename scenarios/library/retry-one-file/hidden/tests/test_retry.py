import unittest

from client.retry import delays


class DelaysTest(unittest.TestCase):
    def test_doubles(self):
        self.assertEqual(delays(3), [1, 2, 4])

    def test_cap(self):
        self.assertEqual(delays(7), [1, 2, 4, 8, 16, 30, 30])
        self.assertEqual(delays(3, base=2, cap=5), [2, 4, 5])
