# What each level sees of a concurrent change, and whether it may then touch the same row.
# shows: <waiting
# shows: could not serialize access

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session first
setup { BEGIN; }
step update1 { UPDATE accounts SET balance = balance + 1 WHERE id <= 4; }
step delete1 { DELETE FROM accounts WHERE id <= 4; }
step lock1 { SELECT * FROM accounts WHERE id = 1 FOR UPDATE; }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session second
step read_committed { BEGIN ISOLATION LEVEL READ COMMITTED; }
step repeatable_read { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step read2 { SELECT count(*), sum(balance), min(id) FROM accounts WHERE id < 7; }
step update2 { UPDATE accounts SET balance = balance * 2 WHERE id = 1; }
step delete2 { DELETE FROM accounts WHERE id <= 4; }
step lock2 { SELECT * FROM accounts WHERE id = 1 FOR SHARE; }
step commit2 { COMMIT; }

session observer
step check { SELECT * FROM accounts ORDER BY id; }

permutation [read_committed repeatable_read serializable] read2 [update1 delete1] read2 commit1 read2
    [update2 delete2 lock2] commit2 check
permutation repeatable_read [update1 delete1 lock1] [update2 delete2] [commit1 abort1] commit2 check
