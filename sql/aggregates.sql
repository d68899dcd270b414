-- Ungrouped aggregates come from batches or from zone maps, with heap's answers.
\i sql/include/begin.sql

CREATE TABLE t AS
SELECT g AS id, (g % 7)::int2 AS small, 9223372036854775807 - g AS big,
       (g / 8.0)::numeric(8, 3) AS amount, round(g / 8.0, g % 3) AS ragged, g::float8 / 4 AS double,
       'w' || g AS word, date '2024-01-01' + g AS day, CASE WHEN g > 250 THEN g END AS sparse,
       NULL::int AS blank
FROM generate_series(1, 500) AS g;
SELECT make_twin('t');
CREATE FUNCTION aggregated(queries text)
RETURNS TABLE (batched boolean, scanned int, metadata int, answer text) LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM plan_nodes(query, 'COSTS off') AS node
                   WHERE node ->> 'Custom Plan Provider' = 'SnowpruneAggregate'),
           scanned, metadata, agreed(query)
    FROM lines(queries) AS query, counters(query)
$$;
SELECT * FROM aggregated($$
    SELECT count(*), count(sparse), count(blank) FROM t
    SELECT min(id), max(id), sum(id), avg(id), sum(small) FROM t
    SELECT sum(big), avg(big) FROM t
    SELECT sum(amount), avg(amount), min(amount) FROM t
    SELECT sum(ragged), avg(ragged), max(ragged) FROM t
    SELECT min(day), max(day), min(word), max(word) FROM t
    SELECT sum(double), avg(double), max(double) FROM t
    SELECT sum(blank), avg(blank), min(blank), avg(sparse) FROM t
    SELECT count(*), sum(id) FROM t WHERE id > 150
    SELECT count(*), sum(id), min(word) FROM t WHERE id < 0
    SELECT count(*), sum(amount) FROM t WHERE small = 3
    SELECT sum(amount * (1 - amount)), sum(id * small) FROM t
    SELECT sum(length(word)), max(id) - min(id) FROM t
    SELECT count(*) FILTER (WHERE small = 0), sum(id) FILTER (WHERE id < 0) FROM t
    SELECT sum(id) FROM t HAVING count(*) > 500
    SELECT count(DISTINCT small), sum(id) FROM t
    SELECT small, sum(id) FROM t WHERE id > 400 GROUP BY small
$$);
SELECT agreed(query) FROM lines($$
    SELECT sum(big + id + 1) FROM t
    SELECT sum(id * 5000000) FROM t
    SELECT sum(id * 5000000) FROM t WHERE id < 400
    SELECT sum(id / small) FROM t
    SELECT sum(id / small) FILTER (WHERE small > 0) FROM t
    SELECT sum(double * 1e306) FROM t
$$) AS query;

-- Staged rows are read; the other partitions still answer from their zone maps.
INSERT INTO t (id, amount) VALUES (501, 'NaN');
SELECT make_twin('t');
SELECT * FROM aggregated('SELECT count(*), max(id), sum(amount), max(amount) FROM t');
SET snowprune.enable_vectorization = off;
SELECT * FROM aggregated('SELECT count(*), max(id), sum(amount), max(amount) FROM t');

\i sql/include/end.sql
