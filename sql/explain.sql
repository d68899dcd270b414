-- The counters that EXPLAIN shows.
\i sql/include/begin.sql

CREATE TABLE t AS SELECT g AS id, md5(g::text) AS word FROM generate_series(1, 1000) AS g;
CREATE FUNCTION explained(options text, query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    part text;
BEGIN
    FOR part IN EXECUTE format('EXPLAIN (%s) %s', options, query) LOOP
        RETURN QUERY
        SELECT regexp_replace(rtrim(line, ','), '(bytes=|Bytes.Scanned\W+)[1-9]\d*', '\1N')
        FROM lines(part) AS line WHERE line ~ 'Partitions|Prun|Bytes|Filter';
    END LOOP;
END $$;
\set query 'SELECT * FROM t WHERE id BETWEEN 150 AND 350 AND length(word) = 32'
SELECT explained('FORMAT TEXT', :'query');
SELECT explained('ANALYZE', :'query');
SELECT explained('FORMAT JSON', :'query');
SELECT explained('ANALYZE, FORMAT JSON', :'query');
SELECT explained('ANALYZE, FORMAT XML', :'query');
SELECT explained('ANALYZE, FORMAT YAML', :'query');
SELECT explained('ANALYZE', 'SELECT count(*) FROM t WHERE id > 150');
CREATE TABLE hollow (id int);
SELECT explained('ANALYZE', 'TABLE hollow');

SELECT counters.*, query FROM lines($$
    SELECT * FROM t LIMIT 1
    SELECT * FROM t LIMIT 100
    SELECT * FROM t LIMIT 101
    SELECT * FROM t WHERE id > 500 LIMIT 150
    SELECT * FROM t WHERE id > 500 LIMIT 5000
    SELECT * FROM t WHERE id > 500 LIMIT 0
    SELECT * FROM t WHERE id < 0
$$) AS query, counters(query);

-- Only the columns that a query needs are read.
CREATE FUNCTION bytes_scanned(query text) RETURNS numeric LANGUAGE sql
RETURN (SELECT sum((node -> 'Bytes Scanned')::bigint) FROM plan_nodes(query) AS node);
SELECT bytes_scanned('SELECT id FROM t') * 3 < bytes_scanned('TABLE t') AS narrow_reads_less,
       bytes_scanned('SELECT count(*) FROM t') AS counting;

\i sql/include/end.sql
