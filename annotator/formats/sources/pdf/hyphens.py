"""A hyphen at a line's end: it may break a word, belong to it, or stand for a part left out."""

import re
from collections.abc import Callable

_BREAK = re.compile(r"(?<!\w)(\w*[^\W\d])([-\u2010\xad])\n(?=(\w+))")
_WORD = re.compile(r"\w+(?:[-\u2010]\w+)*")
# As in "Bundes- und Landesrecht".
_CONJUNCTIONS = {"und", "oder", "bzw", "beziehungsweise", "sowie", "als", "noch", "bis", "wie", "u"}
_CONJUNCTIONS |= {"and", "or"}
_WHOLE = {"sowie", "dennoch", "irgendwie", "kürbis"}
# As in "öffentlich-rechtlich": no suffix but -keit follows such an adjective.
_TWO_ADJECTIVES = re.compile(
    r"(?:\w{3,}(?:lich|isch|iell)|formell|deutsch|objektiv|subjektiv)-"
    r"(?!keit)\w{2,}(?:lich|isch|iv|al|ell|är)(?:e[mnrs]?)?"
)


def mender(document: str) -> Callable[[str], str]:
    """How the document spells a word elsewhere decides, and else German's habits."""
    compounds = [word.replace("\u2010", "-").split("-") for word in set(_WORD.findall(document.lower()))]
    known = _WHOLE | {part for parts in compounds for part in parts}
    known |= {f"{parts[at - 1]}-{parts[at]}" for parts in compounds for at in range(1, len(parts))}

    def mend(found: re.Match[str]) -> str:
        left, hyphen, right = found.groups()
        parted = f"{left}-{right}".lower()
        if hyphen == "\xad" or (parted not in known and (left + right).lower() in known):
            return left
        if right in _CONJUNCTIONS:
            return f"{left}- "
        if parted in known or not right[0].islower() or left.isupper() or _TWO_ADJECTIVES.fullmatch(parted):
            return f"{left}-"
        return left

    return lambda text: _BREAK.sub(mend, text).replace("\xad\n", "\n")
