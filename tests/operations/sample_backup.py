"""`python -m tests.operations.sample_backup [NAME]` writes a backup of the sample project to backups/.

Every later version must open all backups in that folder. Add one with each release, and replace none.
"""

import os
import sys
import tempfile
from pathlib import Path

import django

FOLDER = Path(__file__).parent / "backups"
USERNAME, PASSWORD = "manager", "only-for-this-sample"


def write(path):
    from annotator.core.database import prepare
    from annotator.exchange.releases.services import request_release
    from annotator.operations.backup import write_backup
    from annotator.projects.access import operator
    from annotator.projects.models import User
    from annotator.study.sample import create_sample
    from tests.study import run_jobs

    prepare()
    user = User.objects.create_superuser(USERNAME, password=PASSWORD)
    project = create_sample(user)
    request_release(operator(project), "First release")
    run_jobs()
    write_backup(path)
    print(f"Wrote {path}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        for variable in [name for name in os.environ if name.startswith("SATZWERK_")]:
            del os.environ[variable]
        os.environ.update(SATZWERK_DATA=data, DATABASE_URL="", DJANGO_SETTINGS_MODULE="annotator.settings")
        django.setup()
        FOLDER.mkdir(exist_ok=True)
        write(FOLDER / f"{sys.argv[1] if sys.argv[1:] else 'sample'}.zip")
