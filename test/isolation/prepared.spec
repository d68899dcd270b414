# A prepared transaction keeps its rows and locks until it is resolved, whatever upkeep runs.
# The tester cannot see a wait for a prepared transaction, so a timeout stands for it.
# shows: lock timeout
# shows: duplicate key value

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session first
setup { BEGIN; }
step update1 { UPDATE accounts SET balance = balance + 1 WHERE id <= 4; }
step delete1 { DELETE FROM accounts WHERE id <= 4; }
step share1 { SELECT * FROM accounts WHERE id = 1 FOR SHARE; }
step prepare1 { PREPARE TRANSACTION 'first'; }
step commit1 { COMMIT PREPARED 'first'; }
step abort1 { ROLLBACK PREPARED 'first'; }

session second
step impatient2 { SET lock_timeout = '20ms'; }
step patient2 { RESET lock_timeout; }
step vacuum2 { VACUUM FREEZE accounts; }
step update2 { UPDATE accounts SET balance = balance * 2 WHERE id = 1; }
step insert2 { INSERT INTO accounts VALUES (1, 0); }

session observer
step check { SELECT * FROM accounts ORDER BY id; }

permutation [update1 delete1] prepare1 vacuum2 check
    impatient2 [update2 insert2] patient2 [commit1 abort1] update2 check
permutation share1 prepare1 vacuum2 insert2 impatient2 update2 patient2 commit1 update2 check
