import shutil

import pytest

from tests.operations import postgres
from tests.operations.installation import Installation


@pytest.fixture(scope="session")
def cluster():
    if not postgres.binaries():
        pytest.skip(postgres.ABSENT)
    with postgres.Cluster() as running:
        yield running


@pytest.fixture(scope="session")
def sqlite_seed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("seed")).seed(4)


@pytest.fixture(scope="session")
def postgres_seed(tmp_path_factory, cluster):
    return Installation(tmp_path_factory.mktemp("seed"), cluster.new_database()).seed(4)


def copy_of(seed, folder, database_url=""):
    shutil.copytree(seed.folder, folder)
    copy = Installation(folder, database_url)
    copy.cast = seed.cast
    return copy


@pytest.fixture
def on_sqlite(sqlite_seed, tmp_path):
    """An installation in which four annotators have a sheet each."""
    return copy_of(sqlite_seed, tmp_path / "sqlite")


@pytest.fixture
def on_postgres(postgres_seed, cluster, tmp_path):
    return copy_of(
        postgres_seed, tmp_path / "postgres", cluster.new_database(like=postgres_seed.database_url)
    )


@pytest.fixture(params=["on_sqlite", "on_postgres"])
def on_either(request):
    return request.getfixturevalue(request.param)
