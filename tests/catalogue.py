"""Finds the marked strings. As `make messages`, it updates and compiles the catalogues."""

import re
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "annotator" / "locale" / "de" / "LC_MESSAGES"
SOURCES = {
    "django": ["annotator/**/*.py", "segmenters/**/*.py", "templates/**/*.*"],
    "djangojs": ["static/js/**/*.js"],
}
PYTHON_MARKERS = DEFAULT_KEYWORDS | {
    **dict.fromkeys(["gettext_lazy", "gettext_noop", "phrase"]),
    **dict.fromkeys(["ngettext_lazy", "nphrase"], (1, 2)),
    "pgettext_lazy": DEFAULT_KEYWORDS["pgettext"],
}


def _marked(path):
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".js":
        options = {"jsx": False, "parse_template_string": True}
        return extract("javascript", BytesIO(source.encode()), {"t": None, "tn": (1, 2)}, options=options)
    if path.suffix != ".py":
        # Django overlooks a _("…") among the values of a blocktranslate.
        values = re.findall(r'_\("[^"]*"\)', " ".join(re.findall(r"{% blocktrans.*?%}", source)))
        source = f"[{templatize(source)} {' '.join(values)}]"  # in brackets, indentation means nothing
    return extract("python", BytesIO(source.encode()), PYTHON_MARKERS)


def marked_strings(domain):
    """Each marked string as (context, text or (singular, plural), file)."""
    for pattern in SOURCES[domain]:
        for path in sorted(ROOT.glob(pattern)):
            for _, text, _, context in _marked(path):
                yield context, text, path.relative_to(ROOT).as_posix()


def read(domain):
    with (FOLDER / f"{domain}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


def compiled(catalogue):
    file = BytesIO()
    write_mo(file, catalogue)
    return file.getvalue()


def update(domain):
    """Keep the translations that are still used, and add an empty entry for each new string."""
    old = read(domain)
    date = datetime(2026, 1, 1, tzinfo=UTC)  # fixed, so that an update without news changes no file
    new = Catalog("de", header_comment="# German. The glossary is in docs/translating.md.", fuzzy=False)
    new.project, new.version, new.creation_date, new.revision_date = "Satzwerk", "", date, date
    new.last_translator = new.language_team = new.msgid_bugs_address = "Satzwerk"
    for context, text, file in marked_strings(domain):
        known = old.get(text, context)
        if known and known.id == text:
            flags = known.flags & {"fuzzy"}
            new.add(
                text, known.string, [(file, 0)], flags, user_comments=known.user_comments, context=context
            )
        else:
            new.add(text, None, [(file, 0)], context=context)
    with (FOLDER / f"{domain}.po").open("wb") as file:
        write_po(file, new, width=110, include_lineno=False)
    (FOLDER / f"{domain}.mo").write_bytes(compiled(read(domain)))
    return [message for message in new if message.id and not is_translated(message)]


def is_translated(message):
    return not message.fuzzy and all(message.string if message.pluralizable else [message.string])


if __name__ == "__main__":
    for name in SOURCES:
        print(f"{(FOLDER / name).relative_to(ROOT)}.po: {len(update(name))} left to translate")
