# A key-share lock guards the row's later versions too, whichever of lock and update came first.
# shows: <waiting
# shows: could not serialize access

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session locker
step begin1 { BEGIN; }
step snapshot1 { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM accounts; }
step key_share1 { SELECT * FROM accounts WHERE id = 1 FOR KEY SHARE; }
step commit1 { COMMIT; }

session writer
setup { BEGIN; }
step update2 { UPDATE accounts SET balance = balance + 1 WHERE id = 1; }
step update_all2 { UPDATE accounts SET balance = balance + 1; }
step rekey2 { UPDATE accounts SET id = 11 WHERE id = 1; }
step delete2 { DELETE FROM accounts WHERE id = 1; }
step commit2 { COMMIT; }
step abort2 { ROLLBACK; }

session remover
step delete3 { DELETE FROM accounts WHERE id = 1; }
step rekey3 { UPDATE accounts SET id = 13 WHERE id = 1; }

session observer
step check { SELECT * FROM accounts ORDER BY id; }

permutation begin1 key_share1 [update2 update_all2] update2 [commit2 abort2] [delete3 rekey3] commit1 check
permutation begin1 [update2 update_all2] update2 key_share1 [commit2 abort2] [delete3 rekey3] commit1 check
permutation begin1 update2 key_share1 [rekey2 delete2] commit1 commit2 check
permutation begin1 update2 [rekey2 delete2] key_share1 [commit2 abort2] commit1 check
permutation snapshot1 update2 [update2 rekey2 delete2] commit2 key_share1 delete3 commit1 check
