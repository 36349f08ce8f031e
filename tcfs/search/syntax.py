"""From what the user typed to Whoosh's query objects.

Whoosh's parser accepts anything and guesses. So a query is first checked, which lets an error point
at the fault, and Chinese punctuation is given the meaning of its ASCII twin.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from tcfs import limits
from tcfs.errors import UsageError, pointing

ALIASES = {"class": "classname", "label": "classname"}
TOKEN = r"""(?x)
    (?P<space>\s+)
  | (?P<open>[(（]) | (?P<close>[)）]) (?P<boost>\^[0-9.]+)?
  | (?P<infix>ANDNOT|ANDMAYBE|REQUIRE|AND|OR)(?=[\s(（)）"“]|$)
  | (?P<prefix>NOT)(?=[\s(（)）"“]|$)
  | (?P<field>\w+)[:：]
  | (?:"(?P<phrase>[^"]*)"|[“”"](?P<curly>[^“”"]*)[“”"]) (?P<marks>(?:~[0-9]+)?(?:\^[0-9.]+)?)
  | (?P<quote>["“”])
  | (?P<word>'[^']+'(?!\w) | [\[{][^\]}]*\b(?:TO|to)\b[^\]}]*[\]}] | \*:\* | [^\s()（）"“”]+)
"""


def parse(query: str, fields: Sequence[str]) -> Any:
    if len(query) > limits.QUERY_CHARACTERS:
        raise UsageError(f"The query is longer than {limits.QUERY_CHARACTERS:,} characters.")
    return _parser().parse("".join(_checked(query, fields)), normalize=False)


def _checked(query: str, fields: Sequence[str]) -> Iterator[str]:
    """The query in pieces that Whoosh reads as they were meant."""
    opened: list[int] = []
    waiting: re.Match[str] | None = None  # the token that still needs an operand
    after_operand = negated = False
    chained = 0
    for token in re.finditer(TOKEN, query):
        at = token.start()
        if token["space"]:
            continue
        if token["quote"]:
            raise pointing("This quotation mark is never closed", query, at)
        if token["infix"] or token["close"]:
            if token["close"] and not opened:
                raise pointing("This bracket was never opened", query, at)
            if not after_operand:
                raise pointing(f"A word is missing before {token[0]}", query, at)
        elif waiting and waiting["field"] and (token["prefix"] or token["field"]):
            if token["prefix"]:
                raise pointing(f"Put NOT before the field: NOT {waiting[0]}...", query, at)
            raise pointing("A value that holds a colon needs quotation marks", query, at)
        if token["prefix"]:
            negated, after_operand, waiting = not negated, False, token
            continue
        yield ("" if waiting and waiting["field"] else " ") + ("NOT " if negated else "")
        negated = False
        after_operand = not (token["infix"] or token["open"] or token["field"])
        waiting = None if after_operand else token
        chained += token["infix"] not in (None, "AND", "OR")
        if token["open"]:
            opened.append(at)
        elif token["close"]:
            opened.pop()
        if len(opened) + chained > limits.QUERY_DEPTH:
            raise pointing(f"The query nests more than {limits.QUERY_DEPTH} deep", query, at)
        yield _spelt(token, fields)
    if waiting:
        raise pointing(f"A word is missing after {waiting[0]}", query, waiting.start())
    if opened:
        raise pointing("This bracket is never closed", query, opened[-1])
    if not after_operand:
        raise UsageError("The query is empty. Give a word to look for, or * for every document.")


def _spelt(token: re.Match[str], fields: Sequence[str]) -> str:
    if name := token["field"]:
        name = name if name in fields else ALIASES.get(name, name)
        if name not in fields:
            cause = f'There is no field "{name}" (quote text that holds a colon). '
            raise pointing(
                f"{cause}The fields are {', '.join(fields)}", token.string, token.start()
            )
        return f"{name}:"
    if token["marks"] is not None:
        return f'"{" ".join((token["phrase"] or token["curly"] or "").split())}"{token["marks"]}'
    if token["word"] and re.fullmatch(r"\w+[^\w*?~^'\[{<>]+\w.*[:：].*", token["word"]):
        return f"'{token['word']}'"  # its colon is text, as in 1.5:2
    return "(" if token["open"] else f"){token['boost'] or ''}" if token["close"] else token[0]


@functools.cache
def _parser() -> Any:
    from whoosh import qparser

    parser = qparser.QueryParser("content", schema=None)
    parser.add_plugins([qparser.FuzzyTermPlugin(), qparser.GtLtPlugin()])
    return parser
