# Write skew and phantoms fail, even where a scan is pruned to nothing or answered from zone maps.
# shows: <waiting
# shows: could not serialize access due to read/write dependencies

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session first
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step read_row1 { SELECT * FROM accounts WHERE id = 8; }
step total1 { SELECT count(*), sum(balance) FROM accounts WHERE id >= 5; }
step read_gap1 { SELECT * FROM accounts WHERE id = 20; }
step update1 { UPDATE accounts SET balance = 0 WHERE id = 1; }
step delete1 { DELETE FROM accounts WHERE id <= 4; }
step insert1 { INSERT INTO accounts VALUES (-20, 0); }
step load1 { INSERT INTO accounts SELECT generate_series(-1100, -1), 0; }
step commit1 { COMMIT; }

session second
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step read_row2 { SELECT * FROM accounts WHERE id = 1; }
step total2 { SELECT count(*) FROM accounts; }
step read_gap2 { SELECT * FROM accounts WHERE id = -20; }
step update2 { UPDATE accounts SET balance = 0 WHERE id = 8; }
step delete2 { DELETE FROM accounts WHERE id = 8; }
step insert2 { INSERT INTO accounts VALUES (20, 0); }
step claim2 { INSERT INTO accounts VALUES (-20, 2); }
step commit2 { COMMIT; }

session observer
step check { SELECT count(*), sum(balance) FROM accounts; }
step report { BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY; SELECT sum(balance) FROM accounts; COMMIT; }

# Reads come first, so the writes must find their locks.
permutation [read_row1 total1] read_row2 [update1 delete1] [update2 delete2] commit1 commit2 check
permutation read_gap1 [read_gap2 total2] [insert1 load1] insert2 commit1 commit2 check
# Writes come first, so the reads must notice versions that they cannot see.
permutation [update1 delete1] delete2 [read_row1 total1] [read_row2 total2] commit1 commit2 check
permutation [insert1 load1] insert2 read_gap1 [read_gap2 total2] commit1 commit2 check
# A key that was seen to be free is not reported as a duplicate.
permutation read_gap1 read_gap2 insert1 claim2 commit1 commit2 check
# A cycle that only a reader closes.
permutation total1 update2 commit2 report update1 commit1 check
# Dependencies in one direction are no cycle.
permutation total1 update2 commit1 commit2 check
permutation total1 total2 update2 commit2 total1 commit1 check
