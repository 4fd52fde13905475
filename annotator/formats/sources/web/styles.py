"""What a page's own styles say about its text: what is hidden, and how lists are numbered."""

import re
from collections import defaultdict
from string import ascii_lowercase

from annotator.formats.sources.markup import Element, plain, roman

_SIMPLE_SELECTOR = re.compile(r"\w+|\w*[.#][\w-]+")
_WANTED = re.compile(r"(?:^|;)\s*(display|list-style)(?:-type)?\s*:([^;]*)", re.IGNORECASE)
_LIST_TYPES = {"none": "", "decimal": "1", "lower-roman": "i", "upper-roman": "I"}
_LIST_TYPES |= {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_OWN_NUMBER = re.compile(r"(?:\(\w{1,4}\)|\d{1,3}[a-z]?[.)]|[a-z]{1,2}\))\s")


def _declarations(style: str) -> dict[str, str]:
    return {name.lower(): value.lower() for name, value in _WANTED.findall(style)}


def apply_style_sheets(page: Element) -> None:
    """Copies rules for a tag, class or id into `style` attributes. Those under @media and the like stay."""
    rules: dict[str, dict[str, str]] = defaultdict(dict)
    for sheet in page.xpath("//style[not(@media) or @media='all' or @media='screen']"):
        depth, selectors = 0, ""
        source = re.sub(r"(?s)/\*.*?(?:\*/|$)|<!--", "", sheet.text or "")
        for text, brace in re.findall(r"([^{}]*)([{}]|$)", source):
            if brace == "{":
                depth, selectors = depth + 1, "" if depth else text.rpartition(";")[2]
                continue
            for selector in map(str.strip, selectors.split(",")):
                if _SIMPLE_SELECTOR.fullmatch(selector) and (declared := _declarations(text)):
                    rules[selector] |= declared
            depth, selectors = max(0, depth - 1), ""
    for element in page.iter("*") if rules else ():
        names = [*(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id', '')}"]
        fitting = [element.tag, *(tag + name for name in names for tag in ("", element.tag))]
        styles = [f"{key}:{value}" for name in fitting for key, value in rules.get(name, {}).items()]
        if styles:
            element.set("style", ";".join([*styles, element.get("style", "")]))


def is_hidden(element: Element) -> bool:
    return (
        element.get("hidden") is not None
        or "none" in _declarations(element.get("style", "")).get("display", "").split("!")[0].split()
    )


def _list_type(element: Element, inherited: str) -> str:
    words = re.findall(r"[\w-]+", _declarations(element.get("style", "")).get("list-style", ""))
    return next((_LIST_TYPES[word] for word in words if word in _LIST_TYPES), element.get("type", inherited))


def list_markers(ordered: Element) -> dict[Element, str]:
    """The number that a browser puts in front of each item."""
    items = [item for item in ordered.iterchildren("li") if len(item) or item.text]
    # The style sheet that turns the browser's numbers off is seldom saved with the page.
    if all(_OWN_NUMBER.match(plain(item)) for item in items):
        return {}
    step = 1 if ordered.get("reversed") is None else -1
    number = _whole(ordered.get("start"), 1 if step == 1 else len(items))
    markers = {}
    for item in items:
        number = _whole(item.get("value"), number)
        if style := _list_type(item, _list_type(ordered, "1")):
            markers[item] = _list_number(number, style)
        number += step
    return markers


def _whole(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and re.fullmatch(r"\d{1,4}", attribute) else default


def _list_number(number: int, style: str) -> str:
    if number > 0 and style in ("a", "A"):
        signs = ""
        while number:
            number, letter = divmod(number - 1, len(ascii_lowercase))
            signs = ascii_lowercase[letter] + signs
    else:
        signs = roman(number) if number > 0 and style in ("i", "I") else str(number)
    return f"{signs.upper() if style.isupper() else signs}."
