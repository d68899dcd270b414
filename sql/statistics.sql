-- The cumulative counters, and what ANALYZE and VACUUM tell the planner.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int PRIMARY KEY, v int) WITH (autovacuum_enabled = off);
CREATE VIEW counts AS
SELECT n_tup_ins, n_tup_upd, n_tup_del, n_live_tup, n_dead_tup, vacuum_count, analyze_count
FROM pg_stat_user_tables WHERE relid = 't'::regclass;
INSERT INTO t SELECT g, nullif(g % 4, 0) FROM generate_series(1, 1000) AS g;
COPY t FROM stdin;
1001	1
\.
UPDATE t SET id = id + 30 WHERE id > 971;
DELETE FROM t WHERE id <= 200;
BEGIN;
INSERT INTO t VALUES (0, 0);
ROLLBACK;
SELECT pg_stat_force_next_flush();
TABLE counts;
ANALYZE t;
TABLE counts;
SELECT attname, round(null_frac::numeric, 2) AS nulls, n_distinct,
       round(correlation::numeric, 1) AS correlation
FROM pg_stats WHERE schemaname = 'regress' AND tablename = 't' ORDER BY attname;
SELECT reltuples FROM pg_class WHERE oid = 't'::regclass;
DELETE FROM t WHERE id <= 300;
SELECT pg_stat_force_next_flush();
VACUUM t;
TABLE counts;
SELECT relname, reltuples FROM pg_class WHERE oid IN ('t'::regclass, 't_pkey'::regclass) ORDER BY 1;

SELECT pg_stat_force_next_flush();
BEGIN;
SELECT count(*) FROM (SELECT * FROM t OFFSET 0) AS everything;
SET LOCAL enable_seqscan = off;
SELECT sum(v) FROM t WHERE id BETWEEN 401 AND 410;
SELECT seq_scan, seq_tup_read, idx_scan > 0 AS used_index, idx_tup_fetch >= 10 AS fetched
FROM pg_stat_xact_user_tables WHERE relid = 't'::regclass;
COMMIT;

\i sql/include/end.sql
