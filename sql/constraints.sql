-- Unique, exclusion and deferred constraints.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int PRIMARY KEY, word text,
                twice int GENERATED ALWAYS AS (id * 2) STORED CHECK (twice < 5000));
INSERT INTO t SELECT g, 'w' || g FROM generate_series(1, 250) AS g;
INSERT INTO t VALUES (251);
INSERT INTO t VALUES (5);
INSERT INTO t VALUES (251);
INSERT INTO t VALUES (300), (301), (300);
INSERT INTO t SELECT 300 + g % 150 FROM generate_series(1, 151) AS g;
COPY t (id) FROM stdin;
300
300
\.
UPDATE t SET id = 6 WHERE id = 5;
UPDATE t SET id = 2500 WHERE id = 5;
UPDATE t SET id = 300 WHERE id = 5 RETURNING *;
INSERT INTO t VALUES (5);
BEGIN;
DELETE FROM t WHERE id <= 100;
INSERT INTO t SELECT g, 'again' FROM generate_series(1, 100) AS g;
SAVEPOINT attempt;
DELETE FROM t WHERE id = 200;
ROLLBACK TO attempt;
INSERT INTO t VALUES (200);
ROLLBACK TO attempt;
COMMIT;

-- Dead rows do not stop a unique index from being built; live ones do.
CREATE UNIQUE INDEX by_word ON t (lower(word));
CREATE UNIQUE INDEX CONCURRENTLY by_word ON t (lower(word));
DROP INDEX by_word;
BEGIN;
UPDATE t SET word = 'w' || id WHERE word = 'again' OR id = 300;
CREATE UNIQUE INDEX by_word ON t (lower(word));
COMMIT;
INSERT INTO t VALUES (400, 'W7');
INSERT INTO t VALUES (400, 'new'), (401, 'NEW');
ALTER TABLE t ADD UNIQUE NULLS NOT DISTINCT (word);
INSERT INTO t VALUES (400, NULL);
SELECT count(*), sum(twice) FROM t;

CREATE TABLE ranks (rank int UNIQUE DEFERRABLE);
INSERT INTO ranks SELECT generate_series(1, 250);
UPDATE ranks SET rank = rank + 1;
INSERT INTO ranks VALUES (1), (1);
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO ranks VALUES (2), (3);
UPDATE ranks SET rank = rank WHERE rank = 3;
DELETE FROM ranks WHERE rank = 2;
COMMIT;
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO ranks SELECT generate_series(2, 151);
DELETE FROM ranks WHERE ctid IN (SELECT min(ctid) FROM ranks GROUP BY rank HAVING count(*) > 1);
COMMIT;
SELECT count(*), count(DISTINCT rank), min(rank) FROM ranks;

CREATE TABLE bookings AS
SELECT int4range(g * 10, g * 10 + 5) AS during FROM generate_series(1, 250) AS g;
ALTER TABLE bookings ADD EXCLUDE USING gist (during WITH &&) DEFERRABLE;
INSERT INTO bookings VALUES ('[12,13)');
INSERT INTO bookings VALUES ('[15,18)'), ('[17,20)');
INSERT INTO bookings SELECT int4range(g * 10 + 5, g * 10 + 7) FROM generate_series(1, 250) AS g;
UPDATE bookings SET during = int4range(lower(during) + 10, upper(during) + 10);
UPDATE bookings SET during = '[20,26)' WHERE during = '[20,25)';
SELECT count(*), digest('TABLE bookings') FROM bookings;

\i sql/include/end.sql
