"""The comparison of the server's suites overlooks plans and open row order, and nothing more."""

import pytest

from upstream.transcripts import normal_isolation_output, normal_psql_output

ROWS = (" 1 | x", " 2 | y")


def table(rows, header=" a | b "):
    return "\n".join([header, "---+---", *rows, "(2 rows)", "", ""])


def matches(script, first, second):
    return len({normal_psql_output(f"{script}\n{text}", script) for text in (first, second)}) == 1


@pytest.mark.parametrize(
    "script, order_is_open",
    [
        ("SELECT * FROM t;", True),
        ("SELECT * FROM (SELECT * FROM t ORDER BY a) AS s; -- ORDER BY a", True),
        ("SELECT 'order by', rank() OVER (ORDER BY a) FROM t;", True),
        ("DELETE FROM t RETURNING *;", True),
        ("DECLARE c CURSOR FOR TABLE t;\nFETCH ALL FROM c;", True),
        ("SELECT *, ';' FROM t\nORDER\nBY a;", False),
        ("(SELECT * FROM t ORDER BY a);", False),
        ("(TABLE t) UNION (TABLE u) ORDER BY 1;", False),
        ("SELECT * FROM t ORDER BY a; SELECT * FROM t;", False),
        ("DECLARE c CURSOR FOR TABLE t ORDER BY a;\nFETCH ALL FROM c;", False),
        ("PREPARE p (int) AS TABLE t ORDER BY a;\nEXECUTE p (1);", False),
        (":query;", False),
    ],
)
def test_order_counts_unless_open(script, order_is_open):
    assert matches(script, table(ROWS), table(ROWS[::-1])) == order_is_open
    assert not matches(script, table(ROWS), table([" 1 | y", " 2 | x"]))


def test_lines_of_one_row_stay_together():
    first, second = [" 1 | x+", "   | p", " 2 | y+", "   | q"], [" 1 | x+", "   | q", " 2 | y+"]
    assert matches("TABLE t;", table(first), table(first[2:] + first[:2]))
    assert not matches("TABLE t;", table(first), table([*second, "   | p"]))


def test_copied_rows():
    assert matches("COPY t TO STDOUT;", "1\n2", "2\n1")
    assert not matches("COPY t TO STDOUT;", "1\n2", "1\n3")
    assert not matches("COPY (TABLE t ORDER BY a) TO STDOUT;", "1\n2", "2\n1")


def test_plans_are_set_aside_but_not_their_errors():
    one, other = (table([node, " Filter"], " QUERY PLAN ") for node in (" Seq Scan", " Custom"))
    assert matches("EXPLAIN TABLE t;", one, other)
    assert not matches("EXPLAIN TABLE t;", one, "ERROR:  no plan")
    assert matches("SELECT * FROM explain_filter('TABLE t');", table(ROWS), table([" a", " b"]))
    assert matches("explain table t", " Seq Scan\n\n", " Custom\n   Filter\n\n")
    assert not matches("table t", " 1\n\n", " 2\n\n")


@pytest.mark.parametrize("query, order_is_open", [("TABLE t", True), ("TABLE t ORDER BY a", False)])
def test_step_that_completes_later(query, order_is_open):
    outputs = (f"step read: <... completed>\n{table(rows)}" for rows in (ROWS, ROWS[::-1]))
    first, second = (normal_isolation_output(text, f"step read {{ {query}; }}") for text in outputs)
    assert (first == second) == order_is_open
