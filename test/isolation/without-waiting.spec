# NOWAIT and SKIP LOCKED give up on exactly the rows that would make them wait.
# shows: could not obtain lock on row

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session first
setup { BEGIN; }
step key_share1 { SELECT * FROM accounts WHERE id = 1 FOR KEY SHARE; }
step share1 { SELECT * FROM accounts WHERE id = 1 FOR SHARE; }
step no_key1 { SELECT * FROM accounts WHERE id = 1 FOR NO KEY UPDATE; }
step exclusive1 { SELECT * FROM accounts WHERE id = 1 FOR UPDATE; }
step update1 { UPDATE accounts SET balance = 0 WHERE id = 1; }
step delete1 { DELETE FROM accounts WHERE id <= 4; }
step commit1 { COMMIT; }

session second
step key_share_nowait { SELECT * FROM accounts WHERE id = 1 FOR KEY SHARE NOWAIT; }
step share_nowait { SELECT * FROM accounts WHERE id = 1 FOR SHARE NOWAIT; }
step no_key_nowait { SELECT * FROM accounts WHERE id = 1 FOR NO KEY UPDATE NOWAIT; }
step exclusive_nowait { SELECT * FROM accounts WHERE id = 1 FOR UPDATE NOWAIT; }
step key_share_skip { SELECT * FROM accounts ORDER BY id LIMIT 1 FOR KEY SHARE SKIP LOCKED; }
step share_skip { SELECT * FROM accounts ORDER BY id LIMIT 1 FOR SHARE SKIP LOCKED; }
step no_key_skip { SELECT * FROM accounts ORDER BY id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED; }
step exclusive_skip { SELECT * FROM accounts ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED; }

permutation [key_share1 share1 no_key1 exclusive1 update1 delete1]
    key_share_nowait share_nowait no_key_nowait exclusive_nowait
    key_share_skip share_skip no_key_skip exclusive_skip commit1 exclusive_skip
