\set ECHO none
-- Follows begin.sql in scripts whose whole output must be what heap prints. test/test_cases.py
-- proves that by running them again with REGRESS_ACCESS_METHOD=heap.
\set access_method snowprune
\getenv access_method REGRESS_ACCESS_METHOD
SET default_table_access_method = :access_method;
\set ECHO all
