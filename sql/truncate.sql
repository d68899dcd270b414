-- TRUNCATE and savepoints undo exactly what they should.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int);
CREATE PROCEDURE fill(first int, last int) LANGUAGE sql
AS 'INSERT INTO t SELECT generate_series(first, last)';
CREATE VIEW summary AS SELECT count(*), min(id), max(id) FROM t;
CALL fill(1, 250);
BEGIN;
CALL fill(251, 255);
SAVEPOINT outer_point;
TRUNCATE t;
CALL fill(1001, 1150);
SAVEPOINT inner_point;
TRUNCATE t;
CALL fill(2001, 2002);
TABLE summary;
ROLLBACK TO inner_point;
TABLE summary;
ROLLBACK TO outer_point;
CALL fill(256, 260);
COMMIT;
TABLE summary;

-- A table that is new in its transaction is truncated in place.
BEGIN;
TRUNCATE t;
CALL fill(1, 250);
TABLE summary;
TRUNCATE t;
TABLE summary;
CALL fill(7, 9);
TRUNCATE t;
CALL fill(301, 420);
COMMIT;
TABLE summary;

BEGIN;
SAVEPOINT kept;
CALL fill(421, 430);
SAVEPOINT undone;
CALL fill(5001, 5300);
CALL fill(6001, 6001);
CALL upkeep('seal', 't');
ROLLBACK TO undone;
RELEASE kept;
SAVEPOINT dropped;
DROP TABLE t CASCADE;
ROLLBACK TO dropped;
COMMIT;
TABLE summary;
VACUUM t;
TABLE summary;
TRUNCATE t;
SELECT pg_relation_size('t');

\i sql/include/end.sql
