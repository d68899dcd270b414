-- Writes to a published table are refused, since subscribers would never see them.
\i sql/include/begin.sql

CREATE TABLE t AS SELECT generate_series(1, 150) AS id;
ALTER TABLE t REPLICA IDENTITY FULL;
CREATE TABLE parent (id int) PARTITION BY LIST (id);
CREATE TABLE leaf PARTITION OF parent DEFAULT;
CREATE VIEW writes AS SELECT * FROM outcomes($$
    INSERT INTO t VALUES (0)
    UPDATE t SET id = id WHERE id = 1
    DELETE FROM t WHERE id = 0 OR id = (SELECT max(id) FROM t)
    SELECT * FROM t WHERE id = 1 FOR UPDATE
    INSERT INTO parent VALUES (1)
$$);
SET client_min_messages = error;
CREATE PUBLICATION regress_snowprune FOR TABLE t;
TABLE writes;
DELETE FROM t WHERE id > 100;
COPY t FROM stdin;
0
\.
\set VERBOSITY default
INSERT INTO t VALUES (0);
\set VERBOSITY terse
SELECT count(*) FROM t;

-- Upkeep changes no row, so it goes on.
VACUUM FULL t;
ALTER TABLE t ALTER id TYPE bigint;

ALTER PUBLICATION regress_snowprune SET (publish = 'delete');
TABLE writes;
ALTER PUBLICATION regress_snowprune SET (publish = 'insert, update, delete');
ALTER PUBLICATION regress_snowprune SET TABLE parent;
TABLE writes;
ALTER PUBLICATION regress_snowprune SET TABLES IN SCHEMA regress;
TABLE writes;
DROP PUBLICATION regress_snowprune;
CREATE PUBLICATION regress_snowprune FOR ALL TABLES;
TABLE writes;
CREATE UNLOGGED TABLE unpublished AS SELECT 1 AS id;
TABLE unpublished;
DROP PUBLICATION regress_snowprune;
TABLE writes;

\i sql/include/end.sql
