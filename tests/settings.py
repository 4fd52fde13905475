"""The product's settings, in a folder of their own."""

import atexit
import os
import shutil
import tempfile

os.environ["SATZWERK_DATA"] = tempfile.mkdtemp(prefix="satzwerk-test-")
atexit.register(shutil.rmtree, os.environ["SATZWERK_DATA"], ignore_errors=True)
# Never the database of an installation that the developer's shell points at.
os.environ["DATABASE_URL"] = os.environ.get("SATZWERK_TEST_DATABASE_URL", "")
os.environ.setdefault("SATZWERK_CORES", "1")  # no other process sees a test's transaction
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in production: threads and the server's process can share it.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "satzwerk.sqlite3")}
