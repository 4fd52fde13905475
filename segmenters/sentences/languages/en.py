"""English."""

from segmenters.sentences.languages.language import Language

LANGUAGE = Language(
    code="en",
    names="eng english englisch",
    common="""
        the of to and in that a is for it as was on with by be not this or an are from at which have has he
        she we they his her its their there these those such any all each if when where while whether because
        although however but yet thus therefore accordingly moreover furthermore nevertheless finally here
        under after before since upon without between during would should shall must were had been who what
        neither nor both our you your see also then nothing
    """,
    joining="and or",
    abbreviations="""
        aff amend ann app approx appx art arts assn cf ch cir civ cl cmt col comm cong const crim ct dept dist
        div doc ed eds eq ex exh fed fig fn govt ibid id ins intl natl nos op para paras pp pt pub reg regs
        rel rep rev rptr sch sec secs seq sess stat subd subs supp tit tr univ viz vol vs cal fla ill mass
        mich tex jan feb mar apr jun jul aug sep sept oct nov dec
    """,
    titles="Mr Mrs Ms Messrs Dr Prof Hon Rt Sen Gov Gen Col Capt Lt Sgt Maj Cpl Det Insp Supt Atty Pres St",
    closing="Inc. Ltd. Corp. Co. &_Co. LLC LLP plc L.P. N.A. Bros. Jr. Esq. et_al.",
    persons="Mr. Mrs. Ms. Dr. Mr Ms Officer witness Exhibit Appendix Schedule",
    before_names="to with from by for against and",
    examples="e.g. i.e.",
    particles="De Van Le",
    name_endings="son ton er ers s ley field man ford ing ell y well ham",
    quotes=(("“", "”"), ('"', '"'), ("‘", "’")),
    list_labels="- •",
    lone_labels="1. (a) (1) [1]",
    citations=(
        "Case ###/##",
        "<Name> v. <Name>",
        "no. #####/##, § ##, ECHR 20##",
        "[20##] EWCA Civ ###, para. ##",
        "see paras. ##-## above",
        "Art. # para. #",
        "OJ 20## L ###, p. #",
        "s. ##(#) and Sch. #",
    ),
)
