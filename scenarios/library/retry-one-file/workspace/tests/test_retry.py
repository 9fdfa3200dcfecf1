import unittest

from client.retry import delays


class DelaysTest(unittest.TestCase):
    def test_doubles(self):
        self.assertEqual(delays(3), [1, 2, 4])
