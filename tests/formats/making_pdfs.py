"""Small PDF files. A page is a list of lines: a string follows the one before, `at` places one."""

import re


def at(height, text, size=12, left=50):
    """In a text, "^1^" is a superscript."""
    shown = re.sub(
        r"\^(.+?)\^", rf") Tj /F {0.6 * size} Tf {0.4 * size} Ts (\1) Tj /F {size} Tf 0 Ts (", text
    )
    return (f"/F {size} Tf 1 0 0 1 {left} {height} Tm ({shown}) Tj T*",)


def pdf(*pages, trailer="", turned=False):
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        shown = (f"({line}) Tj T*" if isinstance(line, str) else line[0] for line in lines)
        content = "0 1 -1 0 842 0 cm " * turned + f"BT /F 12 Tf 14 TL 50 800 Td {' '.join(shown)} ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 842 842]/Rotate {90 * turned}"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{entry}\nendobj\n" for number, entry in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode("cp1252")


def decision(foot="- {} -", turned=False):
    """Three pages with a running head, page numbers, and a footnote that goes on overleaf."""
    bodies = [
        [
            "Die Klage ist zulässig.^1^ Sie betrifft 20 m^2^ Land",
            "und ist nach allem,^2^ was vorliegt, unbe-",
        ],
        ["gründet. Die Kosten trägt der Kläger, weil er", "in dem Streit um das Grundstück in vollem"],
        ["Umfang unterliegt. Die Revision wird nicht", "zugelassen, da kein Grund dafür besteht."],
    ]
    notes = [["^1^Vgl. oben.", "^2^So auch der Senat in", "3 anderen"], ["Sachen."], []]
    pages = [
        [
            at(30, foot.format(number), 9, left=290),
            at(810, "Landgericht Probestadt, 3 O 12/24", 9),
            at(760, body[0]),
            at(746, body[1]),
            *(at(110 - 11 * row, text, 9) for row, text in enumerate(note)),
        ]
        for number, (body, note) in enumerate(zip(bodies, notes, strict=True), 1)
    ]
    return pdf(*pages, turned=turned)
