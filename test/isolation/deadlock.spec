# The server finds cycles of waits for rows. The second session looks first, and so loses.
# shows: <waiting
# shows: deadlock detected

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session first
setup { BEGIN; SET deadlock_timeout = '100s'; }
step update1 { UPDATE accounts SET balance = 1 WHERE id = 1; }
step delete1 { DELETE FROM accounts WHERE id = 1; }
step share1 { SELECT * FROM accounts WHERE id = 1 FOR SHARE; }
step insert1 { INSERT INTO accounts VALUES (11, 1); }
step cross1 { UPDATE accounts SET balance = 1 WHERE id = 2; }
step commit1 { COMMIT; }

session second
setup { BEGIN; SET deadlock_timeout = '10ms'; }
step update2 { UPDATE accounts SET balance = 2 WHERE id = 2; }
step share2 { SELECT * FROM accounts WHERE id = 2 FOR SHARE; }
step cross2 { DELETE FROM accounts WHERE id = 1; }
step insert2 { INSERT INTO accounts VALUES (11, 2); }
step commit2 { COMMIT; }

session observer
step check { SELECT * FROM accounts ORDER BY id; }

permutation [update1 delete1 share1] [update2 share2] cross1(cross2) cross2(*) commit1 commit2 check
permutation insert1 update2 cross1(insert2) insert2(*) commit1 commit2 check
