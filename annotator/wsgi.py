"""The entry for other WSGI servers: `annotator.wsgi:application`. Jobs then need `satzwerk worker`."""

import os

from django.core.wsgi import get_wsgi_application
from django.db import connection

from annotator.core import database

os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
application = get_wsgi_application()
database.prepare()
connection.close()  # a server that forks must not share it among its processes
