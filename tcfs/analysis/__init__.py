"""Which terms are in this text?"""

from tcfs.analysis.analyzer import ANALYZERS, Analyzer
from tcfs.analysis.tokens import Tokenizer, Tokens

__all__ = ["ANALYZERS", "Analyzer", "Tokenizer", "Tokens"]
