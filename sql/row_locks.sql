-- Row locks within one transaction neither hide rows nor stop their holder.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 250) AS g;
INSERT INTO t VALUES (251, 0);
BEGIN;
SELECT count(*) FROM (SELECT FROM t FOR KEY SHARE) AS locked;
SELECT count(*) FROM (SELECT FROM t WHERE id > 100 FOR SHARE NOWAIT) AS locked;
SAVEPOINT stronger;
SELECT * FROM t WHERE id > 249 ORDER BY id FOR NO KEY UPDATE SKIP LOCKED;
SELECT * FROM t JOIN t AS other USING (id) WHERE id = 5 FOR UPDATE OF t;
UPDATE t SET v = 1 WHERE id IN (5, 251);
ROLLBACK TO stronger;
UPDATE t SET v = v + 2 WHERE id IN (SELECT id FROM t ORDER BY id DESC LIMIT 3 FOR UPDATE);
DELETE FROM t WHERE id = 6;
SELECT * FROM t WHERE id IN (5, 6, 251) ORDER BY id FOR UPDATE;
WITH changed AS (UPDATE t SET v = 7 WHERE id = 7 RETURNING id)
SELECT * FROM t WHERE id IN (SELECT id FROM changed) FOR UPDATE;
COMMIT;
SELECT count(*), sum(v), min(id) FROM t;
VACUUM FREEZE t;
SELECT count(*), sum(v), min(id) FROM t;

\i sql/include/end.sql
