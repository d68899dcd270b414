-- What the specs call. The setting test.layout is "heap", "staged" or "sealed".

CREATE SEQUENCE compactions;

-- Brings a freshly filled table into the layout under test.
CREATE PROCEDURE settle(tbl regclass) LANGUAGE plpgsql AS $$
DECLARE
    layout text := current_setting('test.layout');
BEGIN
    IF layout = 'sealed' THEN
        -- Small enough that statements of a few rows write partitions too.
        PERFORM snowprune.set_options(tbl, partition_rows => 4);
        PERFORM snowprune.seal(tbl);
    END IF;
    IF layout <> 'heap' THEN
        ASSERT (SELECT bool_and((state = 'sealed') = (layout = 'sealed'))
                FROM snowprune.partitions(tbl)), 'the rows are not in the layout under test';
    END IF;
END $$;

CREATE PROCEDURE create_accounts() LANGUAGE plpgsql AS $$
BEGIN
    CREATE TABLE accounts (id integer PRIMARY KEY, balance integer);
    INSERT INTO accounts SELECT id, 100 * id FROM generate_series(1, 8) AS id;
    CALL settle('accounts');
END $$;

CREATE PROCEDURE seal(tbl regclass) LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('test.layout') <> 'heap' THEN
        PERFORM snowprune.seal(tbl);
    END IF;
END $$;

CREATE PROCEDURE compact(tbl regclass) LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('test.layout') <> 'heap' THEN
        PERFORM nextval('compactions') WHERE snowprune.compact(tbl) > 0;
    END IF;
END $$;

-- Holds a statement up, in the middle of its work, while another session has advisory lock 1.
CREATE FUNCTION gate() RETURNS boolean LANGUAGE sql
AS 'SELECT pg_advisory_xact_lock_shared(1); SELECT true';

CREATE PROCEDURE verify_tables() LANGUAGE plpgsql AS $$
DECLARE
    problems text;
BEGIN
    SELECT string_agg(problem, '; ') INTO problems
    FROM pg_class JOIN pg_am ON pg_am.oid = relam AND amname = 'snowprune',
         snowprune.verify(pg_class.oid);
    ASSERT problems IS NULL, problems;
END $$;
