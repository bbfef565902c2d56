"""A loopback TCP proxy that behaves like a bad network."""

import itertools
import random
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

# Linux's least retransmission timeout. TCP delivers in order, so all that follows a lost packet waits as well.
STALL_SECONDS = 0.2


def carry(source: socket.socket, target: socket.socket, delay: float, loss: float, seed: int) -> None:
    """Forwards one direction, until it ends."""
    draws = random.Random(seed)
    packets: SimpleQueue[tuple[float, bytes]] = SimpleQueue()

    def deliver() -> None:
        with suppress(OSError):
            while (packet := packets.get())[1]:
                time.sleep(max(0.0, packet[0] - time.monotonic()))
                target.sendall(packet[1])
            target.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=deliver, daemon=True).start()
    with suppress(OSError):
        while data := source.recv(1 << 16):
            late = delay * draws.uniform(0.5, 1.5) + (STALL_SECONDS if draws.random() < loss else 0)
            packets.put((time.monotonic() + late, data))
    packets.put((0, b""))


@contextmanager
def bad_link(port: int, delay: float = 0.03, loss: float = 0.02) -> Iterator[str]:
    """Yields an address that leads to a loopback port.

    In each direction, each read is delayed by `delay` give or take a half, and the share `loss` of them are stalled.
    """
    seeds = itertools.count()
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def accept() -> None:
            with suppress(OSError):
                while True:
                    ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                    for source, target in (ends, ends[::-1]):
                        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        threading.Thread(
                            target=carry, args=(source, target, delay, loss, next(seeds)), daemon=True
                        ).start()

        threading.Thread(target=accept, daemon=True).start()
        try:
            yield f"127.0.0.1:{listener.getsockname()[1]}"
        finally:
            listener.shutdown(socket.SHUT_RDWR)
