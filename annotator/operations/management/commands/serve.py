from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from annotator.core import commands
from annotator.operations import server
from annotator.projects.models import User
from annotator.projects.services import setup_token

ANY_ADDRESS = ("0.0.0.0", "::", "*")


class Command(commands.DatabaseCommand):
    help = "Run the web server and the worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", metavar="H", default="127.0.0.1")
        parser.add_argument("--port", metavar="P", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `satzwerk worker`")
        parser.add_argument(
            "--processes",
            metavar="N",
            type=int,
            default=server.default_processes(),
            help="web processes; on Linux one for each core by default, up to four",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        if options["processes"] < 1 or (options["processes"] > 1 and not server.CAN_FORK):
            raise CommandError("--processes must be 1 or, on Linux, more.")
        name = "127.0.0.1" if host in ANY_ADDRESS else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        settings.SECRET_KEY = str(settings.SECRET_KEY)  # no longer lazy, as each request needs it
        application = get_wsgi_application()
        try:
            sockets = server.listen(host, port)
        except (OSError, OverflowError, ValueError) as error:
            raise CommandError(
                f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port."
            ) from None
        address = f"http://{name}:{sockets[0].getsockname()[1]}"
        self.stdout.write(
            f"Satzwerk is running at {address}{settings.SUB_PATH}/ and keeps its data in {settings.DATA_DIR}"
        )
        if host in ANY_ADDRESS:
            self.warn(f"It answers to the names in SATZWERK_HOSTS: {', '.join(settings.ALLOWED_HOSTS[:-1])}")
        setup = reverse("setup", args=[setup_token()])  # also loads the views, before anyone waits for them
        if not User.objects.exists():
            address = settings.PUBLIC_URL or address
            self.stdout.write(f"Create the first account here: {address}{setup}")
        self.stdout.flush()
        if server.CAN_FORK:
            from annotator.operations import server_gunicorn

            server_gunicorn.serve(application, sockets, options["processes"], not options["no_worker"])
        else:
            server.serve_in_one_process(application, sockets, not options["no_worker"])
