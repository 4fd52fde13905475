"""German. It adds to the lists of `rules` and `crf`, which stay as they are for the models that use them."""

from segmenters.sentences.abbreviations import ABBREVIATIONS, STARTERS
from segmenters.sentences.languages.language import Language

LANGUAGE = Language(
    code="de",
    names="deu ger german deutsch",
    common=" ".join(sorted(STARTERS))
    + """
        oder sich zwischen sowie wurde wurden war waren hatte können muss darf soll bitte ihnen ihm ihren
        unser unseren welche wo wann warum beide viele einige mehrere andere niemand nichts etwas dennoch
        trotzdem daher deswegen zuvor später zunächst anschließend inzwischen bisher heute damals nun jetzt
        noch schon ebenso gleichwohl jedoch sodann seither seitdem überdies zugleich folglich innerhalb
    """,
    joining="und oder sowie",
    abbreviations=" ".join(sorted(ABBREVIATIONS))
    + " Erw Ges Gesch lic iur Mitt Prot Rdz Sen Stellungn Verw Zl Zust österr schweiz europ öffentl",
    titles="""
        Dr Dres DDr Prof Dir Präs Vors Min Abg Bgm Insp Komm Sekr Mag Ing Dipl Doz Ass Ref Pfr Gen Oberst Hptm
        Lt Ltn Obstlt Maj Kpt Hr Hrn Fr Frl Fa Fam Gebr Geschw Sachverst Zeug Angekl Bekl Kl Adv Rechtsanw
    """,
    closing="""
        GmbH AG KG OHG GbR SE KGaA UG mbH eG e._V. e.V. &_Co. Ltd. Inc. S.A.
        GmbH_&_Co._KG GmbH_&_Co._OHG GmbH_&_Co._KGaA AG_&_Co._KG SE_&_Co._KG UG_&_Co._KG
    """,
    persons="Frau Frau Herrn Herr Dr. Zeugin Zeugen Rechtsanwalt Firma Stadt Gemeinde Sachverständigen",
    before_names="an mit von bei für gegen durch und in aus nach",
    examples="z._B. z._B. z.B. u._a. bspw.",
    particles="Van De",
    name_endings="mann er ler ner berg berger meier mayer hardt el ke ski itz bach feld sen ow t z",
    quotes=(("„", "“"), ("„", "“"), ("»", "«"), ("«", "»"), ('"', '"')),
    list_labels="1. a) (1) 1) -",
    lone_labels="",
    citations=(
        "Rs. ###/##",
        "EuGH, Urt. v. ##.#.20##, Rs. C-###/##",
        "BGE 1## II ### E. #.#",
        "vgl. BGH, Beschl. v. #.#.20##",
        "Bl. ## d. A.",
        "Slg. 19##, ####",
    ),
)
