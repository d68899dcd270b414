\set ECHO none
-- Every script starts here and ends with end.sql. It works in the schema "regress", where new
-- tables are snowprune tables; make_twin puts heap copies of the same names in the schema "twin".
\set VERBOSITY terse
\pset footer off
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS regress, twin CASCADE;
RESET client_min_messages;
CREATE SCHEMA regress;
CREATE SCHEMA twin;
GRANT ALL ON SCHEMA regress, twin TO PUBLIC;
LOAD 'snowprune';
SET search_path = regress;
SET default_table_access_method = snowprune;
SET snowprune.partition_rows = 100;
SET max_parallel_workers_per_gather = 0;
SET jit = off;
SET datestyle = 'ISO, YMD';
SET intervalstyle = postgres;
SET timezone = 'UTC';

CREATE FUNCTION lines(script text) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT btrim(line) FROM string_to_table(script, E'\n') AS line WHERE btrim(line) <> ''
$$;

CREATE FUNCTION make_twin(tbl text) RETURNS void LANGUAGE plpgsql
SET client_min_messages = warning AS $$
BEGIN
    EXECUTE format('DROP TABLE IF EXISTS twin.%1$I;
                    CREATE TABLE twin.%1$I USING heap AS TABLE regress.%1$I', tbl);
END $$;

-- A query's only row, a digest of its rows in any order, or its SQLSTATE.
CREATE FUNCTION answer(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    found_rows text[];
BEGIN
    EXECUTE format('SELECT array_agg(q::text ORDER BY q::text COLLATE "C") FROM (%s) AS q', query)
    INTO found_rows;
    RETURN CASE WHEN found_rows IS NULL THEN '0 rows'
                WHEN cardinality(found_rows) = 1 THEN found_rows[1]
                ELSE cardinality(found_rows) || ' rows ' || md5(found_rows::text) END;
EXCEPTION WHEN OTHERS THEN
    RETURN 'error ' || SQLSTATE;
END $$;

CREATE FUNCTION twin_answer(query text) RETURNS text LANGUAGE sql SET search_path = twin, regress
RETURN answer(query);

-- The answer, if the heap twins give the same.
CREATE FUNCTION agreed(query text) RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN ours = heaps THEN regexp_replace(ours, '(?<= rows) \w{32}$', '')
                ELSE format('WRONG: %s, but heap gives %s', ours, heaps) END
    FROM answer(query) AS ours, twin_answer(query) AS heaps
$$;

CREATE FUNCTION plan_nodes(query text, options text DEFAULT 'ANALYZE') RETURNS SETOF jsonb
LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE format('EXPLAIN (%s, FORMAT JSON) %s', options, query) INTO plan;
    RETURN QUERY SELECT jsonb_path_query(plan, 'strict $.** ? (exists(@."Node Type"))');
END $$;

-- The ways in which a query would read its tables.
CREATE FUNCTION scan_kinds(query text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(DISTINCT coalesce(node ->> 'Custom Plan Provider', node ->> 'Node Type'),
                      ', ')
    FROM plan_nodes(query, 'COSTS off') AS node WHERE node ? 'Relation Name'
$$;

-- Runs the query, and adds up the counters of its scans.
CREATE FUNCTION counters(query text, OUT total int, OUT assigned int, OUT scanned int,
                         OUT metadata int, OUT by_filter int, OUT by_limit int) LANGUAGE sql AS $$
    SELECT sum((node -> 'Partitions Total')::int), sum((node -> 'Partitions Assigned')::int),
           sum((node -> 'Partitions Scanned')::int), sum((node -> 'Partitions from Metadata')::int),
           sum((node -> 'Pruned by Filter')::int), sum((node -> 'Pruned by Limit')::int)
    FROM plan_nodes(query) AS node
$$;

-- For each line's condition: the rows that match, checked against the twin both as rows and as a
-- count; the partitions not pruned; and whether kernels ran the whole filter.
CREATE FUNCTION pruning(tbl text, conditions text)
RETURNS TABLE (matches text, kept int, kernels boolean, condition text) LANGUAGE plpgsql AS $$
DECLARE
    query text;
BEGIN
    FOR condition IN SELECT lines(conditions) LOOP
        query := format('SELECT * FROM %I WHERE %s', tbl, condition);
        matches := agreed(query);
        IF matches NOT LIKE 'WRONG%' THEN
            matches := btrim(agreed(format('SELECT count(*) FROM (%s) AS q', query)), '()');
        END IF;
        SELECT NULL, NULL INTO kept, kernels;
        IF matches NOT LIKE '%error%' THEN
            SELECT (node -> 'Partitions Scanned')::int + (node -> 'Partitions from Metadata')::int,
                   NOT node ? 'Filter'
            INTO kept, kernels FROM plan_nodes(query) AS node WHERE node ->> 'Alias' = tbl;
        END IF;
        RETURN NEXT;
    END LOOP;
END $$;

-- Runs each line's statement.
CREATE FUNCTION outcomes(statements text) RETURNS TABLE (outcome text) LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    FOR statement IN SELECT lines(statements) LOOP
        BEGIN
            EXECUTE statement;
            outcome := 'ok';
        EXCEPTION WHEN OTHERS THEN
            outcome := SQLSTATE || ' ' || SQLERRM;
        END;
        RETURN NEXT;
    END LOOP;
END $$;

-- Each partition's rows, in order: "100 97-3 5s" has 3 of 97 deleted, and a staging run of 5.
CREATE FUNCTION layout(tbl regclass) RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(concat(row_count, '-' || nullif(deleted_rows, 0),
                                      CASE state WHEN 'staging' THEN 's' END),
                               ' ' ORDER BY table_name::text, partition_id), 'empty')
    FROM snowprune.partitions(tbl)
$$;

CREATE FUNCTION digest(query text) RETURNS text LANGUAGE sql
RETURN regexp_replace(answer(query), '(?<= rows \w{8})\w{24}$', '');

-- Calls snowprune.seal or snowprune.compact, unless the table is a heap.
CREATE PROCEDURE upkeep(action text, tbl regclass) LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT amname FROM pg_class JOIN pg_am ON pg_am.oid = relam WHERE pg_class.oid = tbl)
       <> 'heap' THEN
        EXECUTE format('SELECT snowprune.%I($1)', action) USING tbl;
    END IF;
END $$;
\set ECHO all
