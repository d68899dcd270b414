\echo
\echo '== Load 600,000 orders, in the order they were placed, 4,000 to a micro-partition.'
\echo
\set ECHO queries
CREATE EXTENSION snowprune;
CREATE TABLE orders (
    id       bigint,
    placed   timestamp,
    customer integer,
    status   text,
    total    numeric(10, 2)
) USING snowprune;
DO $$ BEGIN PERFORM snowprune.set_options('orders', partition_rows => 4000); END $$;
INSERT INTO orders
SELECT n,
       timestamp '2025-01-01' + n * interval '21.6 seconds',
       abs(hashint4(n) % 20000),
       (ARRAY['paid', 'shipped', 'delivered', 'returned'])[1 + abs(hashint4(-n) % 4)],
       abs(hashint8(n * 31) % 50000) / 100.0
FROM generate_series(0, 599999) AS n;
ANALYZE orders;
SELECT count(*) AS partitions, sum(row_count) AS rows, pg_size_pretty(sum(bytes)) AS size
FROM snowprune.partitions('orders');
\set ECHO none
