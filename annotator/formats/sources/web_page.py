"""A saved web page without the site around it. `write_html` also serves the HTML inside judgment XML."""

import re
from string import ascii_lowercase

from annotator.formats.checks import FormatError
from annotator.formats.sources.markup import Composer, Element, contents, plain, roman
from segmenters.text.record import Record
from segmenters.translation import gettext as _

_BLOCKS = re.compile(
    "p|div|br|hr|tr|table|caption|ul|ol|li|dl|dt|dd|blockquote|section|article|header|footer|aside|address|"
    "figure|figcaption|details|summary|center|main|pre|form|fieldset"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_NEVER_TEXT = [
    "script",
    "style",
    "noscript",
    "template",
    "svg",
    "iframe",
    "nav",
    "button",
    "select",
    "dialog",
]
_SITE_ROLES = {"navigation", "banner", "contentinfo", "search", "complementary", "menu", "menubar", "dialog"}
_SITE_NAMES = re.compile(
    r"(?:^|[\s_-])(?:nav|navi|navbar|navigation|menu|breadcrumbs?|sidebar|skiplinks?|sr-only|"
    r"cookie-?(?:banner|notice|bar|consent))(?:$|[\s_-])|^(?:header|footer|kopf|fuss\w*zeile|blaettern\w*)$",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# From the most telling to the least. The first is the Federal Constitutional Court's.
_CONTENT = ["//div[@class='c-decision']", "//main|//*[@role='main']", "//*[@id='content']", "//body"]
_ECLI = re.compile(r"ECLI:[A-Z]{2}:\w{1,7}:\d{4}:[\w.]*\w")
_MARGIN_NUMBER = re.compile(r"\d{1,4}")


def read(source: str, stem: str) -> Record:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(source.encode(), parser)
    if page is None:
        raise FormatError(_("the page is empty"))
    meta = {"title": plain(page.find("head/title"))}
    etree.strip_elements(page, *_NEVER_TEXT, "head", with_tail=False)
    if len(identifiers := set(_ECLI.findall(" ".join(page.itertext())))) == 1:
        meta["ecli"] = identifiers.pop()
    content = next(
        (found[0] for path in _CONTENT if len(found := page.xpath(path)) == 1 and plain(found[0])), page
    )
    half = len(plain(content)) / 2
    for element in list(content.iterdescendants("*")):
        # A wrapper around most of the text is not navigation, whatever its class says.
        if _belongs_to_site(element) and (element.tag in ("header", "footer") or len(plain(element)) <= half):
            element.clear(keep_tail=True)
    out = Composer()
    write_html(out, content)
    if not out.length:
        raise FormatError(
            _("the page holds no text, perhaps because a script loads it; print it to PDF instead")
        )
    return out.record(stem, meta)


def _belongs_to_site(element: Element) -> bool:
    if element.tag in ("header", "footer", "aside"):
        return next(element.iterancestors("article", "main", "section"), None) is None
    return bool(
        element.get("hidden") is not None
        or element.get("role") in _SITE_ROLES
        or _HIDDEN.search(element.get("style", ""))
        or _SITE_NAMES.search(element.get("class", ""))
        or _SITE_NAMES.search(element.get("id", ""))
    )


def write_html(out: Composer, element: Element, top_level: int = 1, keep_lines: bool = False) -> None:
    """Writes what is inside an element. Its `h1` gets the level `top_level`."""
    number = _whole(element.get("start"), 1)
    for item in contents(element):
        if isinstance(item, str):
            for index, line in enumerate(item.split("\n") if keep_lines else [item]):
                if index:
                    out.line()
                out.write(line)
        elif item.tag in _HEADINGS:
            with out.heading(_HEADINGS[item.tag] + top_level - 1):
                out.write(plain(item))
        elif item.tag == "sup":
            if item.find("a[@href]") is not None or element.get("href"):
                out.note_mark(plain(item).strip("[]()"))
            else:
                out.raised("".join(item.itertext()))
        elif _is_margin_number(item):
            out.margin_number(plain(item), plain(item.getnext()))
        elif _BLOCKS.fullmatch(item.tag):
            out.line()
            if item.tag == "li" and element.tag == "ol" and (len(item) or item.text):
                number = _whole(item.get("value"), number)
                out.marker(_list_number(number, element.get("type", "1")))
                number += 1
            write_html(out, item, top_level, keep_lines or item.tag == "pre")
            out.end_item()
        else:
            write_html(out, item, top_level, keep_lines)
            if item.tag in ("td", "th"):
                out.space()


def _is_margin_number(element: Element) -> bool:
    """A block that holds only a number, in front of another block."""
    return (
        element.tag in ("p", "dt", "div")
        and len(element) <= 1
        and element.getnext() is not None
        and bool(_MARGIN_NUMBER.fullmatch(plain(element)))
    )


def _whole(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and _MARGIN_NUMBER.fullmatch(attribute) else default


def _list_number(number: int, style: str) -> str:
    if style in ("a", "A"):
        signs = ""
        while number:
            number, letter = divmod(number - 1, len(ascii_lowercase))
            signs = ascii_lowercase[letter] + signs
    else:
        signs = roman(number) if style in ("i", "I") else str(number)
    return f"{signs.upper() if style.isupper() else signs}."
