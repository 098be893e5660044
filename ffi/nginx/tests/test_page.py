"""The commands of docs/nginx.md, with folders and ports of the test's own."""

import re
import subprocess
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path

import httpx2
from gateway import UPSTREAM, sample
from nginx import PATIENCE, ROOT, Nginx, reserve_port, wait_for
from upstream import Script

PAGE = (ROOT / "docs/nginx.md").read_text()


class Page(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # Started by root, the workers are nobody.
        self.folder.chmod(0o755)
        page = PAGE.replace("/tmp/", f"{self.folder}/")
        ports = {"8080": str(reserve_port()), "8081": str(reserve_port())}
        page = re.sub(r"(?<=127\.0\.0\.1:)808[01]", lambda found: ports[found[0]], page)
        blocks = re.findall(r"^```\w+\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
        self.build, self.configuration, self.request, self.summing = blocks

    def run_block(self, block: str) -> None:
        """In what a command prints, `...` stands for any text."""
        for example in block.split("$ ")[1:]:
            command, _, wanted = example.partition("\n")
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", command],
                cwd=ROOT,
                stdout=subprocess.PIPE,
                text=True,
                check=True,
            )
            pattern = ".*".join(map(re.escape, wanted.strip().split("...")))
            self.assertRegex(done.stdout.strip(), re.compile(f"^{pattern}$", re.DOTALL))
            if command.endswith("-s quit"):
                wait_for(lambda: not (self.folder / "gateway/nginx.pid").exists(), "nginx to quit")

    def stop_if_running(self) -> None:
        if (self.folder / "gateway/nginx.pid").exists():
            self.run_block(re.findall(r"\$ .* -s quit\n", self.request)[0])

    def test_a_first_request(self) -> None:
        self.run_block(self.build)
        (self.folder / "gateway/nginx.conf").write_text(self.configuration)
        self.addCleanup(self.stop_if_running)
        self.run_block(self.request)

    def test_usage_is_summed_across_machines(self) -> None:
        log_format = re.findall(r"log_format .*?;", self.configuration, re.DOTALL)[0]
        front, logs = reserve_port(), {reserve_port(): self.folder / f"logs/{n}" for n in (1, 2)}
        body = sample("openai-chat/plain-calls")
        with ExitStack() as running:
            for port, folder in logs.items():
                folder.mkdir(parents=True)
                machine = f"""
                    {log_format} access_log {folder}/llm.log llm; chunkfold meter;
                    server {{
                        listen 127.0.0.1:{port};
                        location / {{ proxy_pass http://127.0.0.1:{UPSTREAM.server_port}; }}
                    }}"""
                running.enter_context(Nginx(machine))
            balancer = f"""
                access_log off; proxy_buffering off;
                upstream machines {{ {"".join(f"server 127.0.0.1:{port};" for port in logs)} }}
                server {{ listen 127.0.0.1:{front}; location / {{ proxy_pass http://machines; }} }}"""
            running.enter_context(Nginx(balancer, has_module=False))
            for _ in range(6):
                headers = {"X-Script": Script([body], framing="close").name}
                url = f"http://127.0.0.1:{front}/"
                httpx2.post(url, headers=headers, timeout=PATIENCE, trust_env=False)

        for folder in logs.values():
            self.assertEqual((folder / "llm.log").read_text().count("\n"), 3)
        self.run_block(self.summing)
