import unittest

import stock


class StockTest(unittest.TestCase):
    def test_corrections_win(self):
        self.assertEqual(stock.load()["hinge"], 6)
