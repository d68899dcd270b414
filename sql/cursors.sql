-- Cursors scroll, keep their snapshot, and name their current row.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t AS SELECT g AS id, 0 AS v FROM generate_series(1, 350) AS g;
INSERT INTO t VALUES (351, 0), (352, 0);
DELETE FROM t WHERE id BETWEEN 100 AND 201;
BEGIN;
DECLARE scrolling SCROLL CURSOR FOR SELECT id FROM t WHERE id > 97 AND id NOT BETWEEN 204 AND 349;
FETCH 3 FROM scrolling;
FETCH BACKWARD 2 FROM scrolling;
FETCH LAST FROM scrolling;
FETCH BACKWARD 4 FROM scrolling;
DELETE FROM t WHERE id > 90;
INSERT INTO t VALUES (98, 1);
FETCH ABSOLUTE 2 FROM scrolling;
MOVE BACKWARD ALL FROM scrolling;
FETCH ALL FROM scrolling;
ROLLBACK;

BEGIN;
DECLARE plain CURSOR FOR SELECT * FROM t WHERE id > 98;
DECLARE locking CURSOR FOR SELECT * FROM t WHERE id > 350 ORDER BY id FOR UPDATE;
FETCH plain;
UPDATE t SET v = v + 1 WHERE CURRENT OF plain RETURNING *;
UPDATE t SET v = v + 1 WHERE CURRENT OF plain RETURNING *;
FETCH plain;
DELETE FROM t WHERE CURRENT OF plain RETURNING *;
DELETE FROM t WHERE CURRENT OF plain RETURNING *;
FETCH locking;
UPDATE t SET v = 5 WHERE CURRENT OF locking RETURNING *;
DELETE FROM t WHERE CURRENT OF locking RETURNING *;
DELETE FROM t WHERE id = 352;
FETCH locking;
COMMIT;
SELECT count(*), sum(v) FROM t;

DO $$
DECLARE
    walker CURSOR FOR SELECT id FROM t WHERE id % 2 = 0;
BEGIN
    FOR walked IN walker LOOP
        UPDATE t SET id = id + 1000 WHERE CURRENT OF walker;
    END LOOP;
END $$;
SELECT count(*), sum(id) FROM t;

-- A cursor outlasts upkeep of its table, and a held one outlasts the table.
BEGIN;
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT id FROM t WHERE id < 10;
FETCH 2 FROM held;
DELETE FROM t WHERE id < 50;
CALL upkeep('seal', 't');
CALL upkeep('compact', 't');
FETCH 1 FROM held;
COMMIT;
DROP TABLE t;
FETCH ALL FROM held;
FETCH FIRST FROM held;
CLOSE held;

\i sql/include/end.sql
