-- Temporary and unlogged tables, and tablespaces.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TEMP TABLE scratch AS SELECT generate_series(1, 250) AS id;
INSERT INTO scratch VALUES (251);
VACUUM ANALYZE scratch;
SELECT count(*), sum(id) FROM scratch WHERE id > 150;

CREATE TEMP TABLE emptied (id int) ON COMMIT DELETE ROWS;
INSERT INTO emptied SELECT generate_series(1, 250);
BEGIN;
INSERT INTO emptied SELECT generate_series(1, 120);
SELECT count(*) FROM emptied;
CREATE TEMP TABLE brief ON COMMIT DROP AS TABLE emptied;
INSERT INTO brief VALUES (0);
SELECT count(*) FROM brief;
COMMIT;
SELECT count(*), to_regclass('brief') FROM emptied;

CREATE UNLOGGED TABLE t AS TABLE scratch;
INSERT INTO t VALUES (252);
ALTER TABLE t SET LOGGED;
INSERT INTO t VALUES (253);
ALTER TABLE t SET UNLOGGED;
SELECT count(*), sum(id) FROM t;

SET allow_in_place_tablespaces = on;
CREATE TABLESPACE regress_snowprune_space LOCATION '';
CREATE TABLE placed TABLESPACE regress_snowprune_space AS TABLE t;
BEGIN;
INSERT INTO t VALUES (254);
ALTER TABLE t SET TABLESPACE regress_snowprune_space;
INSERT INTO t VALUES (255);
SAVEPOINT moved;
ALTER TABLE t SET TABLESPACE pg_default;
INSERT INTO t VALUES (-1);
ROLLBACK TO moved;
COMMIT;
SELECT count(*), sum(id), pg_relation_filepath('t') LIKE 'pg_tblspc/%' AS moved FROM t;
ALTER TABLE ALL IN TABLESPACE regress_snowprune_space SET TABLESPACE pg_default;
DROP TABLESPACE regress_snowprune_space;
SELECT (SELECT sum(id) FROM t) AS t, (SELECT sum(id) FROM placed) AS placed;

\i sql/include/end.sql
