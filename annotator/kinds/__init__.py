"""The kinds of layer. All that differs between them lies in one package each, behind `protocol.Kind`."""

from annotator.kinds import fields, labels, sentences, spans
from annotator.kinds.protocol import Kind

KINDS: tuple[Kind, ...] = (sentences.KIND, labels.KIND, spans.KIND, fields.KIND)

_BY_STORED_NAME = {name: kind for kind in KINDS for name in kind.stored_as}


def kind_of(stored_name: str) -> Kind:
    return _BY_STORED_NAME[stored_name]


def stored_names(**traits: bool) -> list[str]:
    """For queries: what `Layer.kind` holds for the kinds with these traits."""
    return [
        name
        for name, kind in _BY_STORED_NAME.items()
        if all(getattr(kind, trait) == wanted for trait, wanted in traits.items())
    ]
