# Nobody waits for compact, seal or VACUUM, fails because of them, or loses a change to them.
# shows: duplicate key value

setup { CALL create_accounts(); DELETE FROM accounts WHERE id IN (3, 4, 7); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session user
step begin1 { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM accounts; }
step serializable1 { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM accounts; }
step update1 { UPDATE accounts SET balance = balance + 1 WHERE id <= 2; }
step delete1 { DELETE FROM accounts WHERE id = 1; }
step lock1 { SELECT * FROM accounts WHERE id = 1 FOR UPDATE; }
step upsert1 { INSERT INTO accounts VALUES (1, 0), (3, 0) ON CONFLICT (id) DO UPDATE SET balance = 1; }
step duplicate1 { INSERT INTO accounts VALUES (1, 0); }
step declare1 { DECLARE reading CURSOR FOR SELECT * FROM accounts WHERE id > 0; FETCH 1 FROM reading; }
step fetch1 { FETCH ALL FROM reading; }
step read1 { SELECT * FROM accounts WHERE id > 0 ORDER BY id; }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session keeper
step begin2 { BEGIN; }
step compact { CALL compact('accounts'); }
step seal { CALL seal('accounts'); }
step vacuum { VACUUM accounts; }
step commit2 { COMMIT; }
step abort2 { ROLLBACK; }

session other
step churn { DELETE FROM accounts WHERE id = 5; UPDATE accounts SET balance = balance + 1 WHERE id > 5; }
step check { SELECT * FROM accounts WHERE id > 0 ORDER BY id; }

# The snapshot is older than the upkeep, and the change newer.
permutation begin1 [compact seal vacuum] [update1 delete1 lock1 upsert1 duplicate1] commit1 vacuum check
permutation serializable1 [compact vacuum] update1 commit1 check
# The change is open while the upkeep runs.
permutation begin1 [update1 delete1] [compact seal vacuum] read1 [commit1 abort1] vacuum check
# The upkeep is open while the change runs.
permutation begin2 [compact seal] begin1 [update1 delete1 upsert1] commit1 [commit2 abort2] vacuum check
permutation begin2 compact begin1 [update1 delete1 duplicate1] [commit2 abort2] vacuum commit1 check
# An old reader keeps its rows while pages are freed and wanted again.
permutation begin1 declare1 churn [compact seal vacuum] vacuum churn vacuum churn fetch1 read1 commit1 check
