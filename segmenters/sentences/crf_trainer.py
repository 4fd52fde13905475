"""The child process of `crf.train`."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from segmenters import crfsuite
from segmenters.method import Training
from segmenters.sentences import crf_features
from segmenters.sentences.crf import END, INSIDE
from segmenters.sentences.examples import examples
from segmenters.text.record import Record


def _sequences(job: dict[str, Any]) -> Iterator[tuple[float, Sequence[Any], list[str]]]:
    records = [Record("", text, boundaries=boundaries) for text, boundaries in job["documents"]]
    features = crf_features.parse(job["settings"]["features"])
    for done, example in enumerate(examples(Training(records, job["settings"]))):
        labels = (END if is_boundary else INSIDE for is_boundary in example.is_boundary)
        for sequence in crf_features.sequences(example.tokens, example.centres, features):
            yield done / len(records), sequence, list(islice(labels, len(sequence)))


if __name__ == "__main__":
    job = crfsuite.read_job()
    crfsuite.fit(_sequences(job), job["settings"])
