-- Who may read a table's metadata, and who may change the table.
\i sql/include/begin.sql

CREATE ROLE regress_snowprune_owner;
CREATE ROLE regress_snowprune_reader;
CREATE TABLE t AS SELECT g AS id, -g AS secret FROM generate_series(1, 300) AS g;
ALTER TABLE t OWNER TO regress_snowprune_owner;
CREATE VIEW rights AS
SELECT left(outcome, 5) AS outcome, call FROM lines($$
    partitions('t')
    zone_maps('t')
    clustering_depth('t', 'id')
    clustering_ratio('t', 'id + secret')
    clustering_depth('t', 'id', 'secret < 0')
    clustering_information('t', 't')
    verify('t')
    seal('t')
    set_options('t', 100)
    reset_options('t')
$$) AS call, outcomes('SELECT snowprune.' || call);
GRANT SELECT ON rights TO PUBLIC;

SET ROLE regress_snowprune_reader;
TABLE rights;
SET ROLE regress_snowprune_owner;
TABLE rights;
GRANT SELECT (id) ON t TO regress_snowprune_reader;
SET ROLE regress_snowprune_reader;
TABLE rights;
SELECT DISTINCT column_name FROM snowprune.zone_maps('t');
SELECT max(secret) FROM t;
SELECT max(id) FROM t;

-- Row security closes the metadata, and its policies prune.
SET ROLE regress_snowprune_owner;
GRANT ALL ON t TO regress_snowprune_reader;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY middle ON t USING (id BETWEEN 120 AND 180);
SELECT count(*) FROM snowprune.zone_maps('t');
CREATE FUNCTION only_visible(id int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE COST 0.001
AS 'BEGIN ASSERT id BETWEEN 120 AND 180; RETURN true; END';
SET ROLE regress_snowprune_reader;
TABLE rights;
SELECT count(*), min(id), max(id), min(secret) FROM t WHERE only_visible(id);
SELECT total, scanned FROM counters('TABLE t');
SELECT total, scanned FROM counters('SELECT * FROM t WHERE secret < -250');
SET row_security = off;
SELECT count(*) FROM snowprune.zone_maps('t');
RESET row_security;
SET ROLE regress_snowprune_owner;
ALTER TABLE t FORCE ROW LEVEL SECURITY;
SELECT count(*) FROM snowprune.zone_maps('t');

RESET ROLE;
DROP OWNED BY regress_snowprune_owner, regress_snowprune_reader;
DROP ROLE regress_snowprune_owner, regress_snowprune_reader;

\i sql/include/end.sql
