"""The memory of 2,000 slow streams that are open at once, and their replies after a reload."""

import asyncio
import resource

from nginx import Nginx
from proxy import END, MODES, START, proxy, word

COUNT, WORDS = 2000, 8


class Provider:
    """Sends each stream half of its words, and the rest once it `may_finish`."""

    def __init__(self) -> None:
        self.may_finish = asyncio.Event()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        number = int((await reader.readuntil(b"\r\n\r\n")).split()[1][1:])
        writer.write(
            b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
            b"Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n"
        )
        for at, part in enumerate([*reply(number), b""]):
            if at == WORDS // 2 + 1:
                await self.may_finish.wait()
            await asyncio.sleep(0.1)
            writer.write(b"%x\r\n%b\r\n" % (len(part), part))
        writer.close()


def reply(number: int) -> list[bytes]:
    return [START, *(word(number * WORDS + at) for at in range(WORDS)), END]


async def ask(port: int, number: int, halfway: asyncio.Barrier) -> bytes:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(b"GET /%d HTTP/1.0\r\n\r\n" % number)
    got = await reader.readuntil(b' word%d"' % (number * WORDS + WORDS // 2 - 1))
    await halfway.wait()
    got += await reader.read()
    writer.close()
    return got.partition(b"\r\n\r\n")[2]


def is_right(mode: str, number: int, got: bytes) -> bool:
    if mode != "translate":
        return got == b"".join(reply(number))
    words = [b' word%d"' % (number * WORDS + at) for at in range(WORDS)]
    places = [got.find(part) for part in (*words, b"/tmp", b"message_stop")]
    return places[0] > 0 and places == sorted(places)


async def load(nginx: Nginx, port: int, mode: str, provider: Provider) -> float:
    halfway, before = asyncio.Barrier(COUNT + 1), nginx.memory()
    provider.may_finish.clear()
    asked = asyncio.gather(*(ask(port, number, halfway) for number in range(COUNT)))
    await asyncio.wait_for(halfway.wait(), 60)
    each = (nginx.memory() - before) / COUNT

    nginx.reload()
    provider.may_finish.set()
    later = await ask(port, COUNT, asyncio.Barrier(1))
    replies = [*await asked, later]
    wrong = sum(not is_right(mode, number, got) for number, got in enumerate(replies))
    assert wrong == 0, f"{mode}: {wrong} replies are wrong after a reload"
    return each


async def main() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    provider = Provider()
    server = await asyncio.start_server(provider.serve, "127.0.0.1", 0, backlog=4096)
    for buffering in "off", "on":
        print(f"{COUNT} streams, proxy_buffering {buffering}")
        each: dict[str, float] = {}
        for mode in MODES:
            nginx, port = proxy(mode, server.sockets[0].getsockname()[1], buffering)
            with nginx:
                each[mode] = await load(nginx, port, mode, provider) / 1024
            more = each[mode] - each["none"]
            print(
                f"  {mode:9} {each[mode]:5.1f} KiB each, {more:4.1f} more; all right after a reload"
            )


asyncio.run(main())
