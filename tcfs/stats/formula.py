"""A measure typed as a formula, run by simpleeval: arithmetic on the table's arrays and no more."""

import ast
import functools
import operator
from typing import Any

import numpy as np

from tcfs import limits
from tcfs.errors import UsageError, pointing
from tcfs.stats.contingency import VARIABLES, Contingency
from tcfs.stats.registry import Measure

SYNONYMS = {"S1": "tf_sum", "S2": "tf_squares", "M": "tf_max"} | {c.lower(): c for c in "ABCD"}
# What a Chinese keyboard types, and what is copied from a paper.
AS_ASCII = {point: chr(point - 0xFEE0) for point in range(0xFF01, 0xFF5F)}
AS_ASCII |= {ord("×"): "*", ord("÷"): "/", ord("−"): "-", ord("²"): "^2"}
FUNCTIONS: dict[str, tuple[Any, int]] = {
    **{name: (getattr(np, name), 1) for name in ("log", "log2", "log10", "log1p", "exp", "sqrt")},
    "ln": (np.log, 1),
    "abs": (np.abs, 1),
    "sign": (np.sign, 1),
    "min": (np.minimum, 2),
    "max": (np.maximum, 2),
    "where": (np.where, 3),
}
ARITHMETIC = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
COMPARISONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
OPERATORS = {
    kind: lambda *values, apply=apply: apply(*map(np.float64, values)).astype(float)
    for kind, apply in (ARITHMETIC | COMPARISONS).items()
}


@functools.lru_cache(maxsize=32)
def formula_measure(formula: str) -> Measure:
    from simpleeval import SimpleEval

    tree = _parse(formula)
    functions = {name: function for name, (function, _) in FUNCTIONS.items()}

    def evaluate(table: Contingency) -> Any:
        evaluator = SimpleEval(
            OPERATORS, functions, lambda node: getattr(table, SYNONYMS.get(node.id, node.id))
        )
        return evaluator.eval(formula, previously_parsed=tree)

    return Measure(formula, evaluate)


def _parse(formula: str) -> ast.expr:
    if len(formula) > limits.FORMULA_CHARACTERS:
        raise UsageError(f"The formula is longer than {limits.FORMULA_CHARACTERS:,} characters.")
    text = " ".join(formula.translate(AS_ASCII).replace("^", "**").split())
    if not text:
        raise UsageError('The formula is empty. Give one such as "A*chi2/df".')
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError) as error:
        at = (getattr(error, "offset", 0) or len(text) + 1) - 1
        cause = getattr(error, "msg", error)
        raise pointing(f"The formula cannot be read ({cause})", text, at) from None
    _check(tree, text, 0)
    return tree


def _check(node: ast.expr, text: str, depth: int) -> None:
    def refuse(cause: str) -> UsageError:
        return pointing(cause, text, len(text.encode()[: node.col_offset].decode()))

    parts: list[ast.expr] = []
    match node:
        case _ if depth > 2 * limits.QUERY_DEPTH:
            raise refuse("The formula nests too deeply")
        case ast.Constant(value=int() | float() as number) if abs(number) < 1e308:
            node.value = float(number)
        case ast.Name(id=name):
            if SYNONYMS.get(name, name) not in VARIABLES:
                raise refuse(f'There is no variable "{name}". Choose from {", ".join(VARIABLES)}')
        case ast.Call(func=ast.Name(id=name), args=parts, keywords=[]):
            if name not in FUNCTIONS:
                raise refuse(f'There is no function "{name}". Choose from {", ".join(FUNCTIONS)}')
            if len(parts) != (needed := FUNCTIONS[name][1]):
                noun = "argument" if needed == 1 else "arguments"
                raise refuse(f"{name} takes {needed} {noun}, not {len(parts)}")
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in OPERATORS:
            parts = [operand]
        case (
            ast.BinOp(left=left, op=sign, right=right)
            | ast.Compare(left=left, ops=[sign], comparators=[right])
        ) if type(sign) in OPERATORS:
            parts = [left, right]
        case _:
            raise refuse("A formula holds numbers, variables, functions, + - * / ^ and comparisons")
    for part in parts:
        _check(part, text, depth + 1)
