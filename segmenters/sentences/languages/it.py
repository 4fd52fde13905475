"""Italian."""

from segmenters.sentences.languages.language import Language

LANGUAGE = Language(
    code="it",
    names="ita italian italienisch italiano",
    common="""
        di e il la che in a per del della dell dei delle degli dello un una è non le i gli lo si con da dal
        dalla dall al alla all ai alle nel nella nell nei nelle sul sulla o ed se sono ha hanno può essere
        questo questa questi queste tale tali ciò esso essa egli ogni chi chiunque quando qualora come ma però
        tuttavia inoltre infatti quindi pertanto dunque infine anche secondo contro dopo tra senza né nessuno
    """,
    joining="e o",
    abbreviations="""
        all app art artt att cap cass cfr cit civ co cod conf cons consid conv coord cost cpv decr disp doc
        ecc ed es fasc fr gazz giur inc ivi lett lgs mod nav nn op ord pag pagg par pen pp prel proc prot
        rappr reg rep ric rv seg segg sent sez ss succ trib uff vol
    """,
    titles="Sig Sigg Dott Dr Avv Prof Ing Arch Geom Rag On Sen Pres Cav Comm Gen Col Mons Egr Spett Rel Est",
    closing="S.p.A. S.p.a. s.r.l. S.r.l. s.n.c. s.a.s. SpA Srl SA Sagl &_C.",
    persons="sig. sig.ra dott. avv. signor signora teste società",
    before_names="a con da di per contro e",
    examples="ad_es. p._es.",
    particles="De Di La Lo Del Della Dal",
    name_endings="i ini etti elli o a one ano ucci ari ese",
    quotes=(("«", "»"), ("“", "”"), ('"', '"')),
    list_labels="1) a) -",
    lone_labels="1. 1",
    citations=(
        "causa ###/##",
        "<Name> c. <Name>",
        "art. #### c.c.",
        "art. ###, co. #, c.p.c.",
        "Cass. civ., Sez. Un., n. #####/20##",
        "D.Lgs. n. ###/20##",
        "L. n. ### del 19##",
        "Corte cost., sent. n. ###",
        "DTF 1## II ### consid. #",
    ),
)
