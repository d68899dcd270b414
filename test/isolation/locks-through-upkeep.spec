# Row locks, the waits for them and update chains outlast compact, seal and VACUUM.
# shows: <waiting
# shows: could not serialize access

setup { CALL create_accounts(); DELETE FROM accounts WHERE id IN (3, 4, 7); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session holder
setup { BEGIN; }
step key_share1 { SELECT * FROM accounts WHERE id = 1 FOR KEY SHARE; }
step update1 { UPDATE accounts SET balance = balance + 1 WHERE id = 1; }
step delete1 { DELETE FROM accounts WHERE id = 1; }
step commit1 { COMMIT; }

session waiter
step snapshot2 { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM accounts; }
step rekey2 { UPDATE accounts SET id = 11 WHERE id = 1 RETURNING *; }
step late_update2 { UPDATE accounts SET balance = balance * 2 WHERE id = 1 AND gate() RETURNING *; }
step commit2 { COMMIT; }

session keeper
step close { SELECT pg_advisory_lock(1); }
step compact { CALL compact('accounts'); }
step seal { CALL seal('accounts'); }
step vacuum { VACUUM accounts; }
step open { SELECT pg_advisory_unlock(1); }

session observer
step check { SELECT * FROM accounts ORDER BY id; }

permutation [key_share1 update1 delete1] [compact seal vacuum] rekey2 commit1 check
permutation [key_share1 update1 delete1] rekey2 [compact seal vacuum] commit1 check
permutation snapshot2 [update1 delete1] commit1 [compact vacuum] vacuum rekey2 commit2 check
permutation close late_update2 update1 update1 commit1 [compact seal vacuum] vacuum open check
