"""A saved web page without the site around it. `write_html` also serves the HTML inside judgment XML."""

import re

from annotator.formats.checks import FormatError
from annotator.formats.sources.markup import Composer, Element, contents, plain
from annotator.formats.sources.web import decision
from annotator.formats.sources.web.styles import apply_style_sheets, is_hidden, list_markers
from segmenters.text.record import Record
from segmenters.translation import gettext as _

_BLOCKS = re.compile(
    "p|div|br|hr|tr|table|caption|ul|ol|li|dl|dt|dd|blockquote|section|article|header|footer|aside|address|"
    "figure|figcaption|details|summary|center|main|pre|form|fieldset"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_NEVER_TEXT = [
    "title",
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
    r"(?:^|[\s_-])(?:nav|navi|navbar|navigation|menu|breadcrumbs?|sidebar|skiplinks?|top-?links?|"
    r"sr-only|show-for-sr|aural|visually-?hidden|screen-?reader-text|"
    r"cookie-?(?:banner|notice|bar|consent))(?:$|[\s_-])|^(?:header|footer|kopf|fuss\w*zeile|blaettern\w*)$",
    re.IGNORECASE,
)
# From the most telling to the least. The first is the Federal Constitutional Court's.
_CONTENT = ["//div[@class='c-decision']", "//main|//*[@role='main']", "//*[@id='content']"]
_CLOSING = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_MARGIN_NUMBER = re.compile(r"\d{1,4}")


def read(source: str, stem: str) -> Record:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # A browser reads on after these tags.
    page = etree.fromstring(_CLOSING.sub("", source).encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" or "depth" in error.message for error in parser.error_log):
        raise RecursionError  # the parser has dropped the rest
    if page is None:
        raise FormatError(_("the page is empty"))
    title = plain(page.find("head/title"))
    apply_style_sheets(page)
    for header in page.xpath("//header[h1 and not(.//a or .//nav or .//img)]"):
        header.tag = "div"  # a title with nothing to click on is the document's
    # Not the head as a whole: without a body tag, the parser leaves HTML5's elements there.
    etree.strip_elements(page, *_NEVER_TEXT, "xml", with_tail=False)
    meta = {"title": title, **decision.metadata(title, list(page.itertext()))}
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
    if element.tag in ("header", "footer", "aside") and not is_hidden(element):
        return next(element.iterancestors("article", "main", "section"), None) is None
    return bool(
        is_hidden(element)
        or element.get("role") in _SITE_ROLES
        or _SITE_NAMES.search(element.get("class", ""))
        or _SITE_NAMES.search(element.get("id", ""))
    )


def write_html(out: Composer, element: Element, top_level: int = 1, keep_lines: bool = False) -> None:
    """Writes what is inside an element. Its `h1` gets the level `top_level`."""
    markers = list_markers(element) if element.tag == "ol" else {}
    for item in contents(element):
        if isinstance(item, str):
            for index, line in enumerate(item.split("\n") if keep_lines else [item]):
                if index:
                    out.line()
                out.write(line)
        elif item.tag in _HEADINGS:
            with out.heading(_HEADINGS[item.tag] + top_level - 1):
                if item.find(".//sup") is None:
                    out.write(plain(item))
                else:
                    write_html(out, item, top_level)
        elif item.tag == "sup":
            if item.find("a[@href]") is not None or element.get("href"):
                out.note_mark(plain(item).strip("[]()"))
            else:
                out.raised("".join(item.itertext()))
        elif _is_margin_number(item):
            out.margin_number(plain(item), plain(item.getnext()))
        elif _BLOCKS.fullmatch(item.tag):
            out.line()
            if item in markers:
                out.marker(markers[item])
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
