"""Model-written decisions with spans, links and a coding form, from a small grammar."""

import random
import re

from segmenters.text.record import Record
from segmenters.text.scheme import FIELDS, SPANS, FieldSpec, LabelSpec, LayerSpec


def options(*names):
    return [*map(LabelSpec, names)]


SCHEME = {
    "entity": LayerSpec(
        "entity", SPANS, labels=options("statute", "court", "unused"), links=options("applies")
    ),
    "coding": LayerSpec(
        "coding",
        FIELDS,
        fields=[
            FieldSpec("outcome", "choice", options=options("granted", "denied", "moot")),
            FieldSpec("rights", "choices", options=options("art-5", "art-12", "art-14")),
            FieldSpec("dissent", "yes_no"),
            FieldSpec("intensity", "scale", options=options("loose", "medium", "strict")),
            FieldSpec("amount", "number", when=("outcome", "granted")),
            FieldSpec("judges", "number"),
            FieldSpec("filed", "date"),
            FieldSpec("remark", "text"),
            FieldSpec("never", "yes_no"),
        ],
    ),
}
RULES = {"words": ["court: BGH; *gericht"], "rules": [r"statute: § \d+( Abs\. \d)? (BGB|ZPO)"]}

_MARKED = re.compile(r"\[(\w+) ([^\]]*)\]")
_PLAIN = ["Die Klägerin betreibt eine Buchhandlung.", "Das Ziel ist legitim.", "Die Behörde schwieg."]


def record_of(name, marked):
    """From "so [court BGH]". A court applies the statute that follows it on its line."""
    text, spans, read = "", [], 0
    for match in _MARKED.finditer(marked):
        text += marked[read : match.start()]
        spans.append((len(text), len(text) + len(match[2]), match[1]))
        text, read = text + match[2], match.end()
    links = [(at, at + 1, "applies") for at, span in enumerate(spans[:-1]) if span[2] == "court"]
    return Record(name, text + marked[read:], spans={"entity": spans}, links={"entity": links})


def decision(number):
    chance = random.Random(number)

    def statute():
        part, code = chance.choice(["", " Abs. 2"]), chance.choice(["BGB", "ZPO"])
        return f"[statute § {chance.randint(1, 9)}{part} {code}]"

    lines = [
        *(f"Das [court {court}] wendet {statute()} an." for court in ("Landgericht", "Amtsgericht", "BGH")),
        *(f"Nach {statute()} ist sie zulässig." for _ in range(2)),
        *_PLAIN,
    ]
    chance.shuffle(lines)
    return record_of(f"decision-{number}", "\n".join([f"Urteil {number}", *lines]))


def coded(number):
    chance = random.Random(number)
    granted, dissent, rights = (
        number % 2 == 0,
        number % 3 == 0,
        [["art-5"], ["art-12"], ["art-5", "art-12"], []],
    )
    values = {
        "outcome": "granted" if granted else "denied",
        "rights": chance.choice(rights),
        "dissent": dissent,
        "intensity": chance.choice(["loose", "strict"]),
        "judges": 8 if dissent else 3,
        "filed": f"2019-03-{chance.randint(10, 28)}",
        "remark": "gelesen",
    }
    sentences = [
        f"Die Klage ging am {values['filed'][-2:]}. März 2019 ein.",
        f"Der Bescheid vom {chance.randint(1, 28)}.1.2019 nennt {chance.randint(1, 90)} Zeugen.",
        *({"art-5": "Die Meinung ist frei.", "art-12": "Der Beruf leidet."}[one] for one in values["rights"]),
        {"loose": "Willkür genügt hier.", "strict": "Strenge Prüfung tut not."}[values["intensity"]],
        "Ein Sondervotum folgt." if dissent else "Alle stimmen zu.",
    ]
    if granted:
        values["amount"] = chance.randint(1, 9) * 1000 + 0.5
        sentences.append(f"Sie hat Erfolg und erhält {int(values['amount'] // 1000)}.000,50 Euro.")
    else:
        sentences.append("Sie wird abgewiesen.")
    return Record(f"coded-{number}", " ".join(sentences), values={"coding": values})


TRAIN, TEST = [*map(decision, range(6))], [*map(decision, range(6, 8))]
CODED, CODED_TEST = [*map(coded, range(36))], [*map(coded, range(36, 48))]
