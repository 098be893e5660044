"""A real nginx on loopback, in a folder of its own."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

ROOT = Path(__file__).resolve().parents[3]
MODULE = os.environ.get(
    "CHUNKFOLD_MODULE", ROOT / "target/nginx/module/ngx_http_chunkfold_module.so"
)
BINARY = os.environ.get("NGINX_BINARY") or shutil.which("nginx") or "/usr/sbin/nginx"
# The path of ASan's runtime, if the module was built with it.
ASAN = os.environ.get("CHUNKFOLD_ASAN")
# Only a failing test waits this long.
PATIENCE = 60

T = TypeVar("T")
_reserved: list[socket.socket] = []


def wait_for(look: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.002)
    return found


def reserve_port() -> int:
    """nginx can listen on it, but no other program is given it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    _reserved.append(holder)
    return int(holder.getsockname()[1])


def is_only_the_connection_tables(asan_report: str) -> bool:
    """nginx leaves those three for the system to free."""
    return re.search(r"SUMMARY: .* \d{7} byte\(s\) leaked in 3 allocation", asan_report) is not None


class Nginx:
    """`http` is the inside of the http block."""

    def __init__(self, http: str, has_module: bool = True) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="chunkfold-nginx-"))
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        (self.folder / "nginx.conf").write_text(f"""
            {f'load_module "{MODULE}";' if has_module else ""}
            {"user root;" if os.geteuid() == 0 else ""}
            daemon off;
            pid nginx.pid;
            error_log error.log warn;
            worker_rlimit_nofile 16384;
            events {{ worker_connections 8192; }}
            http {{
                {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
                {http}
            }}""")
        self.command = [BINARY, "-p", str(self.folder), "-c", "nginx.conf", "-e", "error.log"]
        self.environment = dict(os.environ)
        if ASAN:
            options = f"log_path={self.folder}/asan:exitcode=0:detect_odr_violation=0"
            self.environment.update(LD_PRELOAD=ASAN, ASAN_OPTIONS=options)

    def complaint(self) -> str:
        """What `nginx -t` has against the configuration."""
        tested = subprocess.run(
            [*self.command, "-t"], env=self.environment, capture_output=True, text=True, check=False
        )
        shutil.rmtree(self.folder)
        return tested.stderr if "test failed" in tested.stderr else ""

    def __enter__(self) -> Self:
        self.process = subprocess.Popen(self.command, env=self.environment)
        wait_for(lambda: self.process.poll() is not None or self.workers(), "a worker")
        assert self.process.poll() is None, self.read("error.log")
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGQUIT)
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.terminate()
        alarms = re.findall(r".*\[(?:crit|alert|emerg)\].*", self.read("error.log"))
        reports = [report.read_text() for report in self.folder.glob("asan.*")]
        alarms += [report for report in reports if not is_only_the_connection_tables(report)]
        shutil.rmtree(self.folder)
        assert not alarms, "\n".join(alarms)

    def read(self, name: str) -> str:
        path = self.folder / name
        return path.read_text(errors="replace") if path.exists() else ""

    def reload(self) -> None:
        old = set(self.workers())
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: set(self.workers()) - old, "a new worker")

    def workers(self) -> list[int]:
        found = subprocess.run(
            ["pgrep", "-P", str(self.process.pid), "-f", "worker process"],
            capture_output=True,
            check=False,
        )
        return [int(pid) for pid in found.stdout.split()]

    def memory(self, field: str = "RssAnon") -> int:
        """That of the first worker, in bytes."""
        status = Path(f"/proc/{self.workers()[0]}/status").read_text()
        return 1024 * int(status.split(f"{field}:")[1].split()[0])

    def cpu_seconds(self) -> float:
        return int(Path(f"/proc/{self.workers()[0]}/schedstat").read_text().split()[0]) / 1e9
