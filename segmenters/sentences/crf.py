"""A linear-chain conditional random field (python-crfsuite) over the places where a sentence might end."""

import json
import os
import struct
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite

from segmenters.base import Candidates, Segmenter
from segmenters.method import Files, Settings, Training
from segmenters.sentences import crf_features, programs
from segmenters.sentences.examples import examples
from segmenters.text.tokens import Tokens
from segmenters.text.words import Words
from segmenters.translation import gettext as _

FILE = "model.crfsuite"
JOB = "job.json"
END, INSIDE = "end", "inside"


class Crf(Segmenter):
    def __init__(self, model: bytes, settings: Settings) -> None:
        # crfsuite trusts its file, and crashes the process on a truncated one.
        magic, size, _, _, _, labels = struct.unpack_from("<4sI4sIII", model)
        if magic != b"lCRF" or size != len(model) or not labels:
            raise ValueError("not a whole crfsuite model")
        self.model = model  # a tagger only points into these bytes
        self.features = crf_features.parse(settings["features"])
        self.everywhere = settings["everywhere"]

    def candidates(self, words: Words) -> Candidates:
        tokens = Tokens(words)
        gaps, centres = tokens.places(self.everywhere)
        tagger = pycrfsuite.Tagger()  # it holds the current sequence, so threads cannot share one
        probabilities: list[float] = []
        with tagger.open_inmemory(self.model):
            for sequence in crf_features.sequences(tokens, centres, self.features):
                tagger.set(sequence)
                probabilities += [tagger.marginal(END, at) for at in range(len(sequence))]
        return Candidates(gaps, np.clip(probabilities, 0.0, 1.0))


def train(training: Training) -> Files:
    """Train in a child process, since crfsuite holds the interpreter's lock and cannot be interrupted."""
    crf_features.parse(training.settings["features"])
    # With nothing to learn, crfsuite writes a model that crashes whoever uses it. This raises then.
    any(example.is_boundary.any() for example in examples(training))
    job = {
        "settings": training.settings,
        "documents": [(record.text, record.boundaries) for record in training.records],
    }

    def report(line: str) -> None:
        if line.startswith("["):
            fraction, point = json.loads(line)
            message = _("Iteration {step}").format(step=point["step"]) if point else _("Extracting features")
            training.progress(fraction, message, point)

    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / JOB).write_text(json.dumps(job))
        command = [sys.executable, "-m", "segmenters.sentences.crf_trainer"]
        search_path = os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
        programs.run(_("The CRF's training"), command, folder, report, {"PYTHONPATH": search_path})
        return {FILE: (folder / FILE).read_bytes()}


def load(files: Files, settings: Settings) -> Crf:
    return Crf(files[FILE], settings)
