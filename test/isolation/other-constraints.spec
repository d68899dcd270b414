# Exclusion constraints, unique expressions and deferred keys wait for a rival's outcome.
# shows: <waiting
# shows: violates exclusion constraint
# shows: duplicate key value

setup
{
    CREATE TABLE bookings (during int4range, EXCLUDE USING gist (during WITH &&));
    CREATE TABLE guests (name text);
    CREATE UNIQUE INDEX ON guests (lower(name));
    CREATE TABLE seats (number integer UNIQUE DEFERRABLE INITIALLY DEFERRED);
    INSERT INTO bookings VALUES ('[1,5)');
    INSERT INTO guests VALUES ('Ann');
    INSERT INTO seats VALUES (1);
    CALL settle('bookings');
    CALL settle('guests');
    CALL settle('seats');
}
teardown { CALL verify_tables(); DROP TABLE bookings, guests, seats; }

session gatekeeper
step close { SELECT pg_advisory_lock(1); }
step open { SELECT pg_advisory_unlock(1); }

session first
setup { BEGIN; }
step book1 { INSERT INTO bookings VALUES ('[10,15)'); }
step move1 { UPDATE bookings SET during = '[10,15)'; }
step cancel1 { DELETE FROM bookings; }
step load1
{
    WITH booked AS (INSERT INTO bookings SELECT int4range(n, n + 1) FROM generate_series(10, 20) AS n RETURNING during),
         seated AS (INSERT INTO seats SELECT lower(during) FROM booked RETURNING number)
    INSERT INTO guests SELECT 'Guest ' || number FROM seated WHERE number < 20 OR gate();
}
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session second
step book_early2 { INSERT INTO bookings VALUES ('[4,6)'); }
step book_late2 { INSERT INTO bookings VALUES ('[12,14)'); }
step try_late2 { INSERT INTO bookings VALUES ('[12,14)') ON CONFLICT DO NOTHING; }
step guest2 { INSERT INTO guests VALUES ('GUEST 12'); }
step try_guest2 { INSERT INTO guests VALUES ('GUEST 12') ON CONFLICT DO NOTHING; }
step seat2 { INSERT INTO seats VALUES (12); }

session observer
step check
{
    SELECT ARRAY(TABLE bookings ORDER BY 1) AS bookings, ARRAY(TABLE guests ORDER BY 1) AS guests,
           ARRAY(TABLE seats ORDER BY 1) AS seats;
}

permutation [book1 move1] [book_late2 try_late2] [commit1 abort1] check
permutation [move1 cancel1] book_early2 [commit1 abort1] check
permutation close load1 [book_late2 try_late2 guest2 try_guest2 seat2] open [commit1 abort1] check
