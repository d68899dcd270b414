-- Calculations in kernels give heap's values, and leave to the server all that it has rules for.
\i sql/include/begin.sql

CREATE TABLE t AS
SELECT g AS id, g % 7 AS small, 9223372036854775807 - g AS big, (g / 100.0)::numeric(6, 2) AS amount,
       g::float4 / 3 AS single, sqrt(g::float8) AS root, (g % 10) / 10::float8 AS tenth,
       CASE g % 300 WHEN 0 THEN 'NaN' WHEN 1 THEN 'Infinity' WHEN 2 THEN '-0' WHEN 3 THEN NULL
                    ELSE g::float8 END AS odd,
       date '2025-01-01' + g % 30 AS shipped,
       CASE WHEN g = 500 THEN 'infinity' ELSE date '2025-01-01' + g % 17 END AS promised
FROM generate_series(1, 1000) AS g;
INSERT INTO t (id, small, root, tenth, odd) VALUES (1001, 0, 0, '-0', 0), (1002, NULL, 2, 0.5, NULL);
SELECT make_twin('t');

SELECT * FROM pruning('t', $$
    shipped < promised
    shipped <> promised
    NOT (shipped >= promised)
    (shipped = promised) IS NOT TRUE
    amount * 100 = id
    small + 1 >= amount OR id = 1000
    big > 0 - big
    big + small > 0
    big + id * 2 > 0
    root * root > id
    single * 3::float8 <= id
    root = tenth
    odd = odd
    odd > root
    odd - odd = 0
    root / tenth > 10
    tenth > 0 AND root / tenth > 10
    root * 1e-200 * 1e-200 = 0
$$);

SELECT agreed(query) FROM lines($$
    SELECT sum(root * (1 - tenth)), avg(root / 3), min(root - id), max(tenth * amount) FROM t
    SELECT sum(single), avg(single), sum(single + root), sum(root + big) FROM t
    SELECT sum(odd * 2), max(odd + 1), min(odd * -1), count(odd / 2) FROM t
    SELECT sum(root / tenth) FROM t
    SELECT sum(root / tenth) FROM t WHERE tenth > 0
    SELECT sum(root * 1e307) FROM t
    SELECT sum(root * 1e306) FROM t
    SELECT min(root * 1e-200 * 1e-200) FROM t
$$) AS query;

\i sql/include/end.sql
