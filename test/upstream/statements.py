"""Just enough reading of SQL to tell whether a result is a plan, or has its row order open."""

import re

TOKEN = re.compile(
    r"""--[^\n]* | /\*.*?\*/ | \\[a-z][^\n]*
    | [eE]'(?:[^'\\]|\\.|'')*' | '[^']*' | "[^"]*" | (\$\w*\$).*?\1 | \w+ | \S""",
    re.VERBOSE | re.DOTALL,
)
QUERIES = ("select", "with", "table")
CHANGES = ("insert", "update", "delete")
PLAN_FUNCTION = re.compile(r"explain_\w+|hash_join_batches")


def split_statements(text):
    """The line on which each statement or psql command ends, and its tokens in lower case."""
    tokens, line, position = [], 0, 0
    for match in TOKEN.finditer(text):
        token = match[0].lower()
        line += text.count("\n", position, match.end())
        position = match.end()
        if token.startswith(("--", "/*")):
            continue
        if token != ";":
            tokens.append(token)
        if tokens and (token == ";" or token.startswith("\\")):
            yield line, tokens
            tokens = []
    if tokens:
        yield line, tokens


def _outermost(tokens):
    """The tokens outside parentheses, or inside only those that the statement opens with."""
    kept, depth = [], 0
    outer_depth = next((at for at, token in enumerate(tokens) if token != "("), 0)
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == ")":
            outer_depth = min(outer_depth, depth)
        elif token != "(" and depth <= outer_depth:
            kept.append(token)
    return kept


def quotes_plan(tokens):
    calls = (name for name, following in zip(tokens, tokens[1:]) if following == "(")
    return tokens[0] == "select" and any(map(PLAN_FUNCTION.fullmatch, calls))


class OrderJudge:
    """Is shown a test's statements in turn. When in doubt, it says that order counts."""

    def __init__(self):
        # Cursors and prepared statements whose order is open.
        self._open_names = set()

    def is_open(self, tokens):
        if tokens[:2] == ["copy", "("]:
            return self.is_open(tokens[1:])
        words = _outermost(tokens)
        command = words[0] if words else ""
        is_sorted = ("order", "by") in zip(words, words[1:])
        if command in ("declare", "prepare") and len(words) > 1:
            (self._open_names.discard if is_sorted else self._open_names.add)(words[1])
            return False
        if command in ("fetch", "execute"):
            return words[-1] in self._open_names
        if command == "copy":
            return "stdout" in words
        return not is_sorted and (
            command in QUERIES or (command in CHANGES and "returning" in words)
        )
