-- Toasted and many-megabyte values, and conversion from and to heap.
\i sql/include/begin.sql

CREATE FUNCTION noise(bytes int) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(md5(g::text), '' ORDER BY g) FROM generate_series(1, bytes / 32) AS g);
CREATE TABLE t (id int, body text, raw bytea, list int[]) USING heap;
ALTER TABLE t ALTER raw SET STORAGE external;
INSERT INTO t VALUES
    (1, noise(3000000), NULL, '{}'),
    (2, repeat('é', 10000000), '', NULL),
    (3, repeat('inline ', 1000), noise(100000)::bytea, ARRAY(SELECT generate_series(1, 50000))),
    (4, '', '\x00', '{NULL}');
CREATE VIEW sums AS
SELECT id, octet_length(body) AS bytes, md5(body) AS body, md5(raw) AS raw, md5(list::text) AS list
FROM t;
CREATE TABLE original USING heap AS TABLE sums;
CREATE VIEW changed AS SELECT count(*) FROM (TABLE original EXCEPT ALL TABLE sums) AS lost;

ALTER TABLE t SET ACCESS METHOD snowprune;
SELECT *, (SELECT row_count FROM snowprune.tables WHERE table_name = 't'::regclass) FROM changed;
SELECT id, substr(body, 2999990, 5) FROM t WHERE body > 'c' ORDER BY id;
SELECT max(octet_length(max_value)) < 1000 AS bounds_are_cut FROM snowprune.zone_maps('t');
BEGIN;
ALTER TABLE t SET ACCESS METHOD heap;
ROLLBACK;
ALTER TABLE t SET ACCESS METHOD heap;
INSERT INTO t (id, body) VALUES (5, noise(100000));
TABLE changed;

-- Staged values span pages, and outlive the table whose TOAST held them.
CREATE TABLE staged (LIKE t);
INSERT INTO staged SELECT * FROM t WHERE id IN (1, 3, 4);
TRUNCATE t;
SELECT layout('staged'), sum(length(body)) FROM staged;
SELECT snowprune.seal('staged');
INSERT INTO t TABLE staged;
SELECT id FROM (TABLE original INTERSECT TABLE sums) AS same ORDER BY id;

-- Size ends a partition before its row count does.
CREATE TABLE bulky AS
SELECT g, repeat(chr(64 + g), 5000000) AS body FROM generate_series(1, 9) AS g;
SELECT layout('bulky'), count(*) FROM bulky WHERE body = repeat(chr(64 + g), 5000000);

\i sql/include/end.sql
