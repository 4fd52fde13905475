from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from annotator.accounts import services
from annotator.core import commands
from annotator.projects.models import User


class Command(commands.DatabaseCommand):
    help = "Print a link that sets an account's password: the way back in for a locked-out administrator."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USERNAME")
        parser.add_argument("--administrator", action="store_true", help="also make it an administrator")

    def handle(self, *args: Any, **options: Any) -> None:
        if (user := User.objects.filter(username=options["username"]).first()) is None:
            names = ", ".join(User.objects.filter(is_superuser=True).values_list("username", flat=True))
            raise CommandError(f"There is no such account. The administrators are: {names or 'none yet'}.")
        if options["administrator"]:
            services.set_rights(None, user, administers=True, creates_projects=user.is_staff)
        self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + services.reset_path(None, user))
