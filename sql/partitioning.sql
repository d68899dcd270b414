-- Declarative partitions and inheritance, with heap tables among the children.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int PRIMARY KEY, word text) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (200);
CREATE TABLE middle PARTITION OF t FOR VALUES FROM (200) TO (400) USING heap;
CREATE TABLE high (word text, id int NOT NULL);
INSERT INTO high SELECT 'w' || g, g FROM generate_series(400, 650) AS g;
ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (400) TO (600);
DELETE FROM high WHERE id >= 600;
ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (400) TO (1000);
INSERT INTO t SELECT g, 'w' || g FROM generate_series(0, 399, 2) AS g;
CREATE VIEW spread AS SELECT tableoid::regclass, count(*), sum(id) FROM t GROUP BY 1 ORDER BY 1;
UPDATE t SET id = id + 601 WHERE id < 120;
UPDATE t SET id = id - 400 WHERE id BETWEEN 401 AND 599 AND id % 2 = 1;
UPDATE t SET id = 991 WHERE id = 200 RETURNING tableoid::regclass, *;
UPDATE t SET id = 201 WHERE id = 400 RETURNING tableoid::regclass, *;
UPDATE t SET id = 1 WHERE id = 402;
UPDATE low SET id = 999 WHERE id = 1;
INSERT INTO t VALUES (1, 'a'), (202, 'b'), (404, 'c')
ON CONFLICT (id) DO UPDATE SET word = excluded.word;
DELETE FROM t WHERE id BETWEEN 190 AND 410;
TABLE spread;
ALTER TABLE t DETACH PARTITION high CONCURRENTLY;
SELECT digest('TABLE t'), digest('TABLE high');

CREATE TABLE parent AS SELECT generate_series(1, 150) AS id;
CREATE TABLE child (extra int DEFAULT 3) INHERITS (parent);
CREATE TABLE plain_child () INHERITS (parent) USING heap;
INSERT INTO child SELECT generate_series(101, 250);
INSERT INTO plain_child VALUES (120), (300);
UPDATE parent SET id = -id WHERE id BETWEEN 110 AND 130;
DELETE FROM ONLY parent WHERE id > 140;
DELETE FROM parent WHERE id > 240;
ANALYZE parent;
SELECT tableoid::regclass, count(*), sum(id) FROM parent GROUP BY 1 ORDER BY 1;
SELECT count(*), min(id), (SELECT count(*) FROM ONLY parent) AS own FROM parent;

\i sql/include/end.sql
