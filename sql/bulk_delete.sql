-- A DELETE that could mark whole batches still honours everything attached to its rows.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 1000) AS g;
CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql
AS $$ BEGIN RAISE NOTICE '% deleted', (SELECT count(*) FROM old_rows); RETURN NULL; END $$;
CREATE FUNCTION remove(wanted int) RETURNS boolean LANGUAGE sql
AS 'DELETE FROM t WHERE id = wanted; SELECT true';
SET plan_cache_mode = force_generic_plan;
PREPARE cut(int, int) AS DELETE FROM t WHERE id BETWEEN $1 AND $2;
\set QUIET off

-- Other parts of the same statement get there first, or second.
WITH wide AS (DELETE FROM t WHERE id <= 50) DELETE FROM t WHERE id <= 20;
WITH late AS (DELETE FROM t WHERE id <= 100) UPDATE t SET v = 1 WHERE id BETWEEN 91 AND 110;
WITH early AS (UPDATE t SET v = 2 WHERE id BETWEEN 111 AND 120 RETURNING id)
DELETE FROM t WHERE id BETWEEN 111 AND 150 AND (SELECT count(*) FROM early) > 0;
DELETE FROM t WHERE CASE WHEN id BETWEEN 151 AND 160 THEN remove(id + 1) END;
DELETE FROM t WHERE id > 900 AND (SELECT false);
DELETE FROM t USING generate_series(1, 3) WHERE id > 990;

-- A cached plan notices triggers, foreign keys and rules.
EXECUTE cut(201, 210);
EXECUTE cut(201, 220);
CREATE TRIGGER keeping BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION keep();
EXECUTE cut(221, 230);
ALTER TABLE t ENABLE REPLICA TRIGGER keeping;
EXECUTE cut(221, 225);
SET session_replication_role = replica;
EXECUTE cut(226, 230);
RESET session_replication_role;
DROP TRIGGER keeping ON t;
CREATE TABLE child (id int REFERENCES t);
INSERT INTO child VALUES (235);
EXECUTE cut(231, 240);
DROP TABLE child;
CREATE TABLE log (id int);
CREATE RULE logging AS ON DELETE TO t DO ALSO INSERT INTO log VALUES (old.id);
EXECUTE cut(231, 240);
DROP RULE logging ON t;

-- The transition table belongs to the parent, the rows to its children.
CREATE TABLE parent (id int) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parent FOR VALUES FROM (0) TO (300);
CREATE TABLE high PARTITION OF parent DEFAULT;
INSERT INTO parent SELECT generate_series(0, 599);
CREATE TRIGGER announcing AFTER DELETE ON parent REFERENCING OLD TABLE AS old_rows
EXECUTE FUNCTION announce();
DELETE FROM parent WHERE id < 110;
DELETE FROM parent WHERE id BETWEEN 290 AND 410;

-- Rows that the transaction has locked, or has only just inserted.
BEGIN;
SELECT count(*) FROM (SELECT FROM t WHERE id BETWEEN 401 AND 550 FOR SHARE) AS locked;
INSERT INTO t SELECT generate_series(1001, 1150);
INSERT INTO t VALUES (1151);
DECLARE earlier CURSOR FOR SELECT count(*) FROM t;
EXECUTE cut(501, 1140);
FETCH earlier;
COMMIT;
\set QUIET on
SELECT count(*), sum(id), sum(v), (SELECT count(*) FROM log) AS logged FROM t;

\i sql/include/end.sql
