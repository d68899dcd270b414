# A load is held up while its rows are indexed but not yet written, and others want one of its keys.
# shows: <waiting
# shows: duplicate key value

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session gatekeeper
setup { SELECT pg_advisory_lock(1); }
step open { SELECT pg_advisory_unlock(1); }

session loader
setup { BEGIN; }
step small_load { INSERT INTO accounts SELECT id, 1 FROM generate_series(99, 102) AS id WHERE id <> 101 OR gate(); }
step bulk_load { INSERT INTO accounts SELECT id, 1 FROM generate_series(1500, 50, -1) AS id WHERE id <> 99 OR gate(); }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session rival
step insert2 { INSERT INTO accounts VALUES (100, 2); }
step rekey2 { UPDATE accounts SET id = 100 WHERE id = 1; }
step ignore2 { INSERT INTO accounts VALUES (100, 2) ON CONFLICT DO NOTHING; }
step upsert2 { INSERT INTO accounts VALUES (100, 2) ON CONFLICT (id) DO UPDATE SET balance = accounts.balance + 5; }
step read2 { SELECT * FROM accounts WHERE id = 100; }
step vacuum2 { VACUUM accounts; }
step seal2 { CALL seal('accounts'); }

session observer
step check { SELECT count(*), sum(balance) FROM accounts WHERE id >= 100; }

permutation [small_load bulk_load] [insert2 rekey2 ignore2 upsert2] open [commit1 abort1] check
permutation [small_load bulk_load] read2 [vacuum2 seal2] insert2 open commit1 read2 check
