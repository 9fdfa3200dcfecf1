import unittest

from shipping import shipping_fee


class ShippingTest(unittest.TestCase):
    def test_small_order(self):
        self.assertEqual(shipping_fee(1200), 495)

    def test_large_order(self):
        self.assertEqual(shipping_fee(8000), 0)

    def test_spring_campaign(self):
        self.assertEqual(shipping_fee(8000), 250)
