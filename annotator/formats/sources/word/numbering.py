"""Word's styles and automatic numbers. A file stores only the rules, so the numbers have to be counted."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from annotator.formats.sources.markup import Element, roman

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LEVELS = 9
_HIGHEST_SPELLED = 4000  # beyond this, letters and Roman numerals would only grow long


def value(element: Element | None, path: str) -> str | None:
    """The `w:val` at a path such as "numPr/numId"."""
    for tag in path.split("/"):  # several times as fast as find()
        if element is not None:
            element = next(element.iterchildren(W + tag), None)
    return None if element is None else element.get(f"{W}val", "")


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def by_attribute(parent: Element | None, tag: str, attribute: str) -> dict[str | None, Element]:
    return (
        {} if parent is None else {child.get(W + attribute): child for child in parent.iterchildren(W + tag)}
    )


class Styles:
    def __init__(self, root: Element | None) -> None:
        self.styles = by_attribute(root, "style", "styleId")
        self.hiding = {name for name in self.styles if is_on(self._inherited(name, "rPr/vanish"))}

    def lineage(self, name: str | None) -> Iterator[Element]:
        """A style, then those that it is based on."""
        seen = set()
        while name in self.styles and name not in seen:
            seen.add(name)
            yield self.styles[name]
            name = value(self.styles[name], "basedOn")

    def setting(self, element: Element, path: str) -> str | None:
        """A setting of a paragraph ("pPr/...") or a run ("rPr/..."): its own, or else its style's."""
        own = value(element, path)
        return self._inherited(value(element, f"{path[:3]}/{path[0]}Style"), path) if own is None else own

    def _inherited(self, name: str | None, path: str) -> str | None:
        values = (value(style, path) for style in self.lineage(name))
        return next((found for found in values if found is not None), None)

    def hides(self, run: Element | None, paragraph_style: str | None) -> bool:
        """A run's own setting holds. Of two styles that hide, the second undoes the first."""
        if (own := value(run, "rPr/vanish")) is not None:
            return is_on(own)
        return (value(run, "rPr/rStyle") in self.hiding) != (paragraph_style in self.hiding)


def spelled(number: int, style: str | None) -> str:
    if style == "none":
        return ""
    if style in ("lowerLetter", "upperLetter", "lowerRoman", "upperRoman") and 0 < number < _HIGHEST_SPELLED:
        rounds, letter = divmod(number - 1, len(ascii_lowercase))
        signs = roman(number) if style.endswith("Roman") else ascii_lowercase[letter] * (rounds + 1)
        return signs.upper() if style.startswith("upper") else signs
    return {"decimalZero": f"{number:02}", "ordinal": f"{number}."}.get(style or "", str(number))


class Numbering:
    def __init__(self, root: Element | None, styles: Styles) -> None:
        self.styles = styles
        self.lists = by_attribute(root, "num", "numId")
        self.definitions = by_attribute(root, "abstractNum", "abstractNumId")
        # Lists with one definition go on counting where the other stopped.
        self.counts: dict[str | None, dict[int, int]] = {}
        self.begun: set[tuple[str | None, int]] = set()

    def _definition(self, list_id: str | None) -> str | None:
        name = value(self.lists.get(list_id), "abstractNumId")
        if linked := value(self.definitions.get(name), "numStyleLink"):
            list_id = value(self.styles.styles.get(linked), "pPr/numPr/numId")
            return value(self.lists.get(list_id), "abstractNumId")
        return name

    def next_marker(self, paragraph: Element) -> str:
        """The number or bullet in front of this paragraph. Call it for each paragraph, in order."""
        list_id = self.styles.setting(paragraph, "pPr/numPr/numId")
        if list_id is None or list_id not in self.lists:
            return ""
        definition = self._definition(list_id)
        overrides = by_attribute(self.lists[list_id], "lvlOverride", "ilvl")
        own = {key: rule for key, entry in overrides.items() if (rule := entry.find(f"{W}lvl")) is not None}
        defined = by_attribute(self.definitions.get(definition), "lvl", "ilvl") | own
        rules = [defined.get(str(level)) for level in range(_LEVELS)]
        level = self._level(paragraph, rules)
        if level not in range(_LEVELS) or rules[level] is None:
            return ""

        def start(at: int) -> int:
            return int(value(overrides.get(str(at)), "startOverride") or value(rules[at], "start") or 0)

        counts = self.counts.setdefault(definition, {})
        if (list_id, level) not in self.begun and value(overrides.get(str(level)), "startOverride"):
            counts.pop(level, None)
        self.begun.add((list_id, level))
        counts[level] = counts[level] + 1 if level in counts else start(level)
        for above in range(level):
            counts.setdefault(above, start(above))
        for below in range(level + 1, _LEVELS):
            if level < int(value(rules[below], "lvlRestart") or below):
                counts.pop(below, None)
        if value(rules[level], "numFmt") == "bullet":
            return "•"  # the file's own sign means something only in its symbol font

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            all_decimal = is_on(value(rules[level], "isLgl"))
            return spelled(counts.get(at, start(at)), None if all_decimal else value(rules[at], "numFmt"))

        return re.sub("%([1-9])", number, value(rules[level], "lvlText") or "")

    def _level(self, paragraph: Element, rules: list[Element | None]) -> int:
        if own := value(paragraph, "pPr/numPr/ilvl"):
            return int(own)
        tied = {value(rule, "pStyle"): level for level, rule in enumerate(rules)}
        for style in self.styles.lineage(value(paragraph, "pPr/pStyle")):
            if style.get(f"{W}styleId") in tied:
                return tied[style.get(f"{W}styleId")]
        return int(self.styles.setting(paragraph, "pPr/numPr/ilvl") or 0)
