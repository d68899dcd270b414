-- Dates and times, compared across types and across clock changes.
\i sql/include/begin.sql

SET snowprune.partition_rows = 24;
CREATE TABLE t AS
SELECT at::date AS day, at, at::timestamptz AS zoned, at::time AS clock
FROM generate_series(timestamp '2024-03-05', '2024-03-14 23:00', '1 hour') AS at;
SELECT make_twin('t');
SELECT * FROM pruning('t', $$
    day = '2024-03-07'
    day = timestamp '2024-03-07 12:00'
    day < timestamp '2024-03-07 00:00:01'
    day >= timestamptz '2024-03-13'
    at >= date '2024-03-14'
    at < 'infinity'
    at > date '300000-01-01'
    zoned < date '2024-03-06'
    zoned = timestamp '2024-03-10 05:00'
    day = to_date('07/03/2024', 'DD/MM/YYYY')
    zoned < now() - interval '1000 years'
    day < current_date - 400000
    zoned BETWEEN '2024-03-07' AND timestamptz '2024-03-07' + interval '1 day'
    clock > '23:00'
$$);

-- The local times 02:00 to 02:59 do not exist here, and are taken for 03:00 to 03:59.
SET timezone = 'America/New_York';
SET snowprune.partition_rows = 2;
CREATE TABLE gap AS
SELECT at FROM generate_series(timestamp '2024-03-10', '2024-03-10 05:45', '15 minutes') AS at;
SELECT make_twin('gap');
SELECT matches, condition FROM pruning('gap', $$
    at = timestamptz '2024-03-10 03:15'
    at < timestamptz '2024-03-10 03:15'
    at > timestamptz '2024-03-10 03:15'
    at <> timestamptz '2024-03-10 03:15'
    at = ANY ('{2024-03-10 03:00,2024-03-10 03:45}'::timestamptz[])
$$);
SELECT * FROM pruning('gap', $$ at > timestamptz '2024-06-01' $$);
SELECT * FROM pruning('t', $$
    zoned < date '2024-03-06'
    zoned = timestamp '2024-03-10 02:00'
$$);

-- A cached plan follows the time zone of its execution.
PREPARE first_day AS SELECT count(*) FROM t WHERE zoned < date '2024-03-06';
EXECUTE first_day;
SET timezone = 'Asia/Tokyo';
EXECUTE first_day;

\i sql/include/end.sql
