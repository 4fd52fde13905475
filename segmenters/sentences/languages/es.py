"""Spanish."""

from segmenters.sentences.languages.language import Language

LANGUAGE = Language(
    code="es",
    names="spa spanish spanisch español espanol castellano",
    common="""
        de la el que en y los las del a se por con para un una su sus al lo es no como o este esta estos estas
        ese esa dicho dicha ello él ella ellos cuando si sin sobre entre desde hasta según ante tras contra
        pero aunque porque pues así además asimismo también tampoco sólo ahora todo toda todos cada ningún
        nadie quien cual será serán podrá podrán fue ha han son está hay mediante durante finalmente
    """,
    joining="y o",
    abbreviations="""
        admón ap apdo apdos aprox art arts avda cap cfr cit cía coord disp doc dpto ed ej exp expte fol fund
        núm núms nro ob op pág págs párr pp proc ptas rec ref secc sent sig sigs ss tel tít vid vol vs
    """,
    titles="""
        Sr Sra Sres Sras Srta Dña Dr Dra Excmo Excma Excmos Ilmo Ilma Ilmos Lic Ldo Lda Prof Ing Gral Sto
    """,
    closing="S.A. S.L. S._A. S.L.U. S.A.U. SL SA y_Cía. S._Coop.",
    persons="Sr. Sra. D. Dña. don doña testigo empresa",
    before_names="a con de por para contra y",
    examples="p._ej. v._gr.",
    particles="De Del De_la De_los San",
    name_endings="ez es as o a ero illo án al ón eda",
    quotes=(("«", "»"), ("“", "”"), ('"', '"')),
    list_labels="-",
    lone_labels="1. a) 1.º 1.ª 1) 1",
    citations=(
        "asunto ###/##",
        "<Name> c. <Name>",
        "STC ##/19##, FJ #.º",
        "art. ##.# LEC",
        "arts. ### y ss. del C. Civil",
        "rec. núm. ####/20##",
        "DO L ###, p. ##",
    ),
)
