"""Tables that pdfLaTeX compiles, whatever people have called their labels."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

PREAMBLE = r"""% Needs \usepackage{booktabs,longtable}.
% A character that your set-up lacks shows as its code: [T1]{fontenc} has more, and LuaLaTeX takes all.
\providecommand{\unicodeor}[2]{\ifdefined\Umathcode#1\else#2\fi}
\providecommand{\latinor}[2]{\ifcsname\encodingdefault\string\k\endcsname#1\else\unicodeor{#1}{#2}\fi}
"""

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau "
    "upsilon phi chi psi omega"
)
_COMMANDS = (
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"’": "'", "‘": "{`}", "`": "{`}", "“": "{``}", "”": "''", '"': "''", "–": "--", "—": "---"}
    | {"…": r"\dots{}", "§": r"\S{}", "¶": r"\P{}", "≤": r"$\leq$", "≥": r"$\geq$", "→": r"$\to$"}
    | {chr(ord("α") + at): f"$\\{name}$" for at, name in enumerate(_GREEK.split()) if name != "-"}
)
_IN_EVERY_ENCODING = "ßæÆœŒøØłŁı¡¿"
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ONLY_IN_T1 = "«»‹›„‚ąĄęĘįĮųŲðÐþÞđĐŋŊ€°"


@lru_cache(maxsize=4096)
def _character(sign: str) -> str:
    if sign in _COMMANDS:
        return _COMMANDS[sign]
    if unicodedata.category(sign)[0] in "ZC":
        return " "
    letter, *accents = list(unicodedata.normalize("NFD", sign))
    accented = sign <= "ž" and letter.isascii() and accents and accents[0] in _ACCENTS
    if sign.isascii() or sign in _IN_EVERY_ENCODING or accented:
        return sign
    return rf"\{'latinor' if sign in _ONLY_IN_T1 else 'unicodeor'}{{{sign}}}{{[U+{ord(sign):04X}]}}"


def escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def long_table(caption: str, rows: Sequence[Sequence[str]], text_columns: int) -> Iterator[str]:
    """As wide as the text, so that long names and intervals wrap. The first row is the head."""
    numbers = len(rows[0]) - text_columns
    shares = [0.24 / text_columns] * text_columns + [0.76 / numbers] * numbers
    columns = "".join(rf"p{{\dimexpr{share:.3f}\linewidth-2\tabcolsep}}" for share in shares)
    head, *body = (
        " & ".join(rf"\raggedright {escaped(cell)}" for cell in row) + " \\tabularnewline\n" for row in rows
    )
    yield f"{{\\scriptsize\\setlength{{\\tabcolsep}}{{2pt}}\n\\begin{{longtable}}{{{columns}}}\n"
    yield f"\\caption[]{{{escaped(caption)}}}\\\\\n\\toprule\n{head}\\midrule\n\\endfirsthead\n"
    yield f"\\toprule\n{head}\\midrule\n\\endhead\n"
    yield from body
    yield "\\bottomrule\n\\end{longtable}}\n"
