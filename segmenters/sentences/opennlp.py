"""Apache OpenNLP's sentence detector, run as the installed program."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from segmenters.base import Candidates, Segmenter, certain
from segmenters.errors import SatzwerkError
from segmenters.method import Files, Settings, Training
from segmenters.sentences import opennlp_model, programs
from segmenters.text.words import Words
from segmenters.translation import gettext as _

FILE = "opennlp.json"

# Java before 18 reads and writes in the locale's encoding.
_ENVIRONMENT = {"JAVA_TOOL_OPTIONS": "-Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -XX:+UseSerialGC"}
_ITERATION = re.compile(r"\s*(\d+):.*loglikelihood=(\S+)")
_SPACE = re.compile(r"[\s\x00-\x1f\ufeff]")
_NOT_ONE_JAVA_CHAR = re.compile("[\ud800-\udfff\U00010000-\U0010ffff]")


def _one_line(text: str) -> str:
    """The text as OpenNLP gets it, with every character still at its offset."""
    return _NOT_ONE_JAVA_CHAR.sub("_", _SPACE.sub(" ", text))


def _command(*arguments: str) -> list[str]:
    # File names are relative to the working folder, as the program's script splits its arguments at spaces.
    return [shutil.which("opennlp") or "opennlp", *arguments]


class OpenNlp(Segmenter):
    def __init__(self, archive: bytes) -> None:
        self.archive = archive

    def candidates(self, words: Words) -> Candidates:
        if len(words) < 2:
            return certain([])
        text = _one_line(words.text)
        with TemporaryDirectory() as folder:
            Path(folder, "model.bin").write_bytes(self.archive)
            result = subprocess.run(
                _command("SentenceDetector", "model.bin"),
                input=f"{text}\n",
                cwd=folder,
                env=programs.environment_with(_ENVIRONMENT),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        # It prints sentences, not offsets, and some versions print their log between them.
        ends = [0]
        for sentence in filter(None, map(str.strip, result.stdout.split("\n"))):
            start = ends[-1]
            while text.startswith(" ", start):
                start += 1
            if text.startswith(sentence, start):
                ends.append(start + len(sentence))
        if result.returncode or text[ends[-1] :].strip():
            raise SatzwerkError(
                _(
                    "OpenNLP did not return the text. Check that `opennlp` runs, and train the model "
                    "again if its version has changed. It said: {output}"
                ).format(output=result.stderr.strip()[-300:])
            )
        return certain(words.gaps(ends))


def train(training: Training) -> Files:
    iterations = training.settings["iterations"]

    def report(line: str) -> None:
        if match := _ITERATION.match(line):
            step = int(match[1])
            training.progress(
                step / iterations,
                _("Iteration {step}").format(step=step),
                {"step": step, "loss": -float(match[2])},
            )

    with TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "gold.txt").open("w", encoding="utf-8") as gold:
            for record in training.records:
                words, text = Words(record.text), _one_line(record.text)
                for start, end in words.sentences(words.gaps(record.boundaries or ())):
                    print(*text[start:end].split(), file=gold)
                print(file=gold)
        (folder / "parameters.txt").write_text(
            f"Algorithm=MAXENT\nIterations={iterations}\nCutoff={training.settings['cutoff']}\n"
        )
        arguments = [
            "-lang",
            "de",
            "-encoding",
            "UTF-8",
            "-data",
            "gold.txt",
            "-params",
            "parameters.txt",
            "-model",
            "model.bin",
        ]
        programs.run("OpenNLP", _command("SentenceDetectorTrainer", *arguments), folder, report, _ENVIRONMENT)
        return {FILE: json.dumps(opennlp_model.unpack((folder / "model.bin").read_bytes())).encode()}


def load(files: Files, settings: Settings) -> OpenNlp:
    return OpenNlp(opennlp_model.pack(json.loads(files[FILE])))
