-- xmin changes only when the row does, which optimistic locking relies on.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int PRIMARY KEY, v int) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 300) AS g;
INSERT INTO t VALUES (301, 0);
INSERT INTO t VALUES (302, 0);
DELETE FROM t WHERE id = 5 OR id BETWEEN 101 AND 150;
CREATE TABLE seen USING heap AS SELECT id, xmin AS version FROM t;
CREATE VIEW changed AS SELECT count(*) FROM t JOIN seen USING (id) WHERE NOT t.xmin = version;
CALL upkeep('compact', 't');
TABLE changed;
VACUUM t;
TABLE changed;
VACUUM FULL t;
TABLE changed;

-- A version that was read before another's update must not match after it.
UPDATE t SET v = 1 WHERE id = 301;
UPDATE t SET v = 1 WHERE id = 302;
VACUUM t;
SELECT xmin AS version FROM t WHERE id = 301 \gset
UPDATE t SET v = 2 WHERE id = 301;
UPDATE t SET v = 2 WHERE id = 302;
VACUUM t;
UPDATE t SET v = 3 WHERE id = 301 AND xmin = :'version' RETURNING *;

\i sql/include/end.sql
