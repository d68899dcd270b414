-- Pruning by values that are known only when the query runs.
\i sql/include/begin.sql

CREATE TABLE t WITH (autovacuum_enabled = off) AS
SELECT g AS id, (g - 1) / 100 AS tenth FROM generate_series(1, 1000) AS g;
SELECT make_twin('t');
CREATE FUNCTION stable_value(value int) RETURNS int LANGUAGE plpgsql STABLE
AS 'BEGIN RETURN value; END';
CREATE FUNCTION volatile_value(value int) RETURNS int LANGUAGE plpgsql
AS 'BEGIN RETURN value; END';
SET regress.wanted = 150;
SELECT * FROM pruning('t', $$
    id = stable_value(150)
    id = stable_value(NULL)
    id IN (stable_value(1), stable_value(1000))
    id = current_setting('regress.wanted')::int
    id = volatile_value(150)
    id > (SELECT 900)
    id = (SELECT max(id) FROM twin.t AS other)
    id = (SELECT 1 WHERE false)
    id = ANY (ARRAY(SELECT generate_series(99, 101)))
    id < 50 OR stable_value(1) = 2
    id < 50 OR stable_value(1) = 1
$$);

-- An operand's error comes only if a row reaches it.
SELECT matches, condition FROM pruning('t', $$
    id = 1 / (SELECT 0)
    id < 0 AND id = 1 / (SELECT 0)
    id > 0 OR id = 1 / (SELECT 0)
    id > 1 OR id = 1 / (SELECT 0)
    id + 0 < 0 AND id = 1 / (SELECT 0)
    CASE WHEN id < 0 THEN id = 1 / (SELECT 0) END
    id = (SELECT generate_series(1, 2))
    id < 0 AND id = (SELECT generate_series(1, 2))
    id > 0 OR id = (SELECT generate_series(1, 2))
    tenth <> 0 AND 10 / tenth = 5
$$);
CREATE TABLE hollow (id int);
SELECT count(*) FROM hollow WHERE id = 1 / (SELECT 0);
SELECT id FROM t WHERE 1 / (id - 3) <= 0 LIMIT 2;

-- The planner would meet this operand's error itself, so it appears only after planning.
PREPARE guarded AS
SELECT count(*) FROM t WHERE id + 0 < 0 AND id = 150 / current_setting('regress.wanted')::int;
PREPARE exposed AS SELECT count(*) FROM t WHERE id = 150 / current_setting('regress.wanted')::int;
EXECUTE guarded;
EXECUTE exposed;
SET regress.wanted = 0;
EXECUTE guarded;
EXECUTE exposed;

-- A volatile condition runs once for each row that reaches it.
CREATE SEQUENCE calls;
SELECT count(*) FROM t WHERE nextval('calls') % 2 = 0;
SELECT count(*) FROM t WHERE id <= 150 AND tenth < nextval('calls');
SELECT currval('calls');

SET plan_cache_mode = force_generic_plan;
PREPARE span(int, bigint) AS SELECT id FROM t WHERE id BETWEEN $1 AND $2;
PREPARE listed(int[]) AS SELECT id FROM t WHERE id = ANY ($1);
SELECT total, assigned, scanned, query FROM lines($$
    EXECUTE span(1, 100)
    EXECUTE span(450, 5000000000)
    EXECUTE span(NULL, 5)
    EXECUTE listed('{5,NULL,995}')
    EXECUTE listed('{}')
$$) AS query, counters(query);
EXECUTE span(1001, 1002);
INSERT INTO t SELECT g, 10 FROM generate_series(1001, 1100) AS g;
EXECUTE span(1001, 1002);

-- Each rescan prunes by its own values.
CREATE VIEW correlated AS
SELECT g, (SELECT sum(id) FROM t WHERE id BETWEEN g AND g + 1)
FROM unnest(ARRAY[1, 500, NULL, 2000]) AS g;
TABLE correlated;
SELECT total, scanned, by_filter FROM counters('TABLE correlated');

\i sql/include/end.sql
