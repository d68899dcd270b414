-- The sample schema is the same on every run and server.
\i sql/include/begin.sql

RESET snowprune.partition_rows;
SELECT snowprune.create_sample_data(scale => 0.05);
SELECT table_name, row_count, staged_rows, partitions, digest('TABLE ' || table_name)
FROM snowprune.tables ORDER BY table_name::text;
SELECT count(*) AS joined, count(*) FILTER (WHERE total = quantity * price) AS priced
FROM orders JOIN customers USING (customer_id) JOIN products USING (product_id);
SELECT total, scanned FROM counters($$ SELECT * FROM orders WHERE placed = '2025-02-04' $$);
SELECT snowprune.clustering_depth('orders', 'placed') AS by_day,
       snowprune.clustering_depth('orders', 'customer_id') AS by_customer;
SELECT * FROM outcomes($$
    SELECT snowprune.create_sample_data(0.05)
    SELECT snowprune.create_sample_data(0)
    SELECT snowprune.create_sample_data(NULL)
    SELECT snowprune.create_sample_data('NaN')
$$);

CREATE SCHEMA "Odd 'name'";
SET search_path = "Odd 'name'";
SELECT snowprune.create_sample_data(0.001);
SELECT count(*) FROM orders;
DROP TABLE customers, products, orders;
DROP SCHEMA "Odd 'name'";
SELECT snowprune.create_sample_data();

\i sql/include/end.sql
