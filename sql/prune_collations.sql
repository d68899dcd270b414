-- Bounds serve only the collation in which they were taken.
\i sql/include/begin.sql

-- The checks print nothing when they hold, so that a server without ICU gives the same output.
CREATE PROCEDURE expect_kept(wanted int, conditions text) LANGUAGE plpgsql AS $$
DECLARE
    found_row record;
BEGIN
    FOR found_row IN SELECT * FROM pruning('t', conditions) LOOP
        ASSERT found_row.matches ~ '^\d+$' AND found_row.kept = wanted, found_row::text;
    END LOOP;
END $$;
CREATE PROCEDURE expect_agreement(query text) LANGUAGE plpgsql
AS $$ BEGIN ASSERT agreed(query) LIKE '(%)', agreed(query); END $$;

SELECT EXISTS (SELECT FROM pg_collation WHERE collname = 'en-x-icu') AS has_icu \gset
\if :has_icu
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE t AS
SELECT word COLLATE "C" AS bytewise, word COLLATE "en-x-icu" AS english,
       word COLLATE caseless AS caseless
FROM generate_series(0, 399) AS g,
     concat(('{a,B,c,D}'::text[])[1 + g / 100], to_char(g % 100, 'FM00')) AS word;
CREATE TABLE twin.t USING heap AS TABLE t;
CALL expect_kept(0, $$
    english = 'b50'
    caseless = 'b50' COLLATE "C"
$$);
CALL expect_kept(1, $$
    bytewise = 'B50' COLLATE "en-x-icu"
    english < 'b'
    english = 'B50'
    caseless = 'b50'
$$);
CALL expect_kept(2, $$
    bytewise < 'a'
    english >= 'C'
    english < 'a' COLLATE "C"
    caseless IN ('A00', 'd99')
$$);
CALL expect_kept(4, $$
    bytewise < 'b' COLLATE "en-x-icu"
    bytewise = 'b50' COLLATE caseless
$$);
CALL expect_agreement(
    'SELECT min(bytewise), min(english), max(english COLLATE "C"), max(caseless) FROM t');

-- A change of collation rewrites nothing.
ALTER TABLE t ALTER english TYPE text COLLATE "C", ALTER bytewise TYPE text COLLATE "en-x-icu";
DROP TABLE twin.t;
CREATE TABLE twin.t USING heap AS TABLE t;
CALL expect_kept(1, $$ bytewise = 'B50' $$);
CALL expect_kept(2, $$ english < 'a' $$);
CALL expect_kept(4, $$ bytewise < 'b' $$);
CALL expect_agreement('SELECT min(bytewise), max(bytewise), min(english), max(english) FROM t');
\endif

\i sql/include/end.sql
