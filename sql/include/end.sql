\set ECHO none
-- Prints nothing if the tables that the script leaves are sound.
RESET ROLE;
\pset format unaligned
\pset tuples_only on
SELECT problem.* FROM snowprune.tables, snowprune.verify(table_name) AS problem;
SET client_min_messages = warning;
DISCARD TEMP;
DROP SCHEMA regress, twin CASCADE;
\set ECHO all
