# EvalPlanQual: after a wait, READ COMMITTED tests the newest version against the whole statement.
# shows: <waiting
# shows: already modified by an operation triggered by the current command

setup
{
    CALL create_accounts();
    CREATE FUNCTION touch(integer) RETURNS void LANGUAGE sql
    AS 'UPDATE accounts SET balance = balance + 1 WHERE id = $1';
}
teardown { CALL verify_tables(); DROP FUNCTION touch; DROP TABLE accounts; }

session first
setup { BEGIN; }
step still_matches { UPDATE accounts SET balance = 250 WHERE id = 2; }
step no_longer_matches { UPDATE accounts SET balance = 9000 WHERE id = 2; }
step long_chain
{
    UPDATE accounts SET balance = 9000;
    UPDATE accounts SET id = 12 WHERE id = 2;
    UPDATE accounts SET balance = 20 * id;
}
step chain_to_nothing { UPDATE accounts SET balance = 1 WHERE id = 2; DELETE FROM accounts WHERE id = 2; }
step commit1 { COMMIT; }

session second
step update2 { UPDATE accounts SET balance = balance + 1 WHERE balance < 700; }
step delete2 { DELETE FROM accounts WHERE balance < 700; }
step lock2 { SELECT * FROM accounts WHERE balance BETWEEN 200 AND 300 ORDER BY id FOR UPDATE; }
step join2
{
    UPDATE accounts SET balance = accounts.balance + other.balance FROM accounts AS other
    WHERE other.id = accounts.id + 1 AND accounts.balance < 400;
}
step lock_join2
{
    SELECT * FROM accounts JOIN accounts AS other USING (id)
    WHERE accounts.balance < 400 ORDER BY id FOR SHARE OF accounts;
}
step nested2
{
    UPDATE accounts SET balance = balance + 1
    WHERE id = 2 AND EXISTS (SELECT FROM accounts AS other WHERE other.id = accounts.id + 1 FOR UPDATE);
}
step twice2
{
    WITH touched AS (UPDATE accounts SET balance = 0 WHERE id = 2 RETURNING id, touch(id))
    UPDATE accounts SET balance = 5 FROM touched WHERE accounts.id = touched.id;
}
step merge2
{
    MERGE INTO accounts USING (VALUES (2), (3)) AS source (id) ON accounts.id = source.id
    WHEN MATCHED AND balance > 1000 THEN DELETE
    WHEN MATCHED THEN UPDATE SET balance = balance + 1
    WHEN NOT MATCHED THEN INSERT VALUES (source.id, 0);
}

session observer
step check { SELECT * FROM accounts ORDER BY id; }

permutation [still_matches no_longer_matches long_chain chain_to_nothing]
    [update2 delete2 lock2 join2 lock_join2 nested2 twice2 merge2] commit1 check
