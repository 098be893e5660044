"""The one test that must wait for the clock."""

import threading
import time

from gateway import HELLO, GatewayTest, Route, call, end, read_until
from upstream import Script


class DefaultKeepAlive(GatewayTest):
    def test_it_comes_after_15_silent_seconds(self) -> None:
        go, start = threading.Event(), time.monotonic()
        with Route("relay").open(Script([HELLO + call("{}", "ls"), go, end()])) as response:
            got = response.iter_raw()
            read_until(got, b"\n\n:")
            self.assertGreater(time.monotonic() - start, 14)
            go.set()
            self.assertIn(b"call_0", b"".join(got))
