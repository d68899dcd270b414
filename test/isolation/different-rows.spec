# Writers of different rows never wait for each other, even within one partition.

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session first
setup { BEGIN; }
step update1 { UPDATE accounts SET balance = 1 WHERE id IN (1, 3, 5, 7); }
step delete1 { DELETE FROM accounts WHERE id IN (1, 3, 5, 7); }
step lock1 { SELECT * FROM accounts WHERE id IN (1, 3, 5, 7) ORDER BY id FOR UPDATE; }
step load1 { INSERT INTO accounts SELECT generate_series(101, 1200), 0; }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session second
setup { BEGIN; }
step update2 { UPDATE accounts SET balance = 2 WHERE id IN (2, 4, 6, 8); }
step delete2 { DELETE FROM accounts WHERE id IN (2, 4, 6, 8); }
step upsert2 { INSERT INTO accounts VALUES (2, 0), (9, 0) ON CONFLICT (id) DO UPDATE SET balance = 2; }
step commit2 { COMMIT; }

session observer
step check { SELECT count(*), sum(id), sum(balance) FROM accounts; }

permutation [update1 delete1 lock1 load1] [update2 delete2 upsert2]
    check commit2 check [commit1 abort1] check
