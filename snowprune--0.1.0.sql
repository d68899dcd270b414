\echo Use "CREATE EXTENSION snowprune" to load this file. \quit

-- A schema named in the control file would not belong to the extension: DROP EXTENSION would leave
-- it, and pg_dump would dump it.
CREATE SCHEMA snowprune;
GRANT USAGE ON SCHEMA snowprune TO PUBLIC;
SET LOCAL search_path = snowprune, pg_temp;

-- Storage

CREATE FUNCTION table_handler(internal) RETURNS table_am_handler
AS 'MODULE_PATHNAME', 'sp_table_handler' LANGUAGE c STRICT;

CREATE ACCESS METHOD snowprune TYPE TABLE HANDLER table_handler;
COMMENT ON ACCESS METHOD snowprune IS 'columnar micro-partitions with zone maps';

CREATE FUNCTION partitions(tbl regclass)
RETURNS TABLE (partition_id bigint, state text, row_count bigint, deleted_rows bigint, bytes bigint,
               table_name regclass)
AS 'MODULE_PATHNAME', 'sp_partitions' LANGUAGE c STRICT;
COMMENT ON FUNCTION partitions IS 'a row for each micro-partition and staging run';

CREATE FUNCTION zone_maps(tbl regclass)
RETURNS TABLE (partition_id bigint, column_name text, min_value text, max_value text,
               null_count bigint, distinct_count bigint, encoding text, bytes bigint,
               table_name regclass)
AS 'MODULE_PATHNAME', 'sp_zone_maps' LANGUAGE c STRICT;
COMMENT ON FUNCTION zone_maps IS 'a row for each column of each sealed micro-partition';

CREATE FUNCTION table_summary(tbl regclass)
RETURNS TABLE (row_count bigint, staged_rows bigint, deleted_rows bigint, partitions bigint,
               bytes bigint, compression_ratio double precision, partition_rows integer,
               compression text)
AS 'MODULE_PATHNAME', 'sp_table_summary' LANGUAGE c STRICT ROWS 1;
COMMENT ON FUNCTION table_summary IS 'internal: one row of the view snowprune.tables';

CREATE VIEW tables AS
SELECT class.oid::regclass AS table_name, summary.row_count, summary.staged_rows,
       summary.deleted_rows, summary.partitions, summary.bytes,
       round(summary.compression_ratio::numeric, 2) AS compression_ratio,
       summary.partition_rows, summary.compression,
       NULL::text AS cluster_key, NULL::text AS search_optimization
FROM pg_catalog.pg_class AS class, table_summary(class.oid) AS summary
WHERE class.relam = (SELECT oid FROM pg_catalog.pg_am WHERE amname = 'snowprune');
GRANT SELECT ON tables TO PUBLIC;
COMMENT ON VIEW tables IS 'a row for each snowprune table';

CREATE FUNCTION options(partition_rows integer DEFAULT NULL, compression text DEFAULT NULL)
RETURNS boolean
AS 'MODULE_PATHNAME', 'sp_options' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION options IS 'always true; in a CHECK constraint it holds a table''s options';

CREATE FUNCTION set_options(tbl regclass, partition_rows integer DEFAULT NULL,
                            compression text DEFAULT NULL) RETURNS void
AS 'MODULE_PATHNAME', 'sp_set_options' LANGUAGE c;
COMMENT ON FUNCTION set_options IS 'sets the size and compression of a table''s new micro-partitions';

CREATE FUNCTION reset_options(tbl regclass) RETURNS void
AS 'MODULE_PATHNAME', 'sp_reset_options' LANGUAGE c STRICT;
COMMENT ON FUNCTION reset_options IS 'removes a table''s own options';

CREATE FUNCTION seal(tbl regclass) RETURNS bigint
AS 'MODULE_PATHNAME', 'sp_seal' LANGUAGE c STRICT;
COMMENT ON FUNCTION seal IS 'turns staged rows into micro-partitions, and returns how many it made';

CREATE FUNCTION compact(tbl regclass) RETURNS bigint
AS 'MODULE_PATHNAME', 'sp_compact_table' LANGUAGE c STRICT;
COMMENT ON FUNCTION compact
IS 'rewrites the micro-partitions that have deleted rows, and returns how many it replaced';

CREATE FUNCTION verify(tbl regclass)
RETURNS TABLE (table_name regclass, partition_id bigint, problem text)
AS 'MODULE_PATHNAME', 'sp_verify' LANGUAGE c STRICT;
COMMENT ON FUNCTION verify IS 'a row for each inconsistency in a table''s storage';

CREATE FUNCTION status()
RETURNS TABLE (version text, format_version integer, kernels text, available_kernels text[],
               preloaded boolean, worker_running boolean)
AS 'MODULE_PATHNAME', 'sp_status' LANGUAGE c ROWS 1;
COMMENT ON FUNCTION status IS 'the version, storage format and CPU kernels in use';

-- Clustering

CREATE FUNCTION clustering_depth(tbl regclass, key text DEFAULT NULL, predicate text DEFAULT NULL)
RETURNS numeric AS 'MODULE_PATHNAME', 'sp_clustering_depth' LANGUAGE c;
COMMENT ON FUNCTION clustering_depth IS 'how deeply micro-partitions overlap on a key; 1 is best';

CREATE FUNCTION clustering_ratio(tbl regclass, key text DEFAULT NULL, predicate text DEFAULT NULL)
RETURNS numeric AS 'MODULE_PATHNAME', 'sp_clustering_ratio' LANGUAGE c;
COMMENT ON FUNCTION clustering_ratio IS 'how well a table is clustered on a key; 100 is best';

CREATE FUNCTION clustering_information(tbl regclass, key text DEFAULT NULL)
RETURNS json AS 'MODULE_PATHNAME', 'sp_clustering_information' LANGUAGE c;
COMMENT ON FUNCTION clustering_information IS 'overlaps, depth and a depth histogram for a key';

CREATE FUNCTION system$clustering_depth(tbl regclass, key text DEFAULT NULL,
                                        predicate text DEFAULT NULL)
RETURNS numeric AS 'MODULE_PATHNAME', 'sp_clustering_depth' LANGUAGE c;
COMMENT ON FUNCTION system$clustering_depth IS 'clustering_depth, as Snowflake spells it';

CREATE FUNCTION system$clustering_ratio(tbl regclass, key text DEFAULT NULL,
                                        predicate text DEFAULT NULL)
RETURNS numeric AS 'MODULE_PATHNAME', 'sp_clustering_ratio' LANGUAGE c;
COMMENT ON FUNCTION system$clustering_ratio IS 'clustering_ratio, as Snowflake spells it';

CREATE FUNCTION system$clustering_information(tbl regclass, key text DEFAULT NULL)
RETURNS json AS 'MODULE_PATHNAME', 'sp_clustering_information' LANGUAGE c;
COMMENT ON FUNCTION system$clustering_information
IS 'clustering_information, as Snowflake spells it';

-- Sample data

CREATE FUNCTION sample_pick(item bigint, salt integer, choices integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (pg_catalog.hashint8extended(item, salt) & 2147483647)::integer % choices;
COMMENT ON FUNCTION sample_pick IS 'internal: a repeatable choice for create_sample_data';

-- It has no search_path of its own, since the tables belong in the caller's current schema.
CREATE FUNCTION create_sample_data(scale numeric DEFAULT 1) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    place text := pg_catalog.quote_ident(pg_catalog.current_schema());
    customer_count integer;
    order_count bigint;
BEGIN
    IF scale IS NULL OR NOT scale BETWEEN 0.001 AND 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'scale must be between 0.001 and 1000';
    END IF;
    IF place IS NULL THEN
        RAISE invalid_schema_name USING MESSAGE = 'no schema has been selected to create in';
    END IF;
    customer_count := 5000 * scale;
    order_count := 100000 * scale;

    EXECUTE pg_catalog.format($sql$
        CREATE TABLE %1$s.customers (
            customer_id integer NOT NULL, name text, country text, segment text, joined date
        ) USING snowprune;
        CREATE TABLE %1$s.products (
            product_id integer NOT NULL, name text, category text, price numeric(8, 2)
        ) USING snowprune;
        CREATE TABLE %1$s.orders (
            order_id bigint NOT NULL, placed date NOT NULL, customer_id integer NOT NULL,
            product_id integer NOT NULL, quantity integer, total numeric(10, 2), status text
        ) USING snowprune;
        SELECT snowprune.set_options(%2$L, partition_rows => 1000),
               snowprune.set_options(%3$L, partition_rows => 1000);
        $sql$, place, place || '.customers', place || '.orders');

    EXECUTE pg_catalog.format($sql$
        INSERT INTO %1$s.customers
        SELECT id, 'Customer ' || id,
               ('{BR,CA,DE,FR,GB,IN,JP,US}'::text[])[1 + snowprune.sample_pick(id, 1, 8)],
               ('{consumer,business,public}'::text[])[1 + snowprune.sample_pick(id, 2, 3)],
               date '2020-01-01' + snowprune.sample_pick(id, 3, 1461)
        FROM pg_catalog.generate_series(1, %2$s) AS id;

        INSERT INTO %1$s.products
        SELECT id, 'Product ' || id,
               ('{books,garden,kitchen,music,toys}'::text[])[1 + snowprune.sample_pick(id, 4, 5)],
               (199 + snowprune.sample_pick(id, 5, 20000)) * 0.01
        FROM pg_catalog.generate_series(1, 200) AS id;

        INSERT INTO %1$s.orders
        SELECT id, date '2024-01-01' + ((id - 1) * 731 / %3$s)::integer,
               1 + snowprune.sample_pick(id, 6, %2$s), product, quantity,
               quantity * (199 + snowprune.sample_pick(product, 5, 20000)) * 0.01,
               CASE snowprune.sample_pick(id, 9, 20)
                   WHEN 0 THEN 'cancelled' WHEN 1 THEN 'returned' ELSE 'delivered' END
        FROM (SELECT id, 1 + snowprune.sample_pick(id, 7, 200) AS product,
                     1 + snowprune.sample_pick(id, 8, 5) AS quantity
              FROM pg_catalog.generate_series(1, %3$s::bigint) AS id) AS chosen;

        SELECT snowprune.seal(%4$L), snowprune.seal(%5$L), snowprune.seal(%6$L);
        ANALYZE %1$s.customers, %1$s.products, %1$s.orders;
        $sql$, place, customer_count, order_count,
        place || '.customers', place || '.products', place || '.orders');
END
$$;
COMMENT ON FUNCTION create_sample_data
IS 'creates the tables customers, products and orders in the current schema';
