-- Foreign keys among snowprune tables, and to and from heap.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE parent (id int PRIMARY KEY, note text);
CREATE TABLE plain_parent (id int PRIMARY KEY) USING heap;
INSERT INTO parent SELECT generate_series(1, 250);
INSERT INTO plain_parent SELECT generate_series(1, 250);
CREATE TABLE child (id int REFERENCES parent ON UPDATE CASCADE ON DELETE CASCADE,
                    plain int REFERENCES plain_parent ON DELETE SET NULL);
CREATE TABLE plain_child (id int REFERENCES parent) USING heap;
INSERT INTO child SELECT 1 + g % 200, 1 + g % 7 FROM generate_series(1, 450) AS g;
INSERT INTO plain_child VALUES (250);
INSERT INTO child VALUES (251, 1);
INSERT INTO child SELECT 1, g FROM generate_series(1, 251) AS g;
INSERT INTO plain_child VALUES (251);
DELETE FROM parent WHERE id > 200;
UPDATE parent SET id = 999 WHERE id = 250;
UPDATE parent SET note = 'the key stays';
UPDATE parent SET id = -id WHERE id <= 50;
DELETE FROM parent WHERE id BETWEEN 101 AND 200;
DELETE FROM plain_parent WHERE id = 3;
SELECT count(*), sum(id), count(plain) FROM child;

-- Updating a row of this transaction must not lose its pending check.
CREATE TABLE late (id int REFERENCES parent DEFERRABLE INITIALLY DEFERRED, note text);
BEGIN;
INSERT INTO late VALUES (500);
UPDATE late SET note = 'changed';
COMMIT;
BEGIN;
INSERT INTO late VALUES (500), (501);
INSERT INTO parent VALUES (500);
DELETE FROM late WHERE id = 501;
COMMIT;
TABLE late;

-- Rows may refer to later rows of their own statement.
CREATE TABLE chain (id int PRIMARY KEY, next int REFERENCES chain ON DELETE CASCADE);
INSERT INTO chain SELECT g, nullif(g + 1, 151) FROM generate_series(1, 150) AS g;
DELETE FROM chain WHERE id = 120;
SELECT count(*), min(id) FROM chain;
ALTER TABLE chain ADD CONSTRAINT in_parent FOREIGN KEY (id) REFERENCES parent NOT VALID;
DELETE FROM chain WHERE id < 150;
ALTER TABLE chain VALIDATE CONSTRAINT in_parent;
INSERT INTO parent VALUES (150);
ALTER TABLE chain VALIDATE CONSTRAINT in_parent;
TRUNCATE parent CASCADE;
SELECT count(*) FROM child;

\i sql/include/end.sql
