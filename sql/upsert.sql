-- INSERT ... ON CONFLICT and MERGE.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int PRIMARY KEY, hits int DEFAULT 1, word text UNIQUE);
INSERT INTO t SELECT g, 1, 'w' || g FROM generate_series(1, 250) AS g;
\set QUIET off
INSERT INTO t (id) SELECT generate_series(201, 400) ON CONFLICT DO NOTHING;
INSERT INTO t (id) SELECT 401 + g % 3 FROM generate_series(1, 300) AS g ON CONFLICT DO NOTHING;
INSERT INTO t (id) SELECT generate_series(1, 500, 2)
ON CONFLICT (id) DO UPDATE SET hits = t.hits + 1;
INSERT INTO t (id) SELECT generate_series(1, 10)
ON CONFLICT (id) DO UPDATE SET hits = 9 WHERE t.hits = 1;
\set QUIET on
INSERT INTO t VALUES (999, 5, 'w7') ON CONFLICT (word) DO UPDATE SET id = excluded.id RETURNING *;
INSERT INTO t VALUES (7, 5, 'w8') ON CONFLICT (id) DO NOTHING;
INSERT INTO t (id) VALUES (1), (1) ON CONFLICT (id) DO UPDATE SET hits = 0;
INSERT INTO t (id) VALUES (2000), (2000) ON CONFLICT (id) DO UPDATE SET hits = 0;
BEGIN ISOLATION LEVEL REPEATABLE READ;
DELETE FROM t WHERE id = 20;
INSERT INTO t (id) VALUES (20) ON CONFLICT (id) DO UPDATE SET hits = 50 RETURNING *;
INSERT INTO t (id) VALUES (20) ON CONFLICT (id) DO UPDATE SET hits = 50 RETURNING *;
INSERT INTO t (id) VALUES (20), (3000), (3000) ON CONFLICT DO NOTHING RETURNING *;
COMMIT;

-- The idiom that tells an inserted row from an updated one.
INSERT INTO t (id) VALUES (30), (3001) ON CONFLICT (id) DO UPDATE SET hits = 0
RETURNING id, xmax = 0 AS inserted;
SELECT count(*), sum(hits), digest('TABLE t') FROM t;

CREATE TABLE source AS SELECT g AS id, g % 3 AS change FROM generate_series(151, 650) AS g;
\set QUIET off
MERGE INTO t USING source ON t.id = source.id
WHEN MATCHED AND change = 0 THEN DELETE
WHEN MATCHED AND change = 1 THEN UPDATE SET hits = hits + 10
WHEN MATCHED THEN DO NOTHING
WHEN NOT MATCHED AND change > 0 THEN INSERT (id, hits) VALUES (source.id, -1);
MERGE INTO t USING t AS earlier ON t.id = earlier.id + 1 AND t.id < 50
WHEN MATCHED THEN UPDATE SET hits = earlier.hits;
\set QUIET on
MERGE INTO t USING (VALUES (1), (1)) AS twice (id) ON t.id = twice.id WHEN MATCHED THEN DELETE;
MERGE INTO t USING (VALUES (-1), (-1)) AS twice (id) ON t.id = twice.id
WHEN NOT MATCHED THEN INSERT (id) VALUES (twice.id);
SELECT count(*), sum(hits), digest('TABLE t') FROM t;

\i sql/include/end.sql
