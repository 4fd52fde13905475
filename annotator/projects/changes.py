"""What differs between two versions of the guidelines."""

from difflib import SequenceMatcher
from textwrap import dedent

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("js-default")
_LISTS = ("bullet_list_open", "ordered_list_open")


def _blocks(text: str) -> list[str]:
    """The source of each paragraph, heading, table and list item, so that each can be rendered alone."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return [
        dedent("\n".join(lines[token.map[0] : token.map[1]])).strip("\n")
        for token in _PARSER.parse(text)
        if token.map
        and (token.level == 1 if token.type == "list_item_open" else token.level == 0)
        and token.type not in _LISTS
    ]


def changed_paragraphs(old: str, new: str) -> list[tuple[list[str], list[str]]]:
    """For each place that changed, the Markdown that went and the Markdown that came."""
    before, after = _blocks(old), _blocks(new)
    return [
        (before[old_start:old_end], after[new_start:new_end])
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes()
        if tag != "equal"
    ]
