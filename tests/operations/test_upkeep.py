import sqlite3
from contextlib import closing


def test_sqlite_has_statistics_after_an_import_and_open_connections_use_them(on_sqlite, tmp_path):
    def rows_known():
        return on_sqlite.sql(
            "SELECT max(CAST(stat AS INTEGER)) FROM sqlite_stat1 WHERE tbl = 'documents_document'"
        )

    def import_texts(numbers):
        lines = (f'{{"name": "new-{n}", "text": "Der Satz Nummer {n}."}}\n' for n in numbers)
        (tmp_path / "new.jsonl").write_text("".join(lines))
        on_sqlite.run("import_corpus", "Study", tmp_path / "new.jsonl")

    import_texts(range(100))
    assert rows_known() == [(104,)]
    with closing(sqlite3.connect(on_sqlite.folder / "satzwerk.sqlite3")) as web_process:
        before = web_process.execute("PRAGMA schema_version").fetchone()
        import_texts(range(100, 250))
        assert rows_known() == [(254,)]
        assert web_process.execute("PRAGMA schema_version").fetchone() > before  # so it reads them anew
