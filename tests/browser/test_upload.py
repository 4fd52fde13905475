from playwright.sync_api import expect

TABLE = """Fall;Wortlaut;Thema
A;Die Klage ist zulässig.;Prozess
A;Sie ist unbegründet.;Sache
B;Kosten folgen.;Kosten
"""


def test_a_manager_maps_a_table_imports_it_and_releases_it(study, page_of):
    page = page_of(study.manager)
    page.goto(study.url("upload/"))
    files = {"tabelle.csv": TABLE.encode("cp1252"), "leer.txt": b""}
    page.get_by_label("Files").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("row", name="leer.txt")).to_contain_text("the file is empty")
    page.get_by_label("Fall").select_option("document")
    page.get_by_label("Thema").select_option("labels")
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_text("2 documents were understood")).to_be_visible()
    assert not study.project.documents.exists()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("row", name="tabelle.csv")).to_contain_text("added 2 documents")
    assert study.export()[0]["labels"] == {"thema": [[0, 23, "Prozess"], [24, 44, "Sache"]]}

    page.get_by_role("link", name="Export and releases").click()
    page.get_by_role("link", name="Releases", exact=True).click()
    page.get_by_label("Name").fill("1.0")
    page.get_by_role("button", name="Make the release").click()
    with page.expect_download(timeout=60_000) as download:
        page.get_by_role("link", name="Download").click(timeout=60_000)
    assert download.value.suggested_filename == "study-1-0.zip"


def test_the_api_reference_works_under_the_content_security_policy(study, page_of):
    page = page_of(study.a)
    page.goto("/tokens/")
    page.get_by_role("link", name="API reference").click()
    page.get_by_text("/api/v1/segment/").click()
    expect(page.get_by_text("Nothing is stored.")).to_be_visible()
