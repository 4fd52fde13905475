"""Small files and random records for these tests. All their text is model-written."""

import io
import unicodedata
import zipfile

from hypothesis import strategies as st

from annotator.formats.options import Options
from annotator.formats.reading import read_bytes, read_files
from annotator.formats.writing import FORMATS
from segmenters.text.record import PROVENANCES, SENTENCES, PinRecord, Record, SheetRecord
from segmenters.text.scheme import MULTI, LayerSpec
from segmenters.text.words import Words

SCHEME = {name: LayerSpec(name, MULTI) for name in ("part", "Stufen ä")}


def read(name, data, warnings=None, **options):
    data = data.encode() if isinstance(data, str) else data
    return read_bytes(name, data, ([] if warnings is None else warnings).append, Options(**options))


def one(name, data, warnings=None, **options):
    [record] = read(name, data, warnings, **options)
    return record


def error_of(name, data, **options):
    [result] = read_files([(name, data.encode() if isinstance(data, str) else data)], Options(**options))
    assert not result.records
    return result.error


def exported(name, records):
    return b"".join(FORMATS[name].write(iter(records), SCHEME))


def reimported(name, records):
    return read(f"export{FORMATS[name].suffix}", exported(name, records))


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in members.items():
            package.writestr(name, data)
    return file.getvalue()


def sentences(record, boundaries=None):
    words = Words(record.text)
    gaps = words.gaps(record.boundaries if boundaries is None else boundaries)
    return [record.text[start:end] for start, end in words.sentences(gaps)]


def settled_sentences(record):
    return sentences(record, [at for at, is_cut in record.settled.items() if is_cut])


def before_joins(record):
    """The word in front of each gap that is settled to be no boundary."""
    return [record.text[:at].split()[-1] for at, is_cut in sorted(record.settled.items()) if not is_cut]


def quoted(record, spans):
    return [(record.text[start:end], *rest) for start, end, *rest in spans]


def headings(record):
    return quoted(record, record.outline)


_WORDS = ["Klage", "zulässig", "1", "Abs", "Ge\u00adsetz", "q\u0308x", "𝔄rt", "_x000D_", "=SUMME", "NA", "#N"]
_GAPS = [
    " ",
    ". ",
    ".\n",
    "\n\n- ",
    "; ",
    ", ",
    '." ',
    " 😀 ",
    "\t",
    "\u00a0",
    "\u2028",
    " § ",
    ".(",
    " | ",
    "  ",
]
_GAPS += [" '+", " <&> ", "\\n", "\n@", "\x85"]
_LABELS = st.sampled_from(["merits", "Zweck ä", "=1", 'a,"b"'])


@st.composite
def records(draw, name="urteil", whole_sentences=False, controls=True):
    """A record with gold. With `whole_sentences`, each label span is one sentence."""
    gaps = st.sampled_from([*_GAPS, "\f"] if controls else _GAPS)
    pairs = draw(st.lists(st.tuples(st.sampled_from(_WORDS), gaps), min_size=1, max_size=10))
    text = draw(st.sampled_from(["", "\n ", "„"])) + "".join(word + gap for word, gap in pairs)
    record = Record(name, unicodedata.normalize("NFC", text))
    record.boundaries = draw(_boundaries(record.text))
    words = Words(record.text)
    for layer in draw(st.sets(st.sampled_from(list(SCHEME)))):
        if whole_sentences:
            spans = st.sampled_from(words.sentences(words.gaps(record.boundaries)))
            record.labels[layer] = sorted(
                (*span, label) for span, label in draw(st.sets(st.tuples(spans, _LABELS)))
            )
        else:
            record.labels[layer] = draw(_label_spans(record.text))
    return record


def _boundaries(text):
    return st.lists(st.integers(0, len(text)), max_size=5).map(Words(text).boundaries)


def _label_spans(text):
    words = Words(text)
    index = st.integers(0, len(words) - 1)
    span = st.tuples(index, index, _LABELS).map(
        lambda drawn: (int(words.starts[min(drawn[:2])]), int(words.ends[max(drawn[:2])]), drawn[2])
    )
    return st.sets(span, max_size=3).map(sorted)


@st.composite
def full_records(draw):
    """A record that uses every field."""
    record = draw(records())
    cuts, spans = _boundaries(record.text), _label_spans(record.text)
    record.meta = draw(
        st.dictionaries(st.sampled_from(["type", "fold"]), st.integers() | st.none() | _LABELS)
    )
    for annotator in sorted(draw(st.sets(st.sampled_from(["a1", "a2"])))):
        for round_name in draw(st.sampled_from([[None], ["pilot", "main"]])):
            record.sheets.append(SheetRecord(annotator, "part", labels=draw(spans), round=round_name))
        record.sheets.append(SheetRecord(annotator, SENTENCES, draw(cuts), [], "main", 2, "rules"))
    scope = st.none() | spans.map(lambda found: sorted({span[:2] for span in found}))
    record.pins = [PinRecord("main", "part", draw(st.none() | cuts), draw(scope))]
    record.outline = sorted((start, end, 2) for start, end, _ in draw(spans))
    record.settled = {at: draw(st.booleans()) for at in draw(cuts)}
    record.suggested = {"part": draw(spans)}
    for layer, marks in {SENTENCES: record.boundaries, **record.labels}.items():
        record.provenance[layer] = [draw(st.sampled_from(PROVENANCES)) for _ in marks]
    return record
