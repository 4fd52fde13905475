"""Text that people read must be marked, or it would stay English without any catalogue noticing."""

import ast
import re

from django.apps import apps
from django.forms import BaseForm
from django.urls import get_resolver
from django.utils.functional import Promise
from lxml import html

from tests.catalogue import ROOT

SAME_IN_GERMAN = re.compile(r"\b(Satzwerk|CSV|SVG|LaTeX|JSON|API|F1)\b")
READ_ATTRIBUTES = ("title", "alt", "placeholder", "aria-label", "label", "data-confirm")
TEMPLATE_CODE = re.compile(
    r"{% (blocktranslate|blocktrans|comment)\b.*?{% end\1 %}"
    r"|{% block (?:width|guidelines_open|form_id) %}[\w-]*"
    r"|&amp;\w+=|{%.*?%}|{{.*?}}|{#.*?#}",
    re.DOTALL,
)
SHOWN_LITERAL = re.compile(
    r'(?:\|(?:default|yesno):|\b(?:text|subject|caption|title)=)"([^"]*)"|(\|pluralize)'
)
STRING = r'"(?:[^"\\\n]|\\.)*"'
SCRIPT_SKIPPED = rf"//.*|/\*[\s\S]*?\*/|\bt\(\s*{STRING}|\btn\(\s*{STRING},\s*{STRING}"
SHOWS_TEXT = re.compile(
    r"Refused|Conflict|PermissionDenied|(Satzwerk|Format|Validation)Error|NoDocument"
    r"|messages\.\w+|warn|log|record|enqueue|(\w+\.)?(progress|add_error)"
)
# What only the terminal, the server's log or the API's reference shows stays English.
FOR_THE_TERMINAL = re.compile(
    r"/management/|/migrations/|command|/backup|/database.py|/whole_files.py"
    r"|/thesis_corpus.py|/training_corpora.py|projects/access.py"
)
# Their templates write the labels, or nobody sees them.
NEVER_SHOWN = ("ExportForm.", "AuditForm.", "WordsForm.", "MetadataForm.any_of", "TableForm.key")
NEVER_SHOWN += ("exchange.Upload.state", "documents.MetaValue.type", "learning.RunSummary.state")


def has_words(text):
    return bool(re.search(r"[A-Za-z]{2}", SAME_IN_GERMAN.sub("", text)))


def unmarked_in_template(source):
    code = " ".join(re.findall(r"{%.*?%}|{{.*?}}", source))
    texts = ["".join(groups) for groups in SHOWN_LITERAL.findall(code)]
    page = html.document_fromstring(f"<div>{TEMPLATE_CODE.sub(' ', source)}</div>")
    texts += page.xpath("//text()[not(ancestor::code or ancestor::kbd or ancestor::*[@translate='no'])]")
    texts += [value for name in READ_ATTRIBUTES for value in page.xpath(f"//@{name}")]
    return [text.strip() for text in texts if has_words(text)]


def unmarked_in_script(source):
    strings = re.findall(rf"{SCRIPT_SKIPPED}|({STRING}|`[^`\n]*`)", source)
    return [string for string in strings if re.match(r". ?[A-Z][a-z]+[ ,:.…]", string)]


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def unmarked_in_python(source):
    found = []
    writes_server_log = ("def log(" in source and "logger." in source) or "import administer, log" in source
    titles = () if "rest_framework" in source else ("label", "help_text", "empty_label")
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call):
            shown = [word.value for word in call.keywords if word.arg in titles]
            name = ast.unparse(call.func)
            if SHOWS_TEXT.fullmatch(name) and not (name == "log" and writes_server_log):
                shown += call.args
            for node in shown:
                parts = node.values if isinstance(node, ast.JoinedStr) else [node]
                text = "".join(part.value for part in parts if is_text(part))
                if has_words(text) and (" " in text or text.istitle()):
                    found.append(text)
    return found


def findings(check, *patterns):
    paths = (path for pattern in patterns for path in sorted(ROOT.glob(pattern)))
    sources = {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    assert sources
    return {
        name: found
        for name, source in sources.items()
        if not FOR_THE_TERMINAL.search(name) and (found := check(source))
    }


def test_no_template_holds_unmarked_text():
    planted = '<p title="Hint">{% translate "Yes" %} or {{ a|default:"nobody" }}</p>'
    assert unmarked_in_template(planted) == ["nobody", "or", "Hint"]
    assert findings(unmarked_in_template, "templates/**/*.*") == {}


def test_no_script_holds_an_unmarked_sentence():
    assert unmarked_in_script('hint(t("Not saved.")); hint(`Try ${again}`);') == ["`Try ${again}`"]
    assert findings(unmarked_in_script, "static/js/**/*.js") == {}


def test_no_error_notice_or_line_of_history_is_unmarked():
    assert unmarked_in_python('raise Refused(f"No {x}.", "stale")\nwarn(_("Is marked."))') == ["No ."]
    assert findings(unmarked_in_python, "annotator/**/*.py", "segmenters/**/*.py") == {}


def test_no_field_or_choice_is_named_after_its_english_identifier():
    assert get_resolver().url_patterns  # imports every view, and so every form

    def descendants(form):
        return [form, *(found for child in form.__subclasses__() for found in descendants(child))]

    unnamed = [
        f"{form.__name__}.{name}"
        for form in descendants(BaseForm)
        if form.__module__.startswith("annotator.")
        for name, field in form.base_fields.items()
        if not field.widget.is_hidden and not isinstance(field.label, Promise)
    ]
    unnamed += [
        f"{field}: {title}"
        for model in apps.get_models()
        for field in model._meta.fields
        for _, title in field.choices or []
        if not isinstance(title, Promise)
    ]
    assert [name for name in unnamed if not name.startswith(NEVER_SHOWN)] == []
