-- Pruning on strings and on types that are ordered by their operator class.
\i sql/include/begin.sql

CREATE TYPE mood AS ENUM ('low', 'high');
ALTER TYPE mood ADD VALUE 'middle' BEFORE 'high';
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE pair AS (a int, b int);
CREATE TABLE t AS
SELECT to_char(g, 'FM"k"000') AS word, to_char(g, 'FM000')::char(5) AS padded,
       to_char(g, 'FM000')::varchar AS varying, repeat('x', 500) || to_char(g, 'FM000') AS long,
       int4send(g) AS raw, lpad(to_hex(g), 32, '0')::uuid AS key,
       (enum_range(NULL::mood))[1 + g / 200] AS mood, (g + 1)::positive AS positive,
       g * interval '1 day' AS span, '10.0.0.0'::inet + g AS address, ARRAY[g, 0] AS list,
       ROW(g, NULL)::pair AS pair, point(g, g) AS spot
FROM generate_series(0, 499) AS g;
SELECT make_twin('t');
SELECT * FROM pruning('t', $$
    word = 'k150'
    word > 'k399'
    word < 'k1' COLLATE "C"
    word IN ('k000', 'k499', 'z')
    word = ''
    word = 'k150'::name
    padded = '150'
    padded <= '099   '
    varying = '150'
    varying = '150 '::char(4)
    long = repeat('x', 500) || '150'
    long > repeat('x', 500) || '498'
    long > 'y'
    raw >= '\x00000190'
    key = '00000000-0000-0000-0000-000000000096'
    mood = 'middle'
    mood > 'middle'
    positive = 101
    span = '5 months'
    span < '2400 hours'
    address > '10.0.1.200'
    list = '{150,0}'
    list < '{100}'
    spot ~= '(3,3)'
    spot IS NULL
$$);
SELECT matches, condition FROM pruning('t', $$
    word LIKE 'k15_'
    pair IS NULL
    pair IS NOT NULL
    pair = ROW(3, NULL)::pair
$$);

-- NaN is the largest number, and the two zeros are equal.
SET snowprune.partition_rows = 2;
CREATE TABLE edges AS
SELECT v::float8 AS double, v::numeric AS exact
FROM unnest('{-Infinity,-1,-0,-0,0,1,2,Infinity,NaN,NaN}'::text[]) AS v;
SELECT make_twin('edges');
SELECT * FROM pruning('edges', $$
    double = 0
    double < 0
    double = 'NaN'
    double > 'Infinity'
    double <> 'NaN'
    exact >= 'Infinity'
    exact < -1e100
$$);

\i sql/include/end.sql
