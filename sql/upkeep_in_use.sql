-- Sealing and compacting in the middle of other work changes no answer.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t SELECT g, g FROM generate_series(1, 300) AS g;
INSERT INTO t VALUES (301, 1);
ALTER TABLE t ADD late int DEFAULT 5;
CREATE FUNCTION tidy() RETURNS int LANGUAGE plpgsql
AS $$ BEGIN CALL upkeep('seal', 't'); CALL upkeep('compact', 't'); RETURN 1; END $$;
CREATE VIEW summary AS SELECT digest('TABLE t');

-- Around changes of columns that roll back.
DELETE FROM t WHERE id % 3 = 0;
BEGIN;
ALTER TABLE t DROP v;
SELECT tidy();
ROLLBACK;
DELETE FROM t WHERE id % 5 = 0;
BEGIN;
ALTER TABLE t ADD doomed text DEFAULT 'doomed';
SELECT tidy();
ROLLBACK;
ALTER TABLE t ADD heir bigint DEFAULT 9;
SELECT count(*), sum(v), sum(late), sum(heir) FROM t;

-- Before index builds and rewrites of the same transaction.
DELETE FROM t WHERE id % 7 = 0;
BEGIN;
SELECT tidy();
UPDATE t SET v = v + 1;
CREATE UNIQUE INDEX by_v ON t (v, id);
SAVEPOINT undone;
SELECT tidy();
DELETE FROM t WHERE id < 100;
ROLLBACK TO undone;
CLUSTER t USING by_v;
COMMIT;
TABLE summary;

-- Under a cursor that then changes its row.
DELETE FROM t WHERE id % 11 = 0;
BEGIN;
DECLARE walker CURSOR FOR SELECT id FROM t ORDER BY id FOR UPDATE;
FETCH walker;
SELECT tidy();
UPDATE t SET v = -5 WHERE CURRENT OF walker RETURNING id, v;
FETCH walker;
COMMIT;

-- From inside the statement that is reading or changing the table.
DELETE FROM t WHERE id % 13 = 0;
SELECT count(*), sum(tidy()) FROM t;
DELETE FROM t WHERE id = 2;
UPDATE t SET v = v + tidy() WHERE id < 60;
DELETE FROM t WHERE id > 250 AND tidy() = 1;
INSERT INTO t SELECT -g, tidy() FROM generate_series(1, 3) AS g;
TABLE summary;
VACUUM t;
TABLE summary;

\i sql/include/end.sql
