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

Token = re.Match[str]

ALIASES = {"class": "classname", "label": "classname"}
OPERATORS = {"|": "OR", "||": "OR", "｜": "OR", "&&": "AND"}
# Whoosh's own plugin for these fails after NOT, and at the start of a query.
COMPARISONS = {">": "{%s TO]", ">=": "[%s TO]", "<": "[TO %s}", "<=": "[TO %s]"}
TOKEN = r"""(?x)
    (?P<space>\s+)
  | (?P<open>[(（]) | (?P<close>[)）]) (?P<boost>\^[0-9.]+)?
  | (?P<infix>ANDNOT|ANDMAYBE|REQUIRE|AND|OR|\|\|?|｜|&&)(?=[\s(（)）"“]|$)
  | (?P<prefix>NOT(?=[\s(（)）"“]|$) | (?<![^\s(（])-(?=[^\W\d]|[(（"“]))
  | (?P<compared>\w+)[:：]\s*(?P<sign>[<>]=?)\s*(?P<bound>"[^"']+"|[^\s()（）"“”'\[\]{}]*)
  | (?P<field>\w+)[:：] (?P<value>[^\s()（）"“”'\[{*?<>]*:[^\s()（）"“”'*?]+(?![^\s)）]))?
  | (?:"(?P<phrase>[^"]*)"|[“”"](?P<curly>[^“”"]*)[“”"]) (?P<marks>(?:~[0-9]+)?(?:\^[0-9.]+)?)
  | (?P<quote>["“”])
  | (?P<range>[\[{][^\]}]*\b(?:TO|to)\b[^\]}]*[\]}])
  | (?P<unclosed>[\[{][^\]}]*\bTO\b)
  | (?P<word>'[^']+'(?!\w) | \*:\* | [^\s()（）"“”]+)
"""
BOOST = r"\^([0-9]+\.?[0-9]*|\.[0-9]+)"


def parse(query: str, fields: Sequence[str]) -> Any:
    if not isinstance(query, str):
        raise UsageError(f"A query is text, not {query!r}.")
    if len(query) > limits.QUERY_CHARACTERS:
        raise UsageError(f"The query is longer than {limits.QUERY_CHARACTERS:,} characters.")
    tokens = [token for token in re.finditer(TOKEN, query) if not token["space"]]
    if not tokens:
        raise UsageError("The query is empty. Give a word to look for, or * for every document.")
    for token in tokens:
        _check_marks(token)
    _check_brackets(tokens)
    _check_operands(tokens)
    return _parser().parse("".join(_pieces(tokens, fields)), normalize=False)


def _fault(cause: str, token: Token) -> UsageError:
    return pointing(cause, token.string, token.start())


def _awaits_value(token: Token) -> bool:
    return bool(token["field"] and not token["value"])


def _check_marks(token: Token) -> None:
    if token["quote"]:
        raise _fault("This quotation mark is never closed", token)
    if token["unclosed"]:
        raise _fault("This range is never closed", token)
    if token["sign"] and not token["bound"]:
        raise _fault(f"A value is missing after {token['sign']}", token)
    word = token["word"] or ""
    if re.match(r"[~^]\w", word):
        raise _fault(f"{word[0]} goes straight after a word or a quoted phrase", token)
    boosted = word if re.match(r"\w", word) else token["boost"] or token["marks"] or ""
    if "^" in boosted and not re.fullmatch(f"[^^]*{BOOST}", boosted):
        raise _fault("^ takes a number, as in word^2 (quote text that holds one)", token)


def _check_brackets(tokens: list[Token]) -> None:
    opened: list[Token] = []
    chained = 0  # Whoosh nests these operators one inside another
    for token in tokens:
        if token["open"]:
            opened.append(token)
        elif token["close"]:
            if not opened:
                raise _fault("This bracket was never opened", token)
            opened.pop()
        elif token["infix"] in ("ANDNOT", "ANDMAYBE", "REQUIRE"):
            chained += 1
        if len(opened) + chained > limits.QUERY_DEPTH:
            raise _fault(f"The query nests more than {limits.QUERY_DEPTH} deep", token)
    if opened:
        raise _fault("This bracket is never closed", opened[-1])


def _check_operands(tokens: list[Token]) -> None:
    waiting: Token | None = None  # the token that still needs an operand
    for token in tokens:
        if (token["infix"] or token["close"]) and (waiting or token is tokens[0]):
            raise _fault(f"A word is missing before {token[0]}", token)
        if waiting and waiting["field"]:
            if token["prefix"]:
                raise _fault(f"Put NOT before the field: NOT {waiting[0]}...", token)
            if token["field"] or token["compared"]:
                raise _fault("A value that holds a colon needs quotation marks", token)
        is_operator = token["infix"] or token["prefix"] or token["open"]
        waiting = token if is_operator or _awaits_value(token) else None
    if waiting:
        raise _fault(f"A word is missing after {waiting[0]}", waiting)


def _pieces(tokens: list[Token], fields: Sequence[str]) -> Iterator[str]:
    """The query as Whoosh will read it rightly. Two NOTs cancel, since it fails on them."""
    negated = False
    for token in tokens:
        if token["prefix"]:
            negated = not negated
            continue
        if negated:
            yield "NOT "
        negated = False
        yield _spelt(token, fields)
        if not _awaits_value(token):
            yield " "


def _spelt(token: Token, fields: Sequence[str]) -> str:
    if token["compared"]:
        bound = token["bound"].strip('"')
        return f"{_field_name(token, fields)}:" + COMPARISONS[token["sign"]] % f"'{bound}'"
    if token["field"]:
        name = _field_name(token, fields)
        return f"{name}:'{token['value']}'" if token["value"] else f"{name}:"
    if token["marks"] is not None:
        words = (token["phrase"] or token["curly"] or "").split()
        marks = re.sub("~0+(?![0-9])|(?<=~)0+", "", token["marks"])  # Whoosh's slop is from 1
        return f'"{" ".join(words)}"{marks}'
    if token["infix"]:
        return OPERATORS.get(token[0], token[0])
    if token["open"]:
        return "("
    if token["close"]:
        return ")" + (token["boost"] or "")
    if token["word"] and re.fullmatch(r"\w+[^\w*?~^'\[{<>]+\w.*[:：].*", token["word"]):
        return f"'{token['word']}'"  # its colon is text, as in 1.5:2
    return token[0]


def _field_name(token: Token, fields: Sequence[str]) -> str:
    typed: str = token["field"] or token["compared"]
    for name in (typed, ALIASES.get(typed, typed)):
        if name in fields:
            return name
    cause = f'There is no field "{typed}" (quote text that holds a colon).'
    raise _fault(f"{cause} The fields are {', '.join(fields)}", token)


@functools.cache
def _parser() -> Any:
    from whoosh import qparser

    parser = qparser.QueryParser("content", schema=None)
    parser.add_plugin(qparser.FuzzyTermPlugin())
    return parser
