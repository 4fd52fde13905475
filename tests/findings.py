"""A corpus whose truth is known, and short ways to code it and to ask about it."""

from annotator.annotation.blindness import glance
from annotator.curation.filtering import matching
from annotator.documents.filters import Filter
from annotator.findings.estimates.gathering import report_on
from annotator.findings.estimates.question import Question
from annotator.findings.samples.services import draw_sample
from annotator.kinds.fields.form import Form
from annotator.learning.applying.uploaded import add_sheets, uploaded_run
from annotator.projects.layers import add_scheme
from tests import coding


def is_granted(number):
    return number % 3 == 0


class Corpus:
    """Documents d0 and on, of the years 2000 to 2011. Every third is granted, every fourth of the BGH."""

    def __init__(self, study, count=60, top_court="BGH"):
        add_scheme(study.manager, coding.scheme())
        self.study, self.manager, self.layer = study, study.manager, study.layer("coding")
        self.documents, self.top_court = [], top_court
        self.add(count)

    def line(self, number):
        meta = {"year": 2000 + number // 5 % 12, "court": "AG" if number % 4 else self.top_court}
        return {"name": f"d{number}", "text": f"Urteil Nummer {number}.", "meta": meta}

    def add(self, count):
        first = len(self.documents)
        self.documents += self.study.load(*map(self.line, range(first, first + count)))

    def draw(self, size, seed=1, **options):
        return draw_sample(self.manager, f"Sample {seed}", size, seed, **options)

    def drawn(self, sample):
        found = matching(glance(self.manager), Filter(sample=sample.pk))
        return sorted(int(document.name[1:]) for document in found)

    def answers(self, number):
        return {"outcome": "granted", "amount": number} if is_granted(number) else {"outcome": "denied"}

    def code(self, numbers, answers=None):
        self.study.load(
            *(self.line(n) | {"values": {"coding": (answers or self.answers)(n)}} for n in numbers)
        )

    def run(self, numbers=None, name="Model"):
        """It misses every fourth that is granted."""
        run, form = uploaded_run(self.manager, self.layer, name), Form(self.layer.definition())
        said = {n: self.answers(n if n % 4 else 1) for n in numbers or range(len(self.documents))}
        marks = {n: [form.mark(*answer) for answer in answers.items()] for n, answers in said.items()}
        add_sheets(self.manager, run, [(self.documents[n], marks[n], None) for n in marks])
        return run

    def field(self, name):
        return self.layer.labels.get(name=name, role="field")

    def question(self, sample=None, run=None, by=(), outcome=None):
        field = self.field("outcome")
        outcome = outcome or f"any:{field.pk}={field.options.get(name='granted').pk}"
        return Question(self.layer.pk, outcome, sample and sample.pk, run and run.pk, tuple(by))

    def report(self, *parts, member=None, **options):
        return report_on(member or self.manager, self.question(*parts, **options))
