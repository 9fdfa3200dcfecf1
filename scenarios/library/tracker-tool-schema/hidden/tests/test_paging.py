import unittest

from paging import page_count


class PagingTest(unittest.TestCase):
    def test_full_pages(self):
        self.assertEqual(page_count(20, 10), 2)

    def test_partial_and_empty(self):
        self.assertEqual([page_count(items, 5) for items in (0, 1, 11)], [1, 1, 3])
