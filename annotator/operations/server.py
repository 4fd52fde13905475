"""The web server: waitress, in as many processes as asked for, all on the same sockets."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import wait
from typing import Any

from django.db import connections
from waitress import create_server
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer

THREADS = 8
SMALL_ANSWER_BYTES = 4096
CAN_FORK = sys.platform == "linux"  # Windows has no fork, and on macOS system libraries crash after one


class Channel(HTTPChannel):
    def writable(self) -> bool:
        # A request's own thread sends a small answer. Meanwhile waitress's loop would spin, holding the GIL.
        if self.requests and self.total_outbufs_len < SMALL_ANSWER_BYTES and not self.will_close:
            return False
        return super().writable()


def default_processes() -> int:
    """One for each core, since Python's threads share one. Four are plenty for any class."""
    return min(len(os.sched_getaffinity(0)), 4) if CAN_FORK else 1


def listen(host: str, port: int) -> list[socket.socket]:
    return [
        socket.create_server(address, family=family, backlog=1024)
        for family, _, _, address in Adjustments(host=host, port=port).listen
    ]


def answer(application: Any, sockets: list[socket.socket]) -> None:
    """Serve in this process until SIGTERM or Ctrl-C, and then let running requests end."""
    listeners: dict[int, Any] = {}
    server = create_server(
        application,
        listeners,
        sockets=sockets,
        threads=THREADS,
        connection_limit=1000,
        asyncore_use_poll=True,
        clear_untrusted_proxy_headers=False,  # ProxyMiddleware does it, under any server
    )
    for listener in listeners.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = Channel
    server.run()


def _end_with_the_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    wait([parent.sentinel])
    os._exit(1)  # at once: the server that replaces a killed one needs the port


def _help(application: Any, sockets: list[socket.socket]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent gets Ctrl-C too, and passes it on
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    answer(application, sockets)


@contextmanager
def helped_by(count: int, application: Any, sockets: list[socket.socket]) -> Iterator[None]:
    """Further processes answer for as long as the block lasts. Enter it before any thread starts."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    connections.close_all()
    gc.freeze()  # the loaded code stays shared, and no request waits while the collector walks it
    helpers = [
        multiprocessing.get_context("fork").Process(target=_help, args=(application, sockets))
        for _ in range(count)
    ]
    for helper in helpers:
        helper.start()
    try:
        yield
    finally:
        for helper in helpers:
            helper.terminate()
        for helper in helpers:
            helper.join()
