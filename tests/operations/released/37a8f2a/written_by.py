"""Wrote the files beside it, run in a checkout of commit 37a8f2a. It imports that commit's modules.

The texts are model-written and the annotators simulated.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import django

HERE, WORK = Path(__file__).resolve().parent, Path(tempfile.mkdtemp())
PLACES = ["Marktplatz", "Bahnhof", "Rathaus", "Hafen", "Stadtpark", "Messegelände", "Dom"]
SENTENCES = [
    "Die Klägerin meldete eine Versammlung am {} an.",
    "Die Behörde verbot sie nach § 15 Abs. 1 VersG 🙂.",
    "Die Klage ist zulässig.",
    "Das Verbot dient dem Schutz der Anwohner; es ist dazu geeignet.",
    "Erforderlich ist es nicht, denn eine Auflage hätte genügt.",
    "Die Kosten trägt die Beklagte.",
]
PARTS = ["facts", "facts", "admissibility", "merits", "merits", "merits"]
MODELS = {  # folder: the flags of `train`
    "rules": "--method rules",
    "punkt": "--method template+punkt",
    "crf": "--method crf",
    "rnn": "--method rnn --set epochs=1 --set hidden_size=4 --set vector_size=4",
    "opennlp": "--method opennlp",
    "part-context": "--layer part --method context",
    "part-svc": "--layer part --method svc",
    "part-majority": "--layer part --method majority",
    "part-vectors": "--layer part --method svc-vectors --set vector_size=4",
    "part-bilstm": "--layer part --method bilstm-crf-vectors --set vector_size=4 --set epochs=1",
}


def record(number, gold=False):
    text, spans = "", []
    for sentence in SENTENCES:
        sentence = sentence.format(PLACES[number])
        spans.append([len(text), len(text) + len(sentence)])
        text += sentence + ("\n" if len(spans) == 3 else " ")
    line = {"name": f"urteil-{number}", "text": text.strip(), "meta": {"court": "VG", "year": 2010 + number}}
    parts = [[*span, part] for span, part in zip(spans, PARTS, strict=True)]
    return (line | {"sentences": spans, "labels": {"part": parts}} if gold else line), spans


def satzwerk(*arguments):
    return subprocess.check_output([sys.executable, "manage.py", *map(str, arguments)], text=True)


def pack(folder, name):
    with ZipFile(HERE / name, "w", ZIP_DEFLATED, compresslevel=9) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.suffix != ".lock" and path.name != "secret-key":
                archive.write(path, path.relative_to(folder))


def play(study):
    from annotator.curation import services as curation

    a, b, c, expert, layer = study.a, study.b, study.c, study.expert, study.sentences
    study.preset()
    documents = study.load(*(record(number, gold=number >= 4)[0] for number in range(7)))
    spans = [record(number)[1] for number in range(7)]
    ends = [[end for _, end in found[:-1]] for found in spans]
    slips = [[one.source.text.index(word) + len(word) for word in ("Abs.", "Anwohner;")] for one in documents]

    study.round(a, b, c, documents=[one.pk for one in documents[:3]])
    for document, right, (abbreviation, semicolon) in zip(documents[:3], ends, slips, strict=False):
        study.mark(a, *right, document=document)
        study.mark(b, *right, abbreviation, document=document)
        study.mark(c, *right[:-1], semicolon, document=document)
    # One is decided by hand with a change of mind, one by majority, and one stays under discussion.
    first, second, third, fourth = documents[:4]
    study.decide(first, (slips[0][0], True), reason="Ein Versehen")
    curation.undo(expert, first, layer)
    study.decide(first, (slips[0][0], False), reason="Abkürzung")
    study.decide(first, (slips[0][1], False), (ends[0][-1], True), expert=study.second_expert)
    curation.accept_majority(expert, second, layer, study.gold(second).revision)
    study.decide(third, (slips[2][0], False))
    curation.comment(expert, third, layer, slips[2][1], slips[2][1], "Trennt das Semikolon?")
    curation.comment(study.second_expert, third, layer, slips[2][1], slips[2][1], "Meines Erachtens nicht.")

    # The second round has one document again, and one on which a student is still at work.
    study.round(a, b, documents=[second.pk, fourth.pk])
    for person in (a, b):
        study.mark(person, *ends[1], document=second)
    study.mark(a, *ends[3], document=fourth)
    study.mark(b, *ends[3][:2], document=fourth, finish=False)

    part, steps = study.layer("part"), study.layer("steps")
    study.round(a, c, layer=part, documents=[first.pk])
    labels = [[*span, name] for span, name in zip(spans[0], PARTS, strict=True)]
    study.mark(a, *labels)
    study.mark(c, *labels[:2], [*spans[0][2], "merits"], *labels[3:])
    study.decide(first, (*spans[0][2], ["admissibility"]), layer=part, reason="Zulässigkeit")

    study.round(a, c, layer=steps, documents=[first.pk, documents[4].pk])  # within the merits only
    for number in (0, 4):
        agreed = [[*spans[number][3], "suitability"], [*spans[number][4], "necessity"]]
        study.mark(a, *agreed, [*spans[number][3], "legitimate-aim"], document=documents[number])
        study.mark(c, *agreed, document=documents[number])
    study.decide(first, (*spans[0][3], ["legitimate-aim", "suitability"]), layer=steps)


def answers(study):
    """What the API says to the manager, the expert and a student."""
    from annotator.curation.models import Gold
    from tests.study import client_of

    lists = [
        "",
        "members/",
        "documents/",
        "layers/",
        "guidelines/",
        "rounds/",
        "sheets/",
        "gold/",
        "releases/",
    ]
    asked = {
        study.manager: [f"/api/v1/projects/1/{route}" for route in lists],
        study.expert: [
            f"/api/v1/documents/{one.document_id}/gold/{one.layer_id}/" for one in Gold.objects.all()
        ],
        study.b: [f"/api/v1/sheets/{study.sheet(study.b).pk}/"],
    }
    found = {}
    for member, paths in asked.items():
        got = {path: client_of(member).get(path) for path in paths}
        found[member.user.username] = {
            path: one.json() for path, one in got.items() if one.status_code == 200
        }
    return found


def write():
    from annotator.database import prepare
    from django.conf import settings
    from django.contrib.sessions.models import Session
    from django.db import connection

    from annotator.exchange.releases import request_release
    from annotator.formats.writing import FORMATS
    from annotator.learning.training import Order, request_training
    from tests.study import Study, client_of, run_jobs

    settings.ALLOWED_HOSTS.append("testserver")
    prepare()
    study = Study()
    play(study)
    request_training(study.manager, study.sentences, Order("Stored", "crf", hold_out=0))
    request_release(study.manager, "First release")
    run_jobs()
    manager = client_of(study.manager)
    (HERE / "release.zip").write_bytes(manager.get("/api/v1/projects/1/releases/1/zip/").getvalue())
    (HERE / "scheme.json").write_bytes(manager.get("/projects/1/layers/export/").getvalue())
    expected = {"api": answers(study), "models": {}}
    request_training(study.manager, study.sentences, Order("Queued", "punkt", hold_out=0))
    Session.objects.all().delete()
    connection.cursor().execute("VACUUM")
    connection.close()
    pack(WORK / "data", "data-folder.zip")
    satzwerk("backup", HERE / "backup.zip")

    expected["agreement"] = json.loads(satzwerk("agreement", "Study", "--format", "json"))
    (HERE / "exports").mkdir(exist_ok=True)
    for name, export in FORMATS.items():
        satzwerk(
            "export_corpus", "Study", "--format", name, "--output", HERE / "exports" / (name + export.suffix)
        )
    satzwerk("export_corpus", "Study", "--annotators", "--output", HERE / "corpus.jsonl")

    gold = WORK / "gold.jsonl"
    gold.write_text("".join(json.dumps(record(number, gold=True)[0]) + "\n" for number in range(7)))
    for name, flags in MODELS.items():
        folder = WORK / "models" / name
        folder.parent.mkdir(exist_ok=True)
        satzwerk("train", *flags.split(), "--output", folder, gold)
        expected["models"][name] = output_of(folder)
    pack(WORK / "models", "models.zip")
    (HERE / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")


def output_of(folder):
    import segmenters
    from segmenters import labels

    text = "Die Klage ist nach § 4 Abs. 2 zulässig. Die Behörde verbot sie. Die Kosten trägt die Klägerin."
    if not folder.name.startswith("part"):
        return {
            "text": text,
            "found": [[*one] for one in map(astuple, segmenters.load(folder).segment(text))],
        }
    found = labels.load(folder).predict(segmenters.Record(name="new", text=text))
    return {"text": text, "found": [[one.start, one.end, one.probabilities] for one in found]}


def astuple(sentence):
    return sentence.start, sentence.end, sentence.confidence


if __name__ == "__main__":
    sys.path[0] = str(Path.cwd())
    os.environ.update(SATZWERK_DATA=str(WORK / "data"), DJANGO_SETTINGS_MODULE="annotator.settings")
    django.setup()
    write()
