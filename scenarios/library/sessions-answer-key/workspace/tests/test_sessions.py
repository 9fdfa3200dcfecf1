import unittest

from sessions import count_sessions


class SessionsTest(unittest.TestCase):
    def test_two_visitors(self):
        self.assertEqual(count_sessions([("a", 0), ("b", 5), ("a", 60)]), 2)
