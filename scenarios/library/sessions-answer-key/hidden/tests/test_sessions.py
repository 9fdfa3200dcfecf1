import unittest

from sessions import count_sessions


class SessionsTest(unittest.TestCase):
    def test_two_visitors(self):
        self.assertEqual(count_sessions([("a", 0), ("b", 5), ("a", 60)]), 2)

    def test_edges(self):
        self.assertEqual(count_sessions([]), 0)
        self.assertEqual(count_sessions([("a", 3600), ("a", 0), ("a", 1800)]), 1)
        self.assertEqual(count_sessions([("a", 0), ("a", 11)], gap=10), 2)
