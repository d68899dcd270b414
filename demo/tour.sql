\ir load.sql

\set question 'SELECT count(*), sum(total) FROM orders\n'
\set question :question 'WHERE placed BETWEEN ''2025-02-04 18:00'' AND ''2025-02-05 06:00'' AND total > 100'

\echo '== Each partition has a zone map: the least and greatest value of every column.'
\echo
\set ECHO queries
SELECT partition_id, column_name, min_value, max_value, distinct_count, encoding, bytes
FROM snowprune.zone_maps('orders')
WHERE partition_id IN (SELECT partition_id FROM snowprune.partitions('orders') ORDER BY 1 LIMIT 2)
ORDER BY column_name, partition_id;
\set ECHO none

\echo '== Ask about one night. The zone maps rule out every partition but the two it touches.'
\echo
\set ECHO queries
:question;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, BUFFERS OFF)
:question;
\set ECHO none

\echo '== With pruning off, the same question reads them all.'
\echo
\set ECHO queries
SET snowprune.enable_pruning = off;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, BUFFERS OFF)
:question;
RESET snowprune.enable_pruning;
\set ECHO none

\echo
\echo '== Clustering depth is how many partitions overlap at a value, so lower prunes better.'
\echo '== Orders arrived by time, while every customer is spread over the whole table.'
\echo
\set ECHO queries
SELECT snowprune.clustering_depth('orders', '(placed)') AS by_time,
       snowprune.clustering_depth('orders', '(customer)') AS by_customer;
\set ECHO none

\echo '== "make psql" opens a prompt on this table.'
