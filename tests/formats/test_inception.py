import io
import json
import zipfile

import cassis
import pytest

from annotator.formats.options import Options
from annotator.formats.reading import read_files, read_path
from segmenters.text.record import Record
from segmenters.text.scheme import LayerSpec
from tests.formats.making import error_of, exported, one, quoted, zipped

TEXT = "Er kam, vgl. oben. Sie ging."
TSV = """\
#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Entity|kind|role
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceType|referenceRelation
#T_RL=webanno.custom.Cites|value|BT_webanno.custom.Entity


#Text=😀 Der BGH
#Text=zu Art\\_5.
1-1\t0-2\t😀\t_\t_\t_\t_\t_\t_\t
1-2\t3-6\tDer\tcourt[1]\t*[1]\tnam[1]\tsame->1-1\t_\t_\t
1-3\t7-10\tBGH\tcourt[1]|a\\|b[2]\t*[1]|*[2]\tnam[1]\tsame->1-1\t_\t_\t
1-4\t11-13\tzu\t_\t_\t_\t_\t_\t_\t
1-5\t14-20\tArt\\_5.\t_\t_\t_\t_\t_\t_\t
1-5.1\t14-19\tArt\\_5\tstatute\tbasis\t_\t_\tapplies\t1-2[1_0]\t

#Text=Er
2-1\t21-23\tEr\t_\t_\tpr[1]\t*->1-2\t_\t_\t
"""


def foreign(*elements):
    listed = "".join(
        element.replace(" ", f' xmi:id="{number}" sofa="1" ', 1) for number, element in enumerate(elements, 2)
    )
    return (
        '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" '
        'xmlns:c="http:///webanno/custom.ecore" '
        'xmlns:s="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore">'
        f'{listed}<cas:Sofa xmi:id="1" sofaID="_InitialView" sofaString="{TEXT}"/></xmi:XMI>'
    )


def test_each_feature_is_a_layer_whatever_its_type():
    record = one(
        "a.xmi",
        foreign(
            '<c:Steps begin="0" end="18"><steps>necessity</steps><steps>balancing</steps></c:Steps>',
            '<c:Part begin="0" end="18" unsure="false" part="merits"/>',
            '<c:Part begin="19" end="28" unsure="true" part="facts"/>',
            '<c:Grade begin="19" end="28" grade="3"/>',
        ),
    )
    assert {layer: [mark[2] for mark in marks] for layer, marks in record.labels.items()} == {
        "Steps": ["balancing", "necessity"],
        "Part": ["merits", "facts"],
        "unsure": ["unsure"],
        "Grade": ["3"],
    }


def test_relations_are_links_within_a_layer_and_counted_across_layers():
    spans = ['<c:A begin="0" end="2" value="x"/>', '<c:A begin="3" end="6" value="y"/>', '<c:B end="2"/>']
    links = [f'<c:R begin="0" end="2" Governor="3" Dependent="{end}" label="of"/>' for end in (2, 4)]
    warnings = []
    assert one("a.xmi", foreign(*spans, *links), warnings).links == {"A": [(1, 0, "of")]}
    assert "not taken: links whose ends are not spans of one layer (1)" in warnings


def test_a_splitters_sentences_are_gold_only_if_the_user_says_so():
    cut = [f'<s:Sentence begin="{start}" end="{end}"/>' for start, end in ((0, 12), (13, 18), (19, 28))]
    source, warnings = foreign(*cut, '<c:Part begin="0" end="12" value="x"/>'), []
    record = one("a.xmi", source, warnings)
    assert (record.boundaries, record.pins[0].boundaries) == (None, [11, 17])
    assert warnings[0].endswith("(3)")
    assert one("a.xmi", source, keep_sentences=True).boundaries == [11, 17]


def test_a_span_that_cassis_adds_to_our_export_joins_its_layer():
    record = Record("a", TEXT, boundaries=[17], labels={"part": [], "Prüfung": [(0, 18, "x")]})
    record.spans, record.links = {"e": [(0, 2, "x"), (3, 6, "y")]}, {"e": [(1, 0, "of")]}
    package = zipfile.ZipFile(io.BytesIO(exported("xmi", [record])))
    types = cassis.load_typesystem(package.read("TypeSystem.xml").decode())
    cas = cassis.load_cas_from_xmi(io.BytesIO(package.read("a.xmi")), types)
    assert cas.select("webanno.custom.E_Link")[0].Governor.get_covered_text() == "kam"
    for name, layer in (("Part", "part"), ("Pruefung", "Prüfung")):
        cas.add(types.get_type(f"webanno.custom.{name}")(begin=19, end=28, value="y"))
        record.labels[layer].append((19, 28, "y"))
    assert one("a.xmi", cas.to_xmi()) == record
    added = foreign('<c:Pruefung begin="19" end="28" value="y"/>')
    assert list(one("a.xmi", added, known={"Prüfung": LayerSpec("Prüfung")}).labels) == ["Prüfung"]


def test_webanno_tsv_gives_stacked_spans_relations_and_chains():
    record = one("a.tsv", TSV)
    assert record.text == "😀 Der BGH\nzu Art_5. Er"
    assert {layer: quoted(record, spans) for layer, spans in record.spans.items()} == {
        "kind": [("Der BGH", "court"), ("BGH", "a|b"), ("Art_5", "statute")],
        "role": [("Art_5", "basis")],
        "CoreferenceLink": [("Der BGH", "nam"), ("Er", "pr")],
    }
    assert record.links == {"kind": [(0, 2, "applies")], "CoreferenceLink": [(0, 1, "same")]}
    assert "line 12: the span [10, 12] should read" in error_of("a.tsv", TSV.replace("11-13", "10-12"))


def test_an_inception_project_keeps_its_annotators_apart():
    def xmi(label):
        record = Record("x", "Er kam. Sie ging.", boundaries=[6], labels={"part": [(0, 7, label)]})
        return exported("xmi", [record])

    files = {f"annotation/urteil.txt/{name}.zip": xmi(name) for name in ("a1", "a2", "INITIAL_CAS")}
    record = one("project.zip", zipped({**files, "curation/urteil.txt/CURATION_USER.zip": xmi("gold")}))
    assert (record.name, record.boundaries, record.labels) == ("urteil", [6], {"part": [(0, 7, "gold")]})
    assert [sheet.labels for sheet in record.sheets if sheet.layer == "part"] == [
        [(0, 7, "a1")],
        [(0, 7, "a2")],
    ]


def test_a_finished_document_without_a_mark_says_none_here():
    states = [{"name": "u.txt", "user": name, "state": "FINISHED"} for name in ("a1", "a2")]
    sources = [{"name": "u.txt", "state": "CURATION_FINISHED"}]
    project = {
        "exportedproject.json": json.dumps({"source_documents": sources, "annotation_documents": states})
    }
    marked = foreign('<c:A begin="0" end="2" value="x"/>')
    files = {"annotation/u.txt/a1.xmi": marked, "annotation/u.txt/a2.xmi": foreign()}
    files |= {"curation/u.txt/CURATION_USER.xmi": marked, "source/u.txt": "Anders gelesen."}
    record = one("p.zip", zipped(project | files))
    assert record.spans == {"A": [(0, 2, "x")]}
    assert [(sheet.annotator, len(sheet.spans)) for sheet in record.sheets] == [("a1", 1), ("a2", 0)]
    assert "with UIMA CAS XMI" in error_of("p.zip", zipped(project))


@pytest.mark.parametrize(("unfinished", "people", "golds"), [(False, 3, 0), (True, 4, 1)])
def test_a_real_project(samples, unfinished, people, golds):
    results = list(read_files([samples / "uima-xmi/inception-project.zip"], Options(unfinished=unfinished)))
    records = [record for result in results for record in result.records]
    assert [record.name for record in records] == ["test1", "test2", "test3"]
    assert len({sheet.annotator for record in records for sheet in record.sheets}) == people
    assert sum(len(sheet.spans) for record in records for sheet in record.sheets) == 355
    assert sum(len(record.spans) for record in records) == golds
    [layer] = next(result.scheme for result in results if result.records).values()
    assert (layer.name, layer.title) == ("POS", "Part of speech")
    assert "INTJ" in [label.name for label in layer.labels]  # in the tag set, and never used
    assert "Token (465)" in results[-1].warnings[0]
    assert unfinished or "of zesch (1), unfinished curations (1)" in results[-1].warnings[0]


def test_a_real_judgment_with_two_features(samples):
    [record] = read_path(samples / "uima-xmi/echr-arguments.xmi", lambda message: None)
    assert {layer: len(marks) for layer, marks in record.labels.items()} == {"Akteur": 17, "ArgType": 17}
