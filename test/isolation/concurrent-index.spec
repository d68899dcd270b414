# An index built CONCURRENTLY holds the changes made before and during each of its phases.
# shows: <waiting
# shows: could not create unique index

setup { CALL create_accounts(); }
teardown { CALL verify_tables(); DROP TABLE accounts; }

session early
setup { BEGIN; }
step update1 { UPDATE accounts SET balance = balance + 1 WHERE id <= 4; }
step delete1 { DELETE FROM accounts WHERE id <= 4; }
step load1 { INSERT INTO accounts SELECT id, -id FROM generate_series(101, 1200) AS id; }
step duplicate1 { INSERT INTO accounts VALUES (11, 700); }
step commit1 { COMMIT; }

# Begins during the first wait, so the build misses its rows and validation must add them.
session late
step write2 { BEGIN; UPDATE accounts SET balance = 5 WHERE id = 8; INSERT INTO accounts VALUES (9, 9); }
step commit2 { COMMIT; }
step abort2 { ROLLBACK; }

session builder
step create { CREATE UNIQUE INDEX CONCURRENTLY ON accounts (balance); }
step reindex { REINDEX TABLE CONCURRENTLY accounts; }

session observer
step check
{
    SELECT count(*), sum(id) FROM accounts WHERE balance > -5000
    UNION ALL SELECT count(*), sum(balance) FROM accounts WHERE id > 0 ORDER BY 1, 2;
}

permutation [update1 delete1 load1] [create reindex] write2 commit1 [commit2 abort2] check
permutation duplicate1 create commit1 check
