-- ctid, xmin and their kin, and scans by ctid.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int) WITH (autovacuum_enabled = off);
BEGIN;
INSERT INTO t SELECT generate_series(1, 700);
INSERT INTO t VALUES (701)
RETURNING xmin = pg_current_xact_id()::xid AS ours, cmin, xmax, tableoid::regclass;
SELECT cmin::text, count(*) FROM t WHERE xmin = pg_current_xact_id()::xid GROUP BY 1 ORDER BY 1;
SELECT pg_current_xact_id()::xid AS loader \gset
COMMIT;
UPDATE t SET id = -id WHERE id = 5;
CALL upkeep('seal', 't');
SELECT count(DISTINCT ctid) AS tids, count(*) FILTER (WHERE xmin = :'loader') AS loaded,
       count(*) FILTER (WHERE xmax = 0) AS undeleted,
       count(*) FILTER (WHERE tableoid = 't'::regclass) AS own
FROM t;

SELECT ctid AS first FROM t WHERE id = 150 \gset
SELECT ctid AS last FROM t WHERE id = 650 \gset
SELECT id FROM t WHERE ctid IN (:'first', :'last', '(0,0)', '(0,60000)', '(4000000000,1)')
ORDER BY id;
SELECT scan_kinds(format('SELECT id FROM t WHERE ctid = %L', :'first'));
SET enable_seqscan = off;
SELECT scan_kinds(format('SELECT id FROM t WHERE ctid > %L', :'first'));
SELECT count(*), min(id), max(id) FROM t WHERE ctid > :'first' AND ctid <= :'last' AND id > 0;
SELECT count(*) FROM t WHERE ctid >= '(0,0)' AND ctid < '(4294967295,65535)';
SELECT count(*) FROM t WHERE ctid > :'last' AND ctid < :'first';
BEGIN;
DECLARE ranged SCROLL CURSOR FOR
SELECT id FROM t WHERE ctid BETWEEN :'first' AND :'last' AND id > 0;
FETCH LAST FROM ranged;
FETCH PRIOR FROM ranged;
FETCH FIRST FROM ranged;
COMMIT;
RESET enable_seqscan;

UPDATE t SET id = 1000 WHERE ctid = :'first' RETURNING ctid <> :'first' AS moved;
SELECT count(*) FROM t WHERE ctid = :'first';
SELECT id FROM t WHERE ctid = (SELECT currtid2('t', :'first'));
INSERT INTO t VALUES (1001) RETURNING ctid AS fresh \gset
DELETE FROM t WHERE ctid = :'fresh' RETURNING id;
DELETE FROM t WHERE ctid = ANY (ARRAY(SELECT ctid FROM t ORDER BY id LIMIT 200));
SELECT count(*), min(id) FROM t JOIN t AS same USING (id) WHERE t.ctid = same.ctid;

\i sql/include/end.sql
