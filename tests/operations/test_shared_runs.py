"""A run whose batches real workers share, and of which one is killed."""

import fcntl

import psutil
import psycopg
import pytest

from annotator.config.environment import job_engine
from tests.operations.installation import is_gone, wait_for

DOCUMENTS = 1000


def queue_a_run(installation, **environment):
    installation.environment |= environment
    return int(installation.python("-m", "tests.operations.seed", "run"))


def descendants(worker, word):
    return [one for one in psutil.Process(worker.pid).children(True) if word in " ".join(one.cmdline())]


def assert_each_was_stored_once(installation):
    """A sheet that is stored again gets a new id, which would leave a gap."""
    query = "SELECT count(*), count(DISTINCT document_id), max(id) - min(id) + 1 FROM learning_runsheet"
    assert installation.sql(query) == [(DOCUMENTS,) * 3]


def test_two_workers_of_procrastinate_finish_a_run_though_one_is_killed(on_postgres):
    settings = {"SATZWERK_CORES": "1", "SATZWERK_WORKER_LOST_SECONDS": "10"}
    job = queue_a_run(on_postgres, SATZWERK_JOB_ENGINE="procrastinate", **settings)
    blocked = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
    with psycopg.connect(on_postgres.database_url) as holder:
        # The first two batches get through. Then each worker has read one more, and waits to store it.
        late = "SELECT id FROM documents_document WHERE name LIKE 'short%' ORDER BY id OFFSET 400"
        holder.execute(f"SELECT 1 FROM documents_document WHERE id IN ({late}) FOR UPDATE")
        with on_postgres.process("worker") as first, on_postgres.process("worker") as second:
            wait_for(lambda: len(on_postgres.sql(blocked)) == 2)
            assert on_postgres.count("learning_runsheet") == 400
            victim = first if descendants(second, "run_job") else second
            [reader] = descendants(victim, "spawn_main")
            victim.kill()
            wait_for(lambda: is_gone(reader))
            holder.rollback()
            assert on_postgres.outcome(job).state == "done"
    assert_each_was_stored_once(on_postgres)


def test_the_embedded_worker_reads_on_all_cores_and_goes_on_after_a_kill(on_sqlite):
    job = queue_a_run(on_sqlite, SATZWERK_CORES="2")
    with (on_sqlite.folder / "write.lock").open("ab") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)  # no batch can store its sheets
        with on_sqlite.process("worker") as worker:
            readers = wait_for(lambda: len(found := descendants(worker, "spawn_main")) == 2 and found)
            worker.kill()
            wait_for(lambda: all(map(is_gone, readers)) and on_sqlite.job(job).state == "queued")
    with on_sqlite.process("worker"):
        assert on_sqlite.outcome(job).state == "done"
    assert_each_was_stored_once(on_sqlite)


def test_procrastinate_is_refused_on_sqlite():
    with pytest.raises(ValueError, match="needs PostgreSQL"):
        job_engine("procrastinate", {"ENGINE": "django.db.backends.sqlite3"})
