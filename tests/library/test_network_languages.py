"""The shipped models on model-written sentences in five languages. `|` is a boundary."""

from hashlib import sha256

import numpy as np
import pytest

import segmenters
from segmenters.sentences.languages import LANGUAGES
from segmenters.sentences.network.inference import WEIGHTS_FILE
from segmenters.sentences.network.lexicon import Lexicon
from segmenters.store.loading import open_model
from segmenters.text.words import WORD

CASES = {
    "a title before a name": [
        "Der Brief ging an Dir. Meier und kam zurück.",
        "Die Sitzung wurde von Obm. Gruber aus Linz geleitet.",  # in no list
        "The letter went to Supt. Miller and came back.",
        "Das Gutachten stammt von Obering. Seidel aus Bonn.",
        "The letter was addressed to Msgr. Doyle and returned unopened.",
    ],
    "an initial": [
        "Er sprach mit Frau M. |Sie schwieg.",
        "Der Gutachter M. Weber widersprach.",
        "Das Auto gehörte dem Zeugen K. |Dieser hatte es verliehen.",
        "Il a parlé avec Mme B. |Elle a refusé.",
        "He spoke to Ms. K. |She said nothing.",
        "El menor fue entregado a la Sra. B. |Ella impugnó la decisión.",
        "Die von der Dolmetscherin I. Zimmermann gefertigte Übersetzung wurde verlesen.",
        "Le rapport de P. Le Goff a été écarté.",
        "La relazione di A. De Luca è stata respinta.",
    ],
    "a dotted name in brackets": [
        "Das steht fest (Rs. 283/81 – C.I.L.F.I.T.). |Das gilt auch hier.",
        "So entschied der Gerichtshof (Rs. 22/70 – A.E.T.R.). |Daran ist festzuhalten.",
    ],
    "a company, or a name in lower case": [
        "Beklagte ist die Alpha GmbH & Co. KG. |eBay ist nicht beteiligt.",
        "Verkäuferin war die Beta AG. |iTunes wurde nicht genutzt.",
        "Verkäuferin war die Gamma Ltd. |easyJet bestreitet das.",
        "Die Marke gehört der Delta SE. |congstar nutzt sie in Lizenz.",
        "Vertragspartner war die Beta AG. |mobile.de haftet dafür nicht.",
        "Plattformen wie z. B. eBay haften nicht.",
        "Die Alpha GmbH & Co. KG ist nicht beteiligt.",
        "The defendant is Acme Inc. |It denies the claim.",
        "La demandada es Alfa S.A. |El recurso se desestima.",
    ],
    "short plain sentences": [
        "Dem folgt der Senat. |Das ist unzutreffend.",
        "Daran fehlt es. |Zinsen stehen ihm nicht zu.",
        "Die Revision wird verworfen. |Kosten werden nicht erhoben.",
    ],
    "citations": [
        "See Smith v. Jones, 123 F.3d 456, 460 (9th Cir. 1999). |The motion is denied.",
        "El Sr. García recurrió conforme al art. 24 de la Constitución. |El recurso se desestima.",
        "Il ricorso dell'avv. Rossi è fondato ai sensi dell'art. 360 c.p.c. |La sentenza è cassata.",
        "Selon l'art. L. 1234-5 du code du travail, le préavis est dû (Cass. soc., 4 déc. 2001). "
        "|Mme X... conteste cette décision.",
    ],
    "a quotation in another language": [
        "Das Urteil ist eindeutig. |„The Court has held in Smith v. Jones that Mr. Smith was heard. "
        "|That is enough.“ |Dem folgt der Senat.",
        "Die Vorinstanz irrt. |„M. Dupont invoque l'art. L. 121-1 du code. |Il a tort.“ |Das ist falsch.",
    ],
    "a language that it never saw": [
        "O Sr. Silva recorreu nos termos do art. 5.º do Código. |O recurso foi rejeitado."
    ],
}


@pytest.fixture(scope="module")
def model():
    return segmenters.load()


@pytest.mark.parametrize("kind", CASES)
def test_hard_stops_without_a_hint_of_the_language(model, kind):
    assert [" |".join(model.strings(case.replace("|", ""))) for case in CASES[kind]] == CASES[kind]


@pytest.mark.parametrize("kind", list(CASES)[:5])
def test_hard_stops_in_the_middle_of_a_paragraph(model, kind):
    for case in CASES[kind][:2]:
        paragraph = f"Die Klage ist zulässig. |Das gilt auch hier. |{case} |Die Kosten trägt der Kläger."
        assert " |".join(model.strings(paragraph.replace("|", ""))) == paragraph


def test_a_paragraphs_number_follows_the_custom_of_the_texts_language(model):
    assert model.strings("30 El recurso de la Comisión es fundado.\n31 La demanda se estima.")[::2] == [
        "30",
        "31",
    ]
    assert len(model.strings("1. Die Klage wird abgewiesen.\n2. Der Kläger trägt die Kosten.")) == 2


def test_the_earlier_model_keeps_its_weights_and_its_output():
    weights = open_model("satzwerk-1").files[WEIGHTS_FILE]
    assert sha256(weights).hexdigest() == "c31a6f4668e485bb63a8d34549b5902e6c7610061397cc03d18e292da1281eff"
    text = "Der Brief ging an Dir. Meier und kam zurück.\n(2) Er sprach mit Frau M. Sie schwieg; er ging."
    expected = [(22, 0.660498), (44, 0.998221), (83, 0.550933), (92, 1.0)]
    found = segmenters.load("satzwerk-1").segment(text)
    assert [(one.end, one.confidence) for one in found] == [
        (end, pytest.approx(sure, abs=1e-5)) for end, sure in expected
    ]


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_a_language_file_lists_whole_words(language):
    listed = f"{language.common} {language.abbreviations} {language.titles}"
    assert WORD.findall(listed) == listed.split()


def test_the_quick_lookup_finds_every_known_word_and_no_other():
    # Small keys all share their first bits, and the largest lies beyond every known one.
    known = np.array([0, 5, 9, 2**40, 2**63, 2**63 + 2], dtype=np.uint64)
    unknown = np.array([1, 10, 2**62, 2**63 + 1, 2**64 - 1], dtype=np.uint64)
    lexicon = Lexicon({"vocabulary": known})
    assert lexicon.rows(known).tolist() == list(range(len(known)))
    assert not lexicon.rows(unknown).any()
