# Each way to change or lock a row, against each other, in READ COMMITTED.
# shows: <waiting

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session first
setup { BEGIN; }
step key_share1 { SELECT * FROM accounts WHERE id = 1 FOR KEY SHARE; }
step share1 { SELECT * FROM accounts WHERE id = 1 FOR SHARE; }
step no_key1 { SELECT * FROM accounts WHERE id = 1 FOR NO KEY UPDATE; }
step exclusive1 { SELECT * FROM accounts WHERE id = 1 FOR UPDATE; }
step update1 { UPDATE accounts SET balance = balance + 1 WHERE id = 1; }
step rekey1 { UPDATE accounts SET id = 11 WHERE id = 1; }
step delete1 { DELETE FROM accounts WHERE id = 1; }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session second
step key_share2 { SELECT * FROM accounts WHERE id = 1 FOR KEY SHARE; }
step share2 { SELECT * FROM accounts WHERE id = 1 FOR SHARE; }
step no_key2 { SELECT * FROM accounts WHERE id = 1 FOR NO KEY UPDATE; }
step exclusive2 { SELECT * FROM accounts WHERE id = 1 FOR UPDATE; }
step update2 { UPDATE accounts SET balance = balance * 2 WHERE id = 1 RETURNING *; }
step rekey2 { UPDATE accounts SET id = 12 WHERE id = 1 RETURNING *; }
step delete2 { DELETE FROM accounts WHERE id = 1; }

session observer
step check { SELECT * FROM accounts ORDER BY id; }

permutation [key_share1 share1 no_key1 exclusive1 update1 rekey1 delete1]
    [key_share2 share2 no_key2 exclusive2 update2 rekey2 delete2] commit1 check
permutation [update1 rekey1 delete1] [key_share2 exclusive2 update2 delete2] abort1 check
