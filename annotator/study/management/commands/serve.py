import signal
import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress import create_server
from waitress.channel import HTTPChannel

from annotator import commands
from annotator.jobs.worker import working
from annotator.projects.models import User
from annotator.projects.services import setup_token

ANY_ADDRESS = ("0.0.0.0", "::", "*")
SMALL_ANSWER_BYTES = 4096


class Channel(HTTPChannel):
    def writable(self) -> bool:
        # A request's own thread sends a small answer. Meanwhile waitress's loop would spin, holding the GIL.
        if self.requests and self.total_outbufs_len < SMALL_ANSWER_BYTES and not self.will_close:
            return False
        return super().writable()


class Command(commands.DatabaseCommand):
    help = "Run the web server and the worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", metavar="H", default="127.0.0.1")
        parser.add_argument("--port", metavar="P", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `satzwerk worker`")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        name = "127.0.0.1" if host in ANY_ADDRESS else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        try:
            server = create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=8,
                connection_limit=1000,
                asyncore_use_poll=True,
                clear_untrusted_proxy_headers=False,  # ProxyMiddleware does it, under any server
            )
        except (OSError, OverflowError, ValueError) as error:
            raise CommandError(
                f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port."
            ) from None
        server.channel_class = Channel
        address = f"http://{name}:{getattr(server, 'effective_port', port)}"
        self.stdout.write(f"Satzwerk is running at {address}/ and keeps its data in {settings.DATA_DIR}")
        if host in ANY_ADDRESS:
            self.warn(f"It answers to the names in SATZWERK_HOSTS: {', '.join(settings.ALLOWED_HOSTS[:-1])}")
        setup = reverse("setup", args=[setup_token()])  # also loads the views, before anyone waits for them
        if not User.objects.exists():
            address = settings.PUBLIC_URL or address
            self.stdout.write(f"Create the first account here: {address}{setup}")
        self.stdout.flush()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # waitress then lets running requests end
        with nullcontext() if options["no_worker"] else working():
            server.run()
