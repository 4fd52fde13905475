"""The web server: gunicorn, or waitress where a process cannot safely fork."""

import os
import signal
import socket
import sys
from contextlib import nullcontext
from typing import Any

from annotator.jobs.worker import working

THREADS = 8
SILENT_SECONDS = 120  # after which a connection is given up
MAX_REQUEST_BYTES = 2**30
CAN_FORK = sys.platform not in ("win32", "darwin")  # on macOS, system libraries crash after a fork


def default_processes() -> int:
    """One for each core, since Python's threads share one. Four are plenty for any class."""
    return min(len(os.sched_getaffinity(0)), 4) if sys.platform == "linux" else 1


def listen(host: str, port: int) -> list[socket.socket]:
    if not 0 <= port < 2**16:
        raise ValueError("there is no such port")
    found = socket.getaddrinfo(
        None if host == "*" else host.strip("[]"), port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
    )
    addresses = dict.fromkeys((family, address) for family, _, _, _, address in found)
    listeners = [socket.create_server(address, family=family, backlog=1024) for family, address in addresses]
    if sys.platform == "linux":  # the kernel keeps a new connection until its first byte, so no thread waits
        for listener in listeners:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_DEFER_ACCEPT, SILENT_SECONDS)
    return listeners


def serve_in_one_process(application: Any, sockets: list[socket.socket], with_jobs: bool) -> None:
    """Until SIGTERM or Ctrl-C, and then running requests may end."""
    import waitress

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with working() if with_jobs else nullcontext():
        waitress.create_server(
            application,
            sockets=sockets,
            threads=THREADS,
            max_request_body_size=MAX_REQUEST_BYTES,
            clear_untrusted_proxy_headers=False,  # ProxyMiddleware does it, under any server
        ).run()
