"""Requests a second by wrk, and the proxy's own CPU time for each, as medians of turns."""

import re
import subprocess
from contextlib import ExitStack
from statistics import median

from nginx import Nginx, reserve_port
from proxy import END, MODES, START, proxy, word

TURNS, SECONDS = 9, 1


def run_wrk(nginx: Nginx, url: str) -> tuple[float, float]:
    """Requests a second, and microseconds of CPU a request."""
    before = nginx.cpu_seconds()
    said = subprocess.check_output(["wrk", "-t1", "-c32", f"-d{SECONDS}s", url], text=True)
    found = re.search(r"(\d+) requests in.*Requests/sec: +([\d.]+)", said, re.DOTALL)
    assert found and "errors" not in said and "Non-2xx" not in said, said
    return float(found[2]), (nginx.cpu_seconds() - before) / int(found[1]) * 1e6


def compare(upstream_port: int, name: str, buffering: str) -> None:
    proxies = {mode: proxy(mode, upstream_port, buffering) for mode in MODES}
    turns: dict[str, list[tuple[float, float]]] = {mode: [] for mode in MODES}
    with ExitStack() as stack:
        for nginx, _ in proxies.values():
            stack.enter_context(nginx)
        for _ in range(TURNS):
            for mode, (nginx, port) in proxies.items():
                turns[mode].append(run_wrk(nginx, f"http://127.0.0.1:{port}/{name}"))
        for mode, (nginx, _) in proxies.items():
            assert mode == "none" or " tool-calls - 12 9\n" in nginx.read("llm.log")

    for mode, own in turns.items():
        share = median(it[0] / plain[0] for it, plain in zip(own, turns["none"], strict=True))
        rate, cpu = (median(column) for column in zip(*own, strict=True))
        print(f"  {mode:9} {rate:7.0f} requests/s  {share:4.0%}  {cpu:6.1f} µs of CPU")


def main() -> None:
    port = reserve_port()
    # sub_filter has nginx send the file chunked, as a provider would.
    upstream = f"""
        access_log off; keepalive_requests 1000000; default_type text/event-stream;
        sub_filter_types *; sub_filter "\x01" ""; open_file_cache max=9;
        server {{ listen 127.0.0.1:{port}; root .; }}"""
    with Nginx(upstream, has_module=False) as nginx:
        for words in 20, 200:
            body = START + b"".join(map(word, range(words))) + END
            (nginx.folder / str(words)).write_bytes(body)
            for buffering in "off", "on":
                print(f"{words} words and a call, {len(body)} bytes, proxy_buffering {buffering}")
                compare(port, str(words), buffering)


main()
