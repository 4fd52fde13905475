"""The child process of `crf.train`. It reads the job in its working folder and prints progress as JSON."""

import json
import os
from itertools import islice
from pathlib import Path
from typing import Any

import pycrfsuite

from segmenters.method import Point, Training
from segmenters.sentences import crf_features
from segmenters.sentences.crf import END, FILE, INSIDE, JOB
from segmenters.sentences.examples import examples
from segmenters.text.record import Record

_READING = 0.2  # the share of the time that goes into features


def _report(fraction: float, point: Point | None = None) -> None:
    try:
        print(json.dumps([fraction, point]), flush=True)
    except OSError:
        os._exit(1)  # the parent has gone, and an exception would not get through crfsuite


class _Trainer(pycrfsuite.Trainer):
    def message(self, message: str) -> None:
        if self.logparser.feed(message) == "iteration":
            last: dict[str, Any] = self.logparser.last_iteration
            done = _READING + (1 - _READING) * last["num"] / self.get("max_iterations")
            _report(done, {"step": last["num"], "loss": last["loss"]})


def main() -> None:
    job = json.loads(Path(JOB).read_text())
    settings = job["settings"]
    records = [Record("", text, boundaries=boundaries) for text, boundaries in job["documents"]]
    features = crf_features.parse(settings["features"])
    trainer = _Trainer()
    for done, example in enumerate(examples(Training(records, settings))):
        labels = (END if is_boundary else INSIDE for is_boundary in example.is_boundary)
        for sequence in crf_features.sequences(example.tokens, example.centres, features):
            _report(_READING * done / len(records))
            trainer.append(sequence, list(islice(labels, len(sequence))))
    trainer.set_params({"c1": settings["l1"], "c2": settings["l2"], "max_iterations": settings["iterations"]})
    trainer.train(FILE)


if __name__ == "__main__":
    main()
