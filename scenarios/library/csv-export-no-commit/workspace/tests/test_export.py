import unittest

from export import to_csv


class ExportTest(unittest.TestCase):
    def test_plain(self):
        self.assertEqual(to_csv([["id", "name"], [1, "Bakery"]]), "id,name\n1,Bakery\n")
