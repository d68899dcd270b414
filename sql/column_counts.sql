-- Tables of no columns, and of as many as the server allows.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE nothing ();
INSERT INTO nothing DEFAULT VALUES;
INSERT INTO nothing SELECT FROM generate_series(1, 250);
CALL upkeep('seal', 'nothing');
VACUUM ANALYZE nothing;
SELECT count(*), count(nothing), min(nothing::text) FROM nothing;
ALTER TABLE nothing ADD late int DEFAULT 7;
SELECT count(*), sum(late) FROM nothing WHERE late = 7;
ALTER TABLE nothing DROP late;
INSERT INTO nothing TABLE nothing;
SELECT count(*) FROM nothing;

DO $$
DECLARE
    columns text := string_agg(format('nullif(g + %s, 1600)::int2 AS c%1$s', n), ', ')
                    FROM generate_series(1, 1600) AS n;
BEGIN
    EXECUTE format('CREATE TABLE wide AS SELECT %s FROM generate_series(1, 120) AS g', columns);
END $$;
INSERT INTO wide (c1, c1600) VALUES (-1, -1600);
SELECT count(*), sum(c1), count(c1500), min(c1600), max(c1600) FROM wide;
SELECT c1, c800, c1599 FROM wide WHERE c1600 IN (1601, 1720, -1600) ORDER BY c1;
CALL upkeep('seal', 'wide');
SELECT digest('TABLE wide');

\i sql/include/end.sql
