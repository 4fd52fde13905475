"""The registry, the training call and model folders."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import segmenters
from segmenters import Record, SatzwerkError
from segmenters.scoring.folds import split
from segmenters.store import folders, registry
from segmenters.store.folders import Card, Model, fingerprint
from tests.library.sentence_samples import TRAIN, quick_train, trained

ROOT = Path(__file__).parents[2]


@pytest.fixture
def folder(tmp_path):
    segmenters.save(trained("punkt"), tmp_path / "model")
    return tmp_path / "model"


def edit_card(folder, **changes):
    card = folder / folders.CARD
    card.write_text(json.dumps(json.loads(card.read_bytes()) | changes))


def python(code, *search_path):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, *search_path)))}
    result = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


def test_listing_methods_and_the_default_model_import_nothing_heavy():
    code = (
        "import sys, segmenters\n"
        "[method.missing() for method in segmenters.methods().values()]\n"
        "segmenters.load().segment('Es gilt. Gut.')\n"
        "print({'django', 'torch', 'gensim', 'nltk', 'pycrfsuite', 'sklearn'} & set(sys.modules))"
    )
    assert python(code).stdout == "set()\n"


def test_an_installed_package_adds_a_method(tmp_path):
    pytest.importorskip("hatchling", reason="hatchling builds the example package")
    pytest.importorskip("pip", reason="pip installs the example package")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    example = ROOT / "docs" / "examples" / "satzwerk-signs"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path, example], check=True
    )
    code = (
        "import sys, segmenters\n"
        "print(segmenters.methods()['signs'].title, 'satzwerk_signs.method' in sys.modules)\n"
        "gold = segmenters.Record('a', 'Eins | Zwei', boundaries=[4])\n"
        "model = segmenters.train([gold], 'template+signs')\n"
        f"segmenters.save(model, {str(tmp_path / 'model')!r})\n"
        f"print(segmenters.load({str(tmp_path / 'model')!r}).strings('A. B | C'))"
    )
    assert python(code, tmp_path).stdout == "Signs False\n['A. B', '| C']\n"
    with pytest.raises(SatzwerkError, match="There is no method"):
        segmenters.load(tmp_path / "model")


def test_a_broken_package_leaves_the_other_methods_working(tmp_path):
    (info := tmp_path / "broken-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[satzwerk.methods]\nbroken = no_such_module:METHOD\n")
    result = python("import segmenters; print('crf' in segmenters.methods())", tmp_path)
    assert result.stdout == "True\n" and "broken cannot be loaded" in result.stderr


def test_a_missing_extra_is_named_and_the_best_method_does_without(monkeypatch):
    monkeypatch.setattr("segmenters.method.find_spec", lambda name: name != "torch")
    with pytest.raises(SatzwerkError, match=r"pip install 'satzwerk\[neural\]'"):
        segmenters.train(TRAIN, "rnn")
    assert registry.best().name == "crf"


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"iteration": 5}, "Its settings are: features, iterations"),
        ({"iterations": "5"}, "a whole number"),
        ({"iterations": True}, "a whole number"),
        ({"iterations": 0}, "at least 1"),
        ({"l1": float("nan")}, "a finite number"),
        ({"features": [5]}, "a list of texts"),
        ({"preset": "poem"}, "Its presets are: law, judgment"),
    ],
)
def test_a_faulty_setting_is_refused(settings, advice):
    with pytest.raises(SatzwerkError, match=advice):
        segmenters.train(TRAIN, "crf", settings)


@pytest.mark.parametrize(
    ("name", "advice"), [("crf", "must be trained first"), ("nothing", "one of: .*rules")]
)
def test_a_name_that_is_no_model_gets_advice(name, advice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SatzwerkError, match=advice):
        segmenters.load(name)


def test_a_label_model_is_not_taken_for_a_segmenter():
    with pytest.raises(SatzwerkError, match="Use it with `label`"):
        segmenters.load(Model(Card("svc", "labels", "part")))


def test_only_a_method_that_can_fine_tunes():
    with pytest.raises(SatzwerkError, match="cannot fine-tune"):
        segmenters.train(TRAIN, start=trained("punkt"))


def test_the_card_tells_data_settings_and_held_out_scores():
    card = quick_train("crf", {"l2": 1}, [*TRAIN, Record("bare", "Ohne Gold.")], seed=3, hold_out=0.2).card
    assert (card.method, card.seed, card.settings["l2"], card.data["documents"]) == ("crf", 3, 1, 8)
    assert sum(card.has_seen(record.text) for record in TRAIN) == 8
    assert card.scores["held_out"]["documents"] == 2 and card.scores["held_out"]["strict_f1"] > 0.9


@pytest.mark.parametrize(
    ("damage", "advice"),
    [
        (
            lambda folder: (folder / "punkt.json").write_text("{}"),
            "does not match its checksum.*train it anew",
        ),
        (lambda folder: (folder / "punkt.json").unlink(), "punkt.json is missing"),
        (lambda folder: (folder / "card.json").unlink(), "Name a folder that `train` wrote"),
        (lambda folder: (folder / "card.json").write_text('{"format": 1, "meth'), "cannot be read"),
        (lambda folder: (folder / "card.json").write_text("[]"), "cannot be read"),
        (lambda folder: edit_card(folder, format=2), "Update Satzwerk"),
        (lambda folder: edit_card(folder, settings=[]), "wrong type"),
        (lambda folder: edit_card(folder, files={}), "do not fit"),
        (lambda folder: edit_card(folder, files={"../other.json": ""}), "unknown kind of model or file"),
    ],
)
def test_a_damaged_folder_says_what_to_do(folder, damage, advice):
    damage(folder)
    with pytest.raises(SatzwerkError, match=advice):
        segmenters.load(folder)


def test_a_model_cannot_hold_a_pickle(tmp_path):
    with pytest.raises(SatzwerkError, match="cannot hold"):
        segmenters.save(Model(Card("rules"), {"model.pkl": b""}), tmp_path / "model")


def test_saving_replaces_a_model_and_nothing_else(folder):
    segmenters.save(trained("rules"), folder)
    assert [path.name for path in folder.parent.rglob("*")] == ["model", "card.json"]
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(SatzwerkError, match="new or empty folder"):
        segmenters.save(trained("punkt"), folder)
    assert folders.read_card(folder).method == "rules"


def test_a_failed_save_keeps_the_earlier_model_and_leaves_no_half(folder, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    for destination in (folder, folder.with_name("new")):
        with pytest.raises(OSError, match="No space"):
            segmenters.save(trained("rules"), destination)
    assert list(folder.parent.iterdir()) == [folder]
    assert folders.read(folder) == trained("punkt")


def test_a_copy_in_other_white_space_counts_as_the_same_text():
    records = [
        Record(str(n), text, {"fold": n})
        for n, text in enumerate(["Er kam.\nSie ging.", "Er kam. Sie ging.", "Neu."])
    ]
    assert Card("rules", texts=[fingerprint(records[0].text)]).has_seen(records[1].text)
    assert split(records, [0]) == ([records[2]], [records[0]])
