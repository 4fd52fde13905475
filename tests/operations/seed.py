"""`python -m tests.operations.seed N` gives an empty installation a class of N, and prints who has what.

With `train` in place of N, it queues a training on the project's gold and prints the job's id. With `run`, it
adds 1,000 short documents and queues a run over them.
"""

import json
import random
import sys

import django

SUBJECTS = ["Die Klägerin", "Der Beklagte", "Das Gericht", "Die Behörde", "Der Senat"]
PREDICATES = ["beruft sich auf § {} Abs. 2 BGB.", "rügt Art. {} GG.", "folgt dem nicht (vgl. Rn. {})."]


def record(name, sentences):
    """A line of the corpus format: a made-up text with its gold."""
    draw, text, spans = random.Random(name), "", []
    for _ in range(sentences):
        sentence = f"{draw.choice(SUBJECTS)} {draw.choice(PREDICATES).format(draw.randrange(1, 999))}"
        spans.append([len(text), len(text) + len(sentence)])
        text += sentence + draw.choice("    \n")
    return {"name": name, "text": text, "sentences": spans}


def corpus(prefix, documents, sentences):
    return "".join(json.dumps(record(f"{prefix}-{n}", sentences)) + "\n" for n in range(documents)).encode()


def seed(size):
    from annotator.core.database import prepare
    from annotator.documents.texts import words_of
    from annotator.projects.models import Role
    from tests.study import Study, client_of

    def session(member):
        return client_of(member).cookies["sessionid"].value

    prepare()
    study = Study()
    people = [study.add(f"person-{n}", Role.ANNOTATOR) for n in range(size)]
    study.load(*({"name": f"text-{n}", "text": record(f"text-{n}", 600)["text"]} for n in range(size)))
    annotators = []
    for sheet in study.round(*people, annotators_each=1).sheets.all():
        words = words_of(sheet.document)
        places = words.offsets(list(range(1, len(words))))
        annotators.append({"session": session(sheet.member), "sheet": sheet.pk, "places": places})
    return {
        "project": study.project.pk,
        "layer": study.sentences.pk,
        "manager": session(study.manager),
        "annotators": annotators,
    }


def train():
    from annotator.learning.training.services import Order, request_training
    from annotator.projects.layers import sentence_layer
    from annotator.projects.models import Member

    manager = Member.objects.get(is_manager=True)
    return request_training(manager, sentence_layer(manager.project), Order("Trained", "crf")).pk


def run():
    from annotator.core.database import prepare
    from annotator.documents.filters import Filter
    from annotator.documents.models import Document, Source
    from annotator.documents.texts import checksum
    from annotator.learning.applying.runs import start_run
    from annotator.projects.layers import sentence_layer
    from annotator.projects.models import Member

    prepare()
    manager, texts = Member.objects.get(is_manager=True), [record(str(n), 2)["text"] for n in range(1000)]
    documents = Document.objects.bulk_create(
        Document(
            project=manager.project,
            name=f"short-{n}",
            checksum=checksum(text),
            fingerprint=checksum(text),
            length=len(text),
            word_count=len(text.split()),
        )
        for n, text in enumerate(texts)
    )
    Source.objects.bulk_create(Source(one.pk, text=text) for one, text in zip(documents, texts, strict=True))
    return start_run(manager, sentence_layer(manager.project), "rules", Filter(name="short")).job_id


if __name__ == "__main__":
    django.setup()
    queue = {"train": train, "run": run}.get(sys.argv[1])
    print(json.dumps(queue() if queue else seed(int(sys.argv[1]))))
