# A row that moves to another declarative partition cannot be followed there.
# shows: <waiting
# shows: already moved to another partition

setup
{
    CREATE TABLE tickets (id integer, state text, PRIMARY KEY (id, state)) PARTITION BY LIST (state);
    CREATE TABLE open_tickets PARTITION OF tickets FOR VALUES IN ('open');
    CREATE TABLE closed_tickets PARTITION OF tickets FOR VALUES IN ('closed');
    INSERT INTO tickets VALUES (1, 'open'), (2, 'open'), (3, 'closed');
    CALL settle('open_tickets');
    CALL settle('closed_tickets');
}
teardown { CALL verify_tables(); DROP TABLE tickets; }

session first
setup { BEGIN; }
step move1 { UPDATE tickets SET state = 'closed' WHERE id = 1; }
step touch1 { UPDATE tickets SET id = id WHERE id = 1; }
step renumber1 { UPDATE tickets SET id = 0 WHERE id = 1; }
step delete1 { DELETE FROM tickets WHERE id = 1; }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session second
step move2 { UPDATE tickets SET state = 'closed', id = id + 10 WHERE id <= 1; }
step update2 { UPDATE tickets SET id = 5 WHERE id = 1; }
step delete2 { DELETE FROM tickets WHERE id = 1; }
step key_share2 { SELECT * FROM tickets WHERE id = 1 FOR KEY SHARE; }

session observer
step check { SELECT tableoid::regclass, * FROM tickets ORDER BY id; }

permutation move1 [move2 update2 delete2 key_share2] [commit1 abort1] check
permutation touch1 move1 [update2 delete2 key_share2] commit1 check
permutation [renumber1 delete1] move2 commit1 check
