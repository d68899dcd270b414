-- Commands that rewrite a table keep its live rows and its indexes.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int PRIMARY KEY, gone text, v int, body text);
INSERT INTO t SELECT g, 'gone', g * 37 % 500 FROM generate_series(1, 500) AS g;
INSERT INTO t
VALUES (501, NULL, -1, (SELECT string_agg(md5(g::text), '') FROM generate_series(1, 1000) AS g));
CREATE INDEX by_v ON t (v);
DELETE FROM t WHERE id % 5 = 0;
UPDATE t SET v = v + 1000 WHERE id < 20;
ALTER TABLE t DROP gone, ADD late int DEFAULT 7;
CREATE FUNCTION by_index() RETURNS text LANGUAGE sql SET enable_seqscan = off
RETURN digest('SELECT * FROM t WHERE id > 0');
CREATE VIEW contents AS SELECT digest('TABLE t') AS scanned, by_index();
CREATE VIEW disorder AS
SELECT count(*) FILTER (WHERE v < previous)
FROM (SELECT v, lag(v) OVER (ORDER BY ctid) AS previous FROM t) AS pairs;
TABLE contents;
VACUUM FULL t;
TABLE contents;
SELECT reltuples FROM pg_class WHERE oid = 't'::regclass;
CLUSTER t USING by_v;
SELECT * FROM contents, disorder;
CLUSTER t USING t_pkey;
SET enable_sort = off;
CLUSTER t USING by_v;
RESET enable_sort;
SELECT * FROM contents, disorder;

-- The transaction's own changes go along, and roll back with it.
BEGIN;
DELETE FROM t WHERE id < 100;
UPDATE t SET late = 8 WHERE id > 400;
INSERT INTO t VALUES (1, 1);
CLUSTER t;
TABLE contents;
SAVEPOINT clustered;
DELETE FROM t WHERE id > 200;
CLUSTER t;
ROLLBACK TO clustered;
TABLE contents;
ROLLBACK;
TABLE contents;

DROP VIEW disorder;
DELETE FROM t WHERE id = 1;
ALTER TABLE t ALTER id TYPE bigint, ALTER v TYPE text, ADD number int GENERATED ALWAYS AS IDENTITY;
ALTER TABLE t DROP number;
TABLE contents;
ALTER TABLE t SET UNLOGGED;
ALTER TABLE t SET ACCESS METHOD heap;
UPDATE t SET v = 'heap' WHERE id = 2;
ALTER TABLE t SET ACCESS METHOD :access_method, SET LOGGED;
ALTER TABLE t RENAME v TO renamed;
ALTER TABLE t SET (fillfactor = 50), ALTER body SET STORAGE plain, REPLICA IDENTITY FULL;
TABLE contents;
INSERT INTO t VALUES (2);

CREATE TABLE source AS SELECT g AS id, 0 AS v FROM generate_series(1, 250) AS g;
CREATE MATERIALIZED VIEW mirror AS TABLE source;
CREATE UNIQUE INDEX ON mirror (id);
DELETE FROM source WHERE id <= 110;
UPDATE source SET v = 1 WHERE id > 240;
INSERT INTO source SELECT generate_series(251, 400), 2;
REFRESH MATERIALIZED VIEW CONCURRENTLY mirror;
SELECT count(*), min(id), sum(v) FROM mirror;
VACUUM FULL mirror;
SELECT * FROM mirror WHERE id = 245;

\i sql/include/end.sql
