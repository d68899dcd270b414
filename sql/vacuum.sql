-- VACUUM alone keeps a table compact, frozen and bounded in size.
\i sql/include/begin.sql

CREATE TABLE t (id int PRIMARY KEY, v int) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 400) AS g;

-- A partition is rewritten once a quarter of it is dead.
DELETE FROM t WHERE id <= 24 OR id BETWEEN 101 AND 125 OR id BETWEEN 201 AND 300;
SELECT layout('t');
VACUUM t;
SELECT row_count, deleted_rows FROM snowprune.partitions('t') ORDER BY 1, 2;
SELECT count(*), min(id) FROM t;

-- Small partitions that came from staging are merged.
CREATE TABLE trickle (id int) WITH (autovacuum_enabled = off);
SELECT format('INSERT INTO trickle SELECT generate_series(%s, %s)', g + 1, g + 10), 'VACUUM trickle'
FROM generate_series(0, 40, 10) AS g \gexec
VACUUM trickle;
SELECT layout('trickle'), count(*), sum(id) FROM trickle;

-- Aborted rows go.
BEGIN;
INSERT INTO trickle SELECT generate_series(101, 400);
INSERT INTO trickle VALUES (401);
ROLLBACK;
VACUUM trickle;
SELECT layout('trickle');

-- Freezing covers rows, deletions and locks.
DELETE FROM t WHERE id = 400;
SELECT id FROM t WHERE id = 399 FOR SHARE;
INSERT INTO t VALUES (401, 0) RETURNING xmin AS last_writer \gset
VACUUM FREEZE t;
SELECT age(relfrozenxid) < age(:'last_writer'::xid) AS frozen, (SELECT count(*) FROM t)
FROM pg_class WHERE oid = 't'::regclass;

-- Pages are reused.
\set ECHO none
\set rounds 'SELECT ''UPDATE t SET v = v + 1'', ''VACUUM t'' FROM generate_series(1, 20)'
:rounds \gexec
SELECT pg_relation_size('t') AS early \gset
:rounds \gexec
:rounds \gexec
\set ECHO all
SELECT pg_relation_size('t') <= :early * 1.25 AS bounded, count(*), min(v), max(v) FROM t;
SELECT deleted_rows, partitions <= 4 AS few FROM snowprune.tables WHERE table_name = 't'::regclass;

\i sql/include/end.sql
