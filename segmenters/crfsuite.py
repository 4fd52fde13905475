"""Using python-crfsuite safely: it trains in a child process, and a model is checked before it is opened."""

import json
import os
import struct
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pycrfsuite

from segmenters.method import Files, Point, Progress, Settings
from segmenters.sentences import programs
from segmenters.translation import gettext as _

FILE = "model.crfsuite"

_JOB = "job.json"
_READING = 0.2  # the share of the time that goes into features


def checked(model: bytes) -> bytes:
    """crfsuite trusts its file, and crashes the process on a truncated one. Keep the bytes while in use."""
    magic, size, _, _, _, labels = struct.unpack_from("<4sI4sIII", model)
    if magic != b"lCRF" or size != len(model) or not labels:
        raise ValueError("not a whole crfsuite model")
    return model


def train_in_child(module: str, job: dict[str, Any], progress: Progress) -> Files:
    """Run a module that calls `read_job` and `fit`. crfsuite holds the GIL and cannot be interrupted."""

    def report(line: str) -> None:
        if line.startswith("["):
            fraction, point = json.loads(line)
            message = _("Iteration {step}").format(step=point["step"]) if point else _("Extracting features")
            progress(fraction, message, point)

    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / _JOB).write_text(json.dumps(job))
        search_path = os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
        command = [sys.executable, "-m", module]
        programs.run(_("The CRF's training"), command, folder, report, {"PYTHONPATH": search_path})
        return {FILE: (folder / FILE).read_bytes()}


def read_job() -> dict[str, Any]:
    return json.loads(Path(_JOB).read_text())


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


def fit(sequences: Iterable[tuple[float, Sequence[Any], list[str]]], settings: Settings) -> None:
    """In the child: learn from (the share read so far, features, labels), and write the model."""
    trainer = _Trainer()
    for read, features, labels in sequences:
        _report(_READING * read)
        trainer.append(features, labels)
    trainer.set_params({"c1": settings["l1"], "c2": settings["l2"], "max_iterations": settings["iterations"]})
    trainer.train(FILE)
