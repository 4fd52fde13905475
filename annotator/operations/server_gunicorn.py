"""Serving with gunicorn. It keeps the web processes alive, and one more process that runs the jobs."""

import gc
import os
import socket
import struct
import threading
import time
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import Any

from django.db import connections
from gunicorn.app.base import BaseApplication
from gunicorn.workers import gthread

from annotator.jobs.worker import working
from annotator.operations.server import MAX_REQUEST_BYTES, SILENT_SECONDS, THREADS


class Worker(gthread.ThreadWorker):
    runs_jobs = False

    def run(self) -> None:
        threading.Thread(target=self._end_with_the_master, daemon=True).start()
        if not self.runs_jobs:
            super().run()
            return
        for listener in self.sockets:
            listener.close()
        with working():
            while self.alive:
                self.notify()
                time.sleep(0.1)

    def handle_quit(self, sig: int, frame: Any) -> None:
        """Ctrl-C comes twice, from the terminal and from the master. Jobs must still be handed back."""
        if self.runs_jobs:
            self.alive = False
        else:
            super().handle_quit(sig, frame)

    def _end_with_the_master(self) -> None:
        while os.getppid() == self.ppid:
            time.sleep(0.1)
        os._exit(1)  # gunicorn would linger, and the server that replaces a killed one needs the port


def _give_jobs_to_one(master: Any, new: Worker) -> None:
    # After SIGHUP, the workers with the old configuration are about to end.
    new.runs_jobs = not any(other.runs_jobs and other.cfg is new.cfg for other in master.WORKERS.values())


def _with_known_length(application: Any) -> Any:
    """Django takes a chunked body, which has no Content-Length, for an empty one. Gunicorn limits neither."""

    def measured(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if "HTTP_TRANSFER_ENCODING" not in environ:
            return limited(environ, start_response)
        with TemporaryFile() as body:
            while body.tell() <= MAX_REQUEST_BYTES and (chunk := environ["wsgi.input"].read(2**16)):
                body.write(chunk)
            environ |= {"wsgi.input": body, "CONTENT_LENGTH": str(body.tell())}
            body.seek(0)
            return limited(environ, start_response)

    def limited(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if int(environ.get("CONTENT_LENGTH") or 0) <= MAX_REQUEST_BYTES:
            return application(environ, start_response)
        start_response("413 Content Too Large", [("Content-Type", "text/plain")])
        return [b"A request may have 1 GB at most.\n"]

    return measured


def _spare_the_threads(listener: socket.socket) -> None:
    """A connection holds a thread while it is silent, as browsers' spare ones and sleeping laptops are."""
    for timeout in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # connections inherit them
        listener.setsockopt(socket.SOL_SOCKET, timeout, struct.pack("ll", SILENT_SECONDS, 0))


class Gunicorn(BaseApplication):
    def __init__(self, application: Any, options: dict[str, Any]) -> None:
        self.application, self.options = application, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return self.application


def serve(application: Any, sockets: list[socket.socket], processes: int, with_jobs: bool) -> None:
    for listener in sockets:
        _spare_the_threads(listener)
    options = {
        "bind": [f"fd://{listener.detach()}" for listener in sockets],
        "workers": processes + with_jobs,
        "worker_class": Worker,
        "threads": THREADS,
        "keepalive": SILENT_SECONDS,
        "timeout": SILENT_SECONDS,
        "limit_request_line": 0,  # an address can list many documents
        "limit_request_field_size": 2**16,
        "forwarded_allow_ips": "",  # ProxyMiddleware decides whom to believe, under any server
        "control_socket_disable": True,
        "loglevel": "warning",
    }
    if with_jobs:
        options["pre_fork"] = _give_jobs_to_one
    connections.close_all()
    gc.freeze()  # the loaded code stays shared, and no request waits while the collector walks it
    Gunicorn(_with_known_length(application), options).run()
