"""The limits that the guides advise hold every recorded stream."""

import re
import unittest

from support import DIALECTS, RECORDED, needs_recorded, run

# Bytes, blocks and scratch: keeping all, then keeping text and calls.
ADVISED = [128 << 10, 16, 512 << 10, 16 << 10, 16, 4 << 10]


class Memory(unittest.TestCase):
    @needs_recorded
    def test_the_advised_limits_suffice(self):
        for dialect in DIALECTS:
            status, table, errors = run("memory", dialect, *(RECORDED / dialect).glob("*.sse"))
            self.assertEqual(status, 0, errors)
            for most, advised in zip(re.findall(r"/ (\d+)", table), ADVISED, strict=True):
                self.assertLessEqual(int(most), advised, table)
