"""French."""

from segmenters.sentences.languages.language import Language

LANGUAGE = Language(
    code="fr",
    names="fra fre french französisch français francais",
    common="""
        de la le les des du et à en un une que qu qui dans par pour sur au aux est sont ne pas il elle ils
        elles on nous vous je ce cet cette ces cela celui celle ceux son sa ses leur leurs ou si lorsque
        lorsqu mais or donc ainsi toutefois cependant néanmoins enfin ensuite puis selon sans sous avec après
        avant dès depuis tout toute tous chaque aucun aucune nul peut doit être été attendu considérant vu
        dont quant
    """,
    joining="et ou",
    abbreviations="""
        adm aff al ann arr art ass av bd bull cass cf ch chap chron civ coll com comm concl cons consid const
        corr crim déc décr doc éd env ex fasc gaz ibid janv févr avr juill sept oct nov jur lit not obs op ord
        pal pén plén pp pr préc proc publ rapp rec réf req rev sect soc spéc ss suiv trav trib vol
    """,
    titles="MM Mme Mmes Mlle Me Mes Dr Pr Mgr St Ste Sté Cie Gal Cdt Prés Dir",
    closing="SA S.A. SARL S.A.R.L. SAS S.A.S. Sàrl SCI SNC et_Cie",
    persons="M. M. M. Mme Mme Me Monsieur Madame société époux",
    before_names="à avec de par pour contre et",
    examples="p._ex. cf.",
    particles="Le Le La De Du Da",
    name_endings="ard eau ier et in ault on and el ot oux y",
    quotes=(("« ", " »"), ("« ", " »"), ("«", "»"), ('"', '"'), ("“", "”")),
    list_labels="1° a) 1°) -",
    lone_labels="1. 1",
    citations=(
        "aff. ###/##",
        "<Name> c. <Name>",
        "art. L. ###-#",
        "article L. ####-# du code du travail",
        "articles R. ###-## et D. ###-#",
        "Cass. civ. 1re, ## janv. 20##, n° ##-##.###",
        "Cass. soc., # déc. 19##, Bull. civ. V, n° ###",
        "C. civ., art. ####, al. #",
        "ATF 1## II ### consid. #.#",
        "Rec. p. ###",
    ),
)
