-- Samples have about the size asked for, repeat with their seed, and hold only live rows.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

SET snowprune.partition_rows = 5000;
CREATE TABLE t AS SELECT generate_series(1, 40000) AS id;
INSERT INTO t VALUES (40001);
DELETE FROM t WHERE id % 4 = 0;
SELECT count(*), sum(id) FROM t TABLESAMPLE system (100);
SELECT count(*), sum(id) FROM t TABLESAMPLE bernoulli (100);
SELECT count(*) FROM t TABLESAMPLE system (0);
SELECT count(*) BETWEEN 2700 AND 3300 AS sized, count(*) = count(DISTINCT id) AS distinct_rows,
       bool_and(id % 4 <> 0) AS live, avg(id) BETWEEN 18000 AND 22000 AS spread
FROM t TABLESAMPLE bernoulli (10) REPEATABLE (1);
SELECT count(*) BETWEEN 9000 AND 21000 AS sized, count(*) = count(DISTINCT id) AS distinct_rows,
       bool_and(id % 4 <> 0) AS live, avg(id) BETWEEN 14000 AND 26000 AS spread
FROM t TABLESAMPLE system (50) REPEATABLE (1);
SELECT count(DISTINCT total) AS different_samples
FROM unnest('{1,2,1,2}'::int[]) AS seed,
     LATERAL (SELECT sum(id) AS total FROM t TABLESAMPLE system (30) REPEATABLE (seed)) AS sample;
CREATE TABLE hollow (id int);
SELECT count(*) FROM hollow TABLESAMPLE bernoulli (100);

\i sql/include/end.sql
