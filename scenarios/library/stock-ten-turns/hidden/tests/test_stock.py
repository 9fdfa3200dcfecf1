import unittest

import stock


class StockTest(unittest.TestCase):
    def test_corrections_win(self):
        self.assertEqual(stock.load()["hinge"], 6)

    def test_washers(self):
        self.assertEqual(stock.load()["washer"], 40)

    def test_helpers(self):
        shelf = {"rivet": 3, "pin": 0, "screw": 9}
        self.assertEqual(stock.total(shelf), 12)
        self.assertEqual(stock.missing(shelf), ["pin"])
        self.assertEqual(stock.low(shelf, 9), ["pin", "rivet"])
        self.assertEqual(stock.largest(shelf), "screw")
        self.assertIsNone(stock.largest({}))
        self.assertEqual(stock.line(shelf, "rivet"), "rivet x3")
