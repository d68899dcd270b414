-- UPDATE and DELETE, on sealed rows and on staged ones.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t AS SELECT g AS id, g % 10 AS v, 'w' || g AS word FROM generate_series(1, 500) AS g;
INSERT INTO t VALUES (501, 1, NULL), (502, NULL, 'staged');
CREATE VIEW summary AS
SELECT count(*), count(v) AS vs, sum(v), min(id), max(id), digest('TABLE t') FROM t;
\set QUIET off
DELETE FROM t WHERE id <= 100;
DELETE FROM t WHERE id <= 100;
DELETE FROM t WHERE id > 450 AND v = 1 AND length(coalesce(word, 'none')) = 4;
UPDATE t SET v = v + 1 WHERE id BETWEEN 190 AND 310;
UPDATE t SET id = id + 1000 WHERE id > 400;
UPDATE t SET word = repeat(md5(word), 10000) WHERE id = 150;
UPDATE t SET v = -1 WHERE id = 150;
\set QUIET on
TABLE summary;
UPDATE t SET (v, word) = (SELECT 7, 'seven') WHERE id = 1502 RETURNING *;
DELETE FROM t WHERE id = 150 RETURNING id, v, length(word);

-- A join that finds a row twice changes it once.
\set QUIET off
UPDATE t SET v = v + 100 FROM (VALUES (101), (101), (102)) AS hits (id) WHERE t.id = hits.id;
DELETE FROM t USING t AS other WHERE t.id BETWEEN 103 AND 105 AND other.v = t.v;
DELETE FROM t WHERE id IN (SELECT max(id) FROM t GROUP BY v);
DELETE FROM t WHERE id < (SELECT avg(id) FROM t)
  AND (SELECT count(*) FROM t AS u WHERE u.id < t.id) < 9;
\set QUIET on
TABLE summary;

-- All parts of a statement see the table as it was.
WITH moved AS (DELETE FROM t WHERE id BETWEEN 200 AND 349 RETURNING *),
     added AS (INSERT INTO t SELECT -id, v, word FROM moved RETURNING id)
SELECT (SELECT count(*) FROM added) AS added, count(*) FROM t WHERE id > 0;
WITH changed AS (UPDATE t SET v = 0 WHERE id < 0 RETURNING id)
DELETE FROM t WHERE id IN (SELECT id FROM changed);
WITH gone AS (DELETE FROM t WHERE id BETWEEN 360 AND 369) SELECT count(*) FROM t WHERE id = 365;
TABLE summary;

-- Failures and savepoints bring rows back.
UPDATE t SET v = 1 / (id - 1450);
DELETE FROM t WHERE 1 / (id - 1450) <= 0;
BEGIN;
UPDATE t SET v = v + 1;
UPDATE t SET v = v + 1 WHERE id < 0;
SAVEPOINT before_delete;
DELETE FROM t;
TABLE summary;
ROLLBACK TO before_delete;
DELETE FROM t WHERE id > 1000;
SAVEPOINT before_update;
UPDATE t SET v = NULL;
CALL upkeep('seal', 't');
ROLLBACK TO before_update;
COMMIT;
TABLE summary;
VACUUM t;
TABLE summary;

-- A function may not change a row that its caller is about to change.
CREATE FUNCTION bump(wanted int) RETURNS boolean LANGUAGE sql
AS 'UPDATE t SET v = v + 1 WHERE id = wanted RETURNING true';
DELETE FROM t WHERE CASE WHEN id = 120 THEN bump(id) END;
UPDATE t SET v = 0 WHERE CASE WHEN id = 120 THEN bump(id) END;

-- One row, many versions.
DO $$ BEGIN FOR i IN 1..300 LOOP UPDATE t SET v = v + 1 WHERE id = 120; END LOOP; END $$;
SELECT v FROM t WHERE id = 120;
DELETE FROM t;
TABLE summary;

\i sql/include/end.sql
