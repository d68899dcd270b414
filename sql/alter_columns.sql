-- Columns come, go and change type under sealed and staged rows.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int, word varchar(10), amount numeric(6, 2), at timestamp);
INSERT INTO t SELECT g, 'w' || g, g / 4.0, timestamp '2024-01-01' + g * interval '1 hour'
FROM generate_series(1, 250) AS g;
INSERT INTO t (id) VALUES (251);
ALTER TABLE t ADD fixed int DEFAULT 7, ADD label text DEFAULT 'old', ADD blank date;
ALTER TABLE t ALTER fixed SET DEFAULT 8, ALTER label DROP DEFAULT;
INSERT INTO t (id) VALUES (252);
CREATE VIEW added AS
SELECT count(*), sum(fixed), min(fixed), max(fixed), count(label) AS labels, count(blank) AS blanks,
       (SELECT count(*) FROM t WHERE fixed = 7 AND label = 'old' AND blank IS NULL) AS old,
       (SELECT count(*) FROM t WHERE fixed <> 7 OR label IS NULL) AS new
FROM t;
TABLE added;
CALL upkeep('seal', 't');
TABLE added;

-- Sealing does not roll back, but the changes of columns around it do.
INSERT INTO t (id, word) VALUES (253, 'staged');
BEGIN;
ALTER TABLE t DROP word;
CALL upkeep('seal', 't');
ROLLBACK;
SELECT id FROM t WHERE word = 'staged';
INSERT INTO t (id) VALUES (254);
BEGIN;
ALTER TABLE t ADD doomed text DEFAULT 'doomed';
INSERT INTO t (id) VALUES (-1);
INSERT INTO t (id) SELECT -g FROM generate_series(2, 150) AS g;
CALL upkeep('seal', 't');
ROLLBACK;
BEGIN;
ALTER TABLE t ADD doomed text;
INSERT INTO t (id, doomed) VALUES (-1, 'left in staging');
ROLLBACK;
ALTER TABLE t ADD heir bigint DEFAULT 5;
INSERT INTO t (id, heir) VALUES (255, 6);
SELECT count(*), min(id), sum(heir) FROM t WHERE heir >= 5;
VACUUM t;
SELECT count(*), min(id), sum(heir) FROM t WHERE heir >= 5;

-- These rewrite nothing.
SELECT pg_relation_filenode('t') AS file \gset
INSERT INTO t (id, word, at) VALUES (256, 'w256', '2025-01-01');
CREATE DOMAIN whole AS bigint;
ALTER TABLE t ALTER word TYPE text, ALTER amount TYPE numeric(12, 2), ALTER at TYPE timestamptz,
              ALTER heir TYPE whole, ALTER id TYPE oid;
SELECT pg_relation_filenode('t') = :file AS same_file;
SELECT count(*), sum(amount), max(word), max(at), sum(heir) FROM t
WHERE at > '2024-01-09' AND word >= 'w2' AND id > 200;

-- The same bits sort differently as oid and as integer, and as text and as char.
CREATE TABLE signs AS SELECT g AS n, 'a' || repeat(' ', g & 1) AS padded
FROM generate_series(-150, 149) AS g;
ALTER TABLE signs ALTER n TYPE oid, ALTER padded TYPE bpchar;
SELECT count(*), min(n), max(n) FROM signs WHERE n > 100;
SELECT min(n), max(n) FROM signs;
SELECT count(*) FROM signs WHERE padded = 'a';

-- These rewrite the table.
INSERT INTO t (id, amount) VALUES (0, 1.25);
ALTER TABLE t ALTER id TYPE bigint USING id::bigint * 10, ALTER amount TYPE float8,
              ADD counter serial, DROP at;
SELECT pg_relation_filenode('t') = :file AS same_file;
SELECT count(*), sum(id), sum(amount), count(DISTINCT counter) FROM t WHERE id > 1000;
SELECT id, amount FROM t WHERE id < 20 ORDER BY id;
TABLE added;
ALTER TABLE t ALTER word TYPE int USING word::int;
ALTER TABLE t ALTER word SET NOT NULL;
ALTER TABLE t ADD CHECK (id < 2560);
ALTER TABLE t ALTER id SET NOT NULL, ADD CHECK (id <= 2560);

\i sql/include/end.sql
