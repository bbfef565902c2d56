"""A slow link on loopback: a relay that delays what it passes on, in order, as TCP does."""

import random
import socket
import threading
import time
from contextlib import contextmanager, suppress
from queue import SimpleQueue

RETRANSMISSION = 0.2  # What a lost packet costs, in seconds.


def relay(source, sink, delay):
    queue = SimpleQueue()

    def deliver():
        with suppress(OSError):
            for due, data in iter(queue.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=deliver, daemon=True).start()
    with suppress(OSError):
        while data := source.recv(65536):
            queue.put((time.monotonic() + delay(), data))
    queue.put(None)


@contextmanager
def slow_link(address, round_trip, loss):
    """Gives an address at which one client reaches the server."""
    luck = random.Random(1)

    def delay():
        return round_trip / 2 * luck.uniform(0.5, 1.5) + RETRANSMISSION * (luck.random() < loss)

    def serve():
        host, port = address.split(":")
        with listener.accept()[0] as near, socket.create_connection((host, int(port))) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=relay, args=(far, near, delay), daemon=True).start()
            relay(near, far, delay)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
