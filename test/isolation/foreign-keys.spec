# No order of events leaves an entry without its account.
# shows: <waiting
# shows: violates foreign key constraint
# shows: could not serialize access

setup
{
    CALL create_accounts();
    CREATE TABLE entries (account integer REFERENCES accounts ON UPDATE CASCADE, amount integer);
    INSERT INTO entries VALUES (2, 5), (3, 5);
    CALL settle('entries');
}
teardown { CALL verify_tables(); DROP TABLE entries, accounts; }

session child
step begin1 { BEGIN; }
step snapshot1 { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM entries; }
step refer1 { INSERT INTO entries VALUES (1, 5); }
step repoint1 { UPDATE entries SET account = 1 WHERE account = 2; }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session parent
step begin2 { BEGIN; }
step snapshot2 { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM accounts; }
step update2 { UPDATE accounts SET balance = 0 WHERE id = 1; }
step rekey2 { UPDATE accounts SET id = 11 WHERE id = 1; }
step delete2 { DELETE FROM accounts WHERE id = 1; }
step commit2 { COMMIT; }
step abort2 { ROLLBACK; }

session observer
step check { SELECT * FROM accounts FULL JOIN entries ON account = id ORDER BY id, account; }

permutation begin1 [begin2 snapshot2] [refer1 repoint1] [update2 rekey2 delete2] commit1 commit2 check
permutation begin1 begin2 refer1 [rekey2 delete2] abort1 commit2 check
permutation [begin1 snapshot1] begin2 [update2 rekey2 delete2] refer1 [commit2 abort2] commit1 check
permutation begin1 begin2 update2 refer1 delete2 commit1 commit2 check
