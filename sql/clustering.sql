-- The clustering metrics, on partitions whose ranges are given as pairs of ends.
\i sql/include/begin.sql

SET snowprune.partition_rows = 2;
CREATE TABLE t (k text);
CREATE FUNCTION measured(ranges text, OUT partitions text, OUT constant text, OUT overlap text,
                         OUT depth numeric, OUT ratio numeric, OUT histogram text)
LANGUAGE sql AS $$
    TRUNCATE t;
    INSERT INTO t SELECT regexp_split_to_table(nullif(ranges, 'none'), '[- ]');
    SELECT facts ->> 'total_partition_count', facts ->> 'total_constant_partition_count',
           facts ->> 'average_overlaps', snowprune.clustering_depth('t', 'k'),
           snowprune.clustering_ratio('t', 'k'),
           (SELECT string_agg(key::int || ':' || value, ' ')
            FROM json_each_text(facts -> 'partition_depth_histogram') WHERE value <> '0')
    FROM snowprune.clustering_information('t', '(k)') AS facts;
$$;
SELECT ranges, measured.* FROM lines($$
    none
    A-Z A-Z A-Z A-Z A-Z
    A-D E-J K-Z K-Z K-Z
    A-D E-J K-Q N-V S-Z
    A-D E-J K-N O-S T-Z
    2-4 3-6 5-5
    1-9 2-3 4-5 6-7
    1-2 2-3 3-4
    5-5 5-5 5-5
    1-9 5-5 5-5
$$) AS ranges, measured(ranges);
SELECT measured.* FROM unnest('{16,17,32,33}'::int[]) AS n, measured(rtrim(repeat('1-9 ', n)));

CREATE TABLE pairs (a int, "B b" int, spot point);
INSERT INTO pairs VALUES (1, 1), (1, 9), (1, 5), (2, 2), (3, 3), (4, 8);
\pset format unaligned
SELECT snowprune.system$clustering_information('pairs', '(a, "B b")');
\pset format aligned
SELECT key, predicate, snowprune.system$clustering_depth('pairs', key, predicate) AS depth,
       snowprune.system$clustering_ratio('pairs', key, predicate) AS ratio
FROM (VALUES ('a', NULL), ('"B b"', NULL), ('a, "B b"', NULL), ('(a % 2)', NULL),
             ('"B b"', 'a < 3'), ('"B b"', 'a > 9')) AS calls (key, predicate);

SELECT snowprune.clustering_depth(NULL, 'a');
SELECT * FROM outcomes($$
    SELECT snowprune.clustering_depth('pairs')
    SELECT snowprune.clustering_information('pairs')
    SELECT snowprune.clustering_depth('pg_class', 'oid')
    SELECT snowprune.clustering_depth('pairs', '')
    SELECT snowprune.clustering_depth('pairs', 'missing')
    SELECT snowprune.clustering_depth('pairs', 'spot')
    SELECT snowprune.clustering_depth('pairs', '1')
    SELECT snowprune.clustering_depth('pairs', 'a AS b')
    SELECT snowprune.clustering_depth('pairs', 'a FROM pairs')
    SELECT snowprune.clustering_depth('pairs', 'a; SELECT 1')
    SELECT snowprune.clustering_depth('pairs', 'sum(a)')
    SELECT snowprune.clustering_depth('pairs', '(SELECT a)')
    SELECT snowprune.clustering_depth('pairs', 'a / 0')
    SELECT snowprune.clustering_depth('pairs', 'a', 'a')
    SELECT snowprune.clustering_depth('pairs', 'a', 'a > 1, a < 3')
    SELECT snowprune.clustering_depth('pairs', 'a', 'true UNION SELECT true')
    SELECT snowprune.clustering_depth('pairs', 'a', 'a = $1')
$$);

\i sql/include/end.sql
