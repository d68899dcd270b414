-- The planner chooses between an index and a pruned scan; zone maps replace BRIN.
\i sql/include/begin.sql

SET snowprune.partition_rows = 10000;
CREATE TABLE t AS
SELECT g AS id, g * 7919 % 100003 AS scattered, g % 10 AS digit, md5(g::text) AS word
FROM generate_series(1, 100000) AS g;
CREATE INDEX ON t (id);
CREATE INDEX ON t (scattered);
CREATE INDEX ON t (digit);
ANALYZE t;
SELECT scan_kinds(query) ~ 'Index|Bitmap' AS uses_index, query FROM lines($$
    SELECT * FROM t WHERE scattered = 500
    SELECT * FROM t WHERE scattered IN (1, 50000, 99999)
    SELECT * FROM t ORDER BY scattered LIMIT 5
    UPDATE t SET digit = 0 WHERE scattered = 500
    SELECT * FROM t JOIN (VALUES (5), (70000)) AS wanted (scattered) USING (scattered)
    SELECT * FROM t WHERE id BETWEEN 20001 AND 40000
    SELECT * FROM t WHERE scattered < 20000
    SELECT sum(id) FROM t WHERE digit = 3
    SELECT count(*) FROM t WHERE id > 50000
    DELETE FROM t WHERE id <= 20000
$$) AS query;

CREATE TABLE hollow (id int);
CREATE TABLE plain (id int) USING heap;
CREATE INDEX ON plain USING brin (id);
SELECT left(outcome, 5) AS outcome FROM outcomes($$
    CREATE INDEX ON t USING brin (id)
    CREATE INDEX ON hollow USING brin (id)
    ALTER TABLE plain SET ACCESS METHOD snowprune
$$);

\i sql/include/end.sql
