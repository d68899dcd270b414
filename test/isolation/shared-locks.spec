# Several lockers of one row, upgrades, and locks that end with a savepoint.
# shows: <waiting

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session first
setup { BEGIN; }
step share1 { SELECT * FROM accounts WHERE id = 1 FOR SHARE; }
step key_share1 { SELECT * FROM accounts WHERE id = 1 FOR KEY SHARE; }
step save1 { SAVEPOINT attempt; }
step exclusive1 { SELECT * FROM accounts WHERE id = 1 FOR UPDATE; }
step update1 { UPDATE accounts SET balance = balance + 1 WHERE id = 1; }
step delete1 { DELETE FROM accounts WHERE id = 1; }
step undo1 { ROLLBACK TO attempt; }
step release1 { RELEASE attempt; }
step commit1 { COMMIT; }

session second
setup { BEGIN; }
step share2 { SELECT * FROM accounts WHERE id = 1 FOR SHARE; }
step update2 { UPDATE accounts SET balance = balance * 2 WHERE id = 1; }
step commit2 { COMMIT; }

session third
step update3 { UPDATE accounts SET balance = balance - 7 WHERE id = 1; }
step delete3 { DELETE FROM accounts WHERE id = 1; }

session observer
step check { SELECT * FROM accounts ORDER BY id; }

permutation share1 share2 [update3 delete3] commit1 commit2 check
permutation share1 share2 [update3 delete3] commit2 commit1 check
# A holder that upgrades goes ahead of a waiter, or both would wait for ever.
permutation share1 share2 update3 [exclusive1 update1 delete1] commit2 commit1 check
permutation key_share1 save1 [exclusive1 update1 delete1] update2 undo1 commit2 delete3 commit1 check
permutation save1 [exclusive1 update1 delete1] release1 update2 commit1 commit2 check
