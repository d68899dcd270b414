# Unique checks and upserts wait for a transaction that adds, changes or removes their key.
# shows: <waiting
# shows: duplicate key value
# shows: could not serialize access

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session first
setup { BEGIN; }
step insert1 { DELETE FROM accounts WHERE id = 1; INSERT INTO accounts VALUES (1, 11); }
step update1 { UPDATE accounts SET balance = 11 WHERE id = 1; }
step rekey1 { UPDATE accounts SET id = 11 WHERE id = 1; }
step delete1 { DELETE FROM accounts WHERE id = 1; }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session second
step snapshot2 { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM accounts; }
step insert2 { INSERT INTO accounts VALUES (1, 22); }
step ignore2 { INSERT INTO accounts VALUES (1, 22), (11, 22) ON CONFLICT DO NOTHING; }
step upsert2
{
    INSERT INTO accounts VALUES (1, 22), (11, 22)
    ON CONFLICT (id) DO UPDATE SET balance = accounts.balance + 1 RETURNING *;
}
step commit2 { COMMIT; }

session observer
step check { SELECT * FROM accounts ORDER BY id; }

permutation [insert1 update1 rekey1 delete1] [insert2 ignore2 upsert2] [commit1 abort1] check
permutation snapshot2 [insert1 update1 delete1] [ignore2 upsert2] commit1 commit2 check
