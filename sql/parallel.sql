-- Workers share the partitions, and their counters add up.
\i sql/include/begin.sql

CREATE TABLE t WITH (parallel_workers = 2, autovacuum_enabled = off) AS
SELECT g AS id, g % 7 AS day FROM generate_series(1, 5000) AS g;
INSERT INTO t VALUES (5001, 0);
ANALYZE t;
SELECT make_twin('t');
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
CREATE FUNCTION is_parallel(query text) RETURNS boolean LANGUAGE sql
RETURN (SELECT bool_or((node -> 'Parallel Aware')::boolean) FROM plan_nodes(query) AS node);
CREATE VIEW checks AS
SELECT agreed(query), is_parallel(query), counters.* FROM lines($$
    SELECT * FROM t WHERE id > 1050 AND (id + day) % 10 = 0
    SELECT day, sum(id) FROM t WHERE id NOT BETWEEN 1001 AND 4000 GROUP BY day
    SELECT * FROM t WHERE id > (SELECT 4000) AND (id + day) % 10 = 0
    SELECT * FROM t WHERE id > current_setting('regress.least')::int AND (id + day) % 10 = 0
$$) AS query, counters(query);
SET regress.least = 4000;
TABLE checks;
SET parallel_leader_participation = off;
TABLE checks;
RESET parallel_leader_participation;
SET max_parallel_workers = 0;
TABLE checks;
RESET max_parallel_workers;

-- Workers see the rows of the leader's open transaction.
BEGIN;
INSERT INTO t VALUES (6000, 1), (6001, 1);
SELECT day, count(*) FROM t WHERE id > 4000 AND day < 2 GROUP BY day ORDER BY day;
ROLLBACK;

CREATE TABLE copied AS SELECT * FROM t WHERE (id + day) % 10 = 0;
SELECT answer('TABLE copied') = answer('SELECT * FROM twin.t WHERE (id + day) % 10 = 0') AS same;

\i sql/include/end.sql
