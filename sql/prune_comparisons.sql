-- Partitions kept for comparisons, lists, NULLs and boolean logic. Each table has ten.
\i sql/include/begin.sql

CREATE TABLE t AS
SELECT g AS id, g::int2 AS small, g * 10000000000 AS big, (g / 100.0)::numeric(6, 2) AS amount,
       g::float4 / 4 AS single, g::float8 / 4 AS double, g % 100 AS cyclic, g > 750 AS flag,
       CASE WHEN g > 250 THEN g END AS sparse
FROM generate_series(1, 1000) AS g;
SELECT make_twin('t');
SELECT * FROM pruning('t', $$
    id = 100
    id = 1001
    id < 101
    id <= 101
    id > 900
    id >= 900
    900 < id
    id <> 5
    id BETWEEN 200 AND 301
    id BETWEEN SYMMETRIC 301 AND 200
    id NOT BETWEEN 101 AND 900
    cyclic = 5
    cyclic > 99
    id = cyclic
    id % 500 = 0 AND id > 600
$$);
-- Across types.
SELECT * FROM pruning('t', $$
    id = 150::bigint
    id < 5000000000
    small > 40000
    small = 150
    big <= 2147483647
    big = 1500000000000
    id > 900.5
    id = 150.5
    id < 'NaN'::numeric
    id <= 100.5::float8
    amount = 1.5
    amount = 1.505
    amount > 8.999
    amount < 2
    amount > '-Infinity'
    single = 25.25
    double > 225::float4
    double < 'NaN'
$$);
-- Lists.
SELECT * FROM pruning('t', $$
    id IN (1, 2, 1000)
    id IN (1, NULL)
    id NOT IN (1, 2)
    id NOT IN (1, NULL)
    id = ANY ('{}')
    id <> ALL ('{}')
    id = ANY ('{{1,2},{501,502}}')
    id = ANY (NULL::int[])
    small = ANY ('{150,5000000000}'::bigint[])
    amount IN (0.5, 9.505, 9.5)
$$);
-- NULLs and logic.
SELECT * FROM pruning('t', $$
    sparse IS NULL
    sparse IS NOT NULL
    sparse < 260
    sparse <> 300
    sparse IS DISTINCT FROM 300
    sparse IS NOT DISTINCT FROM 300
    sparse <> ALL ('{}')
    (sparse > 500) IS UNKNOWN
    (sparse > 500) IS NOT TRUE
    (sparse > 500) IS FALSE
    NOT (sparse > 500 OR id < 400)
    NOT (sparse > 500 AND id > 100)
    id < 50 OR sparse > 950
    id < 50 OR id % 500 = 0
    (id < 150 AND flag) OR id = 500
    flag
    NOT flag
    flag IS NULL
$$);

SET snowprune.enable_pruning = off;
SELECT * FROM pruning('t', 'id = 100');
RESET snowprune.enable_pruning;
SET snowprune.enable_vectorization = off;
SELECT * FROM pruning('t', 'id = 100');
RESET snowprune.enable_vectorization;

-- Enough partitions for the directory to have a summary level.
SET snowprune.partition_rows = 1;
CREATE TABLE many AS SELECT nullif(g, 300) AS id FROM generate_series(1, 600) AS g;
SELECT make_twin('many');
SELECT * FROM pruning('many', $$
    id IN (1, 256, 257, 600)
    id IS NULL
    id <> 7
    id NOT IN (7, 8)
$$);

\i sql/include/end.sql
