import unittest

from shipping import shipping_fee


class PricingTest(unittest.TestCase):
    def test_threshold(self):
        self.assertEqual([shipping_fee(cents) for cents in (4999, 5000, 8000, 8000)], [495, 0, 0, 0])
