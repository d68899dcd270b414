-- Every statement that brings rows in.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int, word text DEFAULT 'none', amount numeric);
INSERT INTO t VALUES (1, 'one', 1.0), (2, NULL, NULL);
INSERT INTO t DEFAULT VALUES;
INSERT INTO t SELECT g, 'w' || g, g / 4.0 FROM generate_series(3, 352) AS g;
INSERT INTO t (id) VALUES (353) RETURNING *, tableoid::regclass;
COPY t FROM stdin;
354	tab\there	NaN
355	\N	-0.00
\.
COPY t (id, word) FROM stdin WITH (FORMAT csv, HEADER) WHERE id <> 357;
id,word
356,"a,b"
357,skipped
358,""
\.
COPY (SELECT * FROM t WHERE id NOT BETWEEN 3 AND 352 OR id IS NULL ORDER BY id) TO stdout;

-- A statement does not read its own rows, but a volatile function that it calls does.
INSERT INTO t SELECT * FROM t;
WITH added AS (INSERT INTO t (id) VALUES (-1) RETURNING id)
SELECT (SELECT count(*) FROM added) AS added, count(*) FROM t;
WITH unread AS (INSERT INTO t (id) SELECT -g FROM generate_series(2, 150) AS g) SELECT 1 AS one;
CREATE FUNCTION rows_so_far() RETURNS bigint LANGUAGE sql VOLATILE AS 'SELECT count(*) FROM t';
INSERT INTO t (id) SELECT rows_so_far() FROM generate_series(1, 3) RETURNING id;

-- A failure leaves nothing, even after whole partitions were written.
INSERT INTO t (id) SELECT 1 / (250 - g) FROM generate_series(1, 300) AS g;
COPY t (id) FROM stdin;
1
two
\.
SELECT digest('TABLE t');

CREATE TABLE copied AS TABLE t;
SELECT * INTO selected FROM t WHERE id > 300;
CREATE TABLE hollow AS TABLE t WITH NO DATA;
SELECT digest('TABLE copied'), digest('TABLE selected'), digest('TABLE hollow');

BEGIN;
CREATE TABLE frozen (id int);
COPY frozen FROM stdin WITH (FREEZE);
1
2
\.
COPY frozen TO stdout;
COMMIT;

CREATE MATERIALIZED VIEW totals AS SELECT id % 3 AS bucket, count(*) FROM t GROUP BY 1 WITH NO DATA;
TABLE totals;
REFRESH MATERIALIZED VIEW totals;
INSERT INTO t (id) VALUES (3);
BEGIN;
REFRESH MATERIALIZED VIEW totals;
SELECT sum(count) FROM totals;
ROLLBACK;
SELECT sum(count) FROM totals;

CREATE TABLE routed (id int, word text) PARTITION BY RANGE (id);
CREATE TABLE routed_low PARTITION OF routed FOR VALUES FROM (MINVALUE) TO (100);
CREATE TABLE routed_high (gone int, word text, id int);
ALTER TABLE routed_high DROP gone;
ALTER TABLE routed ATTACH PARTITION routed_high DEFAULT;
INSERT INTO routed SELECT id, word FROM t;
COPY routed FROM stdin;
1	low
1000	high
2	low
\.
SELECT tableoid::regclass, count(*), sum(id), max(word) FROM routed GROUP BY 1 ORDER BY 1;

\i sql/include/end.sql
