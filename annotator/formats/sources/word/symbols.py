"""What Word stores as other than text: signs from symbol fonts, and equations."""

from collections.abc import Callable

from annotator.formats.sources.markup import Element
from annotator.formats.sources.word.numbering import W

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
UNKNOWN = "\ufffd"
_PRIVATE = 0xF000  # symbol fonts count from here, or from 0
_FONTS = {
    "symbol": {
        **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
        **dict(enumerate("‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x60)),
        **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵", 0xA0)),
        **dict(enumerate("ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xC0)),
        **dict(enumerate("⟩∫", 0xF1)),
    },
    "wingdings": {
        **{0x20: " ", 0x6C: "●", 0x6E: "■", 0x6F: "□", 0x71: "❑", 0x9F: "•", 0xA7: "▪", 0xA8: "☐"},
        **{0xD8: "➢", 0xDF: "←", 0xE0: "→", 0xE8: "➔", 0xF0: "⇨", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"},
    },
}


def sign(font: str, code: int) -> str:
    if font.lower() in _FONTS:
        return _FONTS[font.lower()].get(code & 0xFF, UNKNOWN)
    return UNKNOWN if code >= _PRIVATE or "dings" in font.lower() else chr(code)


def in_font(font: str, text: str) -> str:
    """Text that was typed in a font, which may be one of symbols."""
    if font.lower() not in _FONTS:
        return text
    return "".join(sign(font, ord(char)) if ord(char) >> 8 in (0, _PRIVATE >> 8) else char for char in text)


def equation(element: Element) -> str:
    """On one line, as in (a+b)/2."""

    def part(name: str, form: Callable[[str], str] = _grouped) -> str:
        found = element.find(M + name)
        return "" if found is None else form(equation(found))

    def setting(name: str, default: str) -> str:
        found = element.find(f"{element.tag}Pr/{M}{name}")
        return default if found is None else found.get(f"{M}val", "")

    def scripts() -> str:
        return "".join(mark + text for mark, name in (("_", "sub"), ("^", "sup")) if (text := part(name)))

    if element.tag in (f"{W}del", f"{W}moveFrom"):
        return ""
    match element.tag.removeprefix(M):
        case "t":
            return element.text or ""
        case "f":
            return f"{part('num')}/{part('den')}"
        case "sSub" | "sSup" | "sSubSup":
            return part("e", str) + scripts()
        case "rad":
            return f"{part('deg')}√{part('e')}"
        case "nary":
            return f"{setting('chr', '∫')}{scripts()} {part('e', str)}"
        case "d":
            inner = setting("sepChr", "|").join(map(equation, element.iterchildren(f"{M}e")))
            return setting("begChr", "(") + inner + setting("endChr", ")")
        case "func" | "eqArr" | "m" | "mr" | "limLow" | "limUpp":
            return " ".join(filter(None, map(equation, element)))
    return "".join(map(equation, element))


def _grouped(text: str) -> str:
    return text if len(text) < 2 or text.isalnum() else f"({text})"
