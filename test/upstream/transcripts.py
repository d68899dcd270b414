"""Sets plans and unspecified row order aside in a test's output, and changes nothing else.

A plan is the result of EXPLAIN, or of one of the suites' functions that run it and quote from it.
Rows are sorted, whole, only if their statement has no ORDER BY of its own. Messages keep their
text and their order.
"""

import re

from upstream.statements import OrderJudge, quotes_plan, split_statements

RULE = re.compile(r"-+(\+-+)*")
FOOTER = re.compile(r"\((\d+) rows?\)")
PLAN_HEADER = "QUERY PLAN"
PLAN = "(a plan)"
CONTINUED_CELL = re.compile(r"\+(\||$)")
MESSAGE = re.compile(r"[A-Z]+:  ")
BARE_PLAN = re.compile(r"^(explain .*\n)(?: \S.*\n)(?: .*\n)*(?=\n)", re.MULTILINE)
STEP_DEFINITION = re.compile(r'\bstep\s+"?(\w+)"?\s*\{(.*?)\}', re.DOTALL)
STEP_START = re.compile(r"step (\w+): ")


def _whole_rows(lines):
    rows, continued = [], False
    for line in lines:
        rows.append(rows.pop() + "\n" + line if continued else line)
        continued = CONTINUED_CELL.search(line)
    return rows


def _normal_table(lines, order_is_open):
    header, rule, *body, footer = lines
    if header.strip() == PLAN_HEADER:
        return [PLAN]
    rows = _whole_rows(body)
    if order_is_open and len(rows) == int(FOOTER.fullmatch(footer)[1]):
        return [header, rule, *sorted(rows), footer]
    return lines


def _pieces(output):
    """Each result table with the lines that come before it, and last what follows them all."""
    lines, rule = [], None
    for line in output.split("\n"):
        if lines and RULE.fullmatch(line):
            rule = len(lines)
        lines.append(line)
        if rule is not None and FOOTER.fullmatch(line):
            yield lines[: rule - 1], lines[rule - 1 :]
            lines, rule = [], None
    yield lines, None


def _sort_copied_rows(lines, is_echo, copy_ends):
    """COPY's rows have no frame: they are the output between its echo and the next one."""
    for end in copy_ends:
        stop = end + 1
        while stop < len(lines) and not is_echo[stop] and not MESSAGE.match(lines[stop]):
            stop += 1
        lines[end + 1 : stop] = sorted(lines[end + 1 : stop])


def _without_bare_plans(lines):
    """With psql's tuples_only, a plan has no frame: it is the indented lines after its EXPLAIN."""
    return BARE_PLAN.sub(rf"\1{PLAN}\n", "\n".join(lines)).split("\n") if lines else []


def normal_psql_output(output, script):
    script_lines = set(script.split("\n"))
    judge = OrderJudge()
    normal = []
    for lines, table in _pieces(output):
        is_echo = [line in script_lines for line in lines]
        echo = "\n".join(line if echoed else "" for line, echoed in zip(lines, is_echo))
        verdicts = [(end, words, judge.is_open(words)) for end, words in split_statements(echo)]
        # A header line must stay first.
        copy_ends = [
            end
            for end, words, is_open in verdicts
            if is_open and words[0] == "copy" and "header" not in words
        ]
        _sort_copied_rows(lines, is_echo, copy_ends)
        normal += _without_bare_plans(lines)
        # Any statement that ends on the last line may be the table's.
        sources = [verdict for verdict in verdicts if verdict[0] == verdicts[-1][0]]
        if table and sources and all(quotes_plan(words) for _, words, _ in sources):
            normal.append(PLAN)
        elif table:
            normal += _normal_table(
                table, bool(sources) and all(is_open for *_, is_open in sources)
            )
    return "\n".join(normal)


def normal_isolation_output(output, spec):
    judge = OrderJudge()
    open_steps = {
        name
        for name, text in STEP_DEFINITION.findall(spec)
        if all([judge.is_open(words) for _, words in split_statements(text)])
    }
    normal = []
    for lines, table in _pieces(output):
        normal += lines
        if table:
            steps = [match[1] for line in lines if (match := STEP_START.match(line))]
            normal += _normal_table(table, bool(steps) and steps[-1] in open_steps)
    return "\n".join(normal)
