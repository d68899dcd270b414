-- Triggers see the right old and new rows.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int, word text);
CREATE TABLE log (event text, old text, new text);
CREATE FUNCTION record_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO log VALUES (concat_ws(' ', TG_NAME, TG_OP), OLD, NEW);
    RETURN coalesce(NEW, OLD);
END $$;
CREATE FUNCTION adjust() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.word := upper(NEW.word);
    RETURN CASE WHEN coalesce(OLD.id, NEW.id) % 50 = 0 THEN NULL
                WHEN TG_OP = 'DELETE' THEN OLD ELSE NEW END;
END $$;
CREATE FUNCTION record_statement() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    before text;
    after text;
BEGIN
    IF TG_OP <> 'INSERT' THEN SELECT sum(id) || ' ' || max(word) INTO before FROM old_rows; END IF;
    IF TG_OP <> 'DELETE' THEN SELECT sum(id) || ' ' || max(word) INTO after FROM new_rows; END IF;
    INSERT INTO log VALUES ('statement ' || TG_OP, before, after);
    RETURN NULL;
END $$;
CREATE VIEW events AS
SELECT event, count(*), min(old) AS old, max(new) AS new FROM log GROUP BY event ORDER BY event;

-- Transition tables alone must see every deleted row.
CREATE TRIGGER added AFTER INSERT ON t REFERENCING NEW TABLE AS new_rows
EXECUTE FUNCTION record_statement();
CREATE TRIGGER changed AFTER UPDATE ON t REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
EXECUTE FUNCTION record_statement();
CREATE TRIGGER removed AFTER DELETE ON t REFERENCING OLD TABLE AS old_rows
EXECUTE FUNCTION record_statement();
INSERT INTO t SELECT g, 'w' || g FROM generate_series(1, 350) AS g;
UPDATE t SET id = id + 1000 WHERE id > 340;
DELETE FROM t WHERE id <= 100;
TABLE events;

TRUNCATE log;
CREATE TRIGGER adjusting BEFORE INSERT OR UPDATE OR DELETE ON t
FOR EACH ROW EXECUTE FUNCTION adjust();
CREATE TRIGGER after_row AFTER INSERT OR UPDATE OR DELETE ON t
FOR EACH ROW EXECUTE FUNCTION record_row();
INSERT INTO t SELECT g, 'x' || g FROM generate_series(401, 650) AS g;
COPY t FROM stdin;
700	skipped
701	copied
\.
UPDATE t SET word = word || 'u' WHERE id BETWEEN 290 AND 420;
DELETE FROM t WHERE id <= 200;
TABLE events;
SELECT digest('TABLE t'), digest('TABLE log');
DROP TRIGGER adjusting ON t;
DROP TRIGGER after_row ON t;

-- Deferred triggers fetch versions that have since been replaced, deleted and sealed.
TRUNCATE log;
CREATE CONSTRAINT TRIGGER deferred AFTER INSERT OR UPDATE OR DELETE ON t INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION record_row();
BEGIN;
INSERT INTO t VALUES (0, 'first');
UPDATE t SET word = 'second' WHERE id IN (0, 201);
DELETE FROM t WHERE id IN (0, 202);
CALL upkeep('seal', 't');
CALL upkeep('compact', 't');
COMMIT;
SELECT * FROM log WHERE event LIKE 'deferred%' ORDER BY 1, 2;

-- A statement trigger reads and changes its own table.
CREATE TABLE queue AS SELECT generate_series(1, 250) AS id;
CREATE FUNCTION refill() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN INSERT INTO queue SELECT -count(*) FROM queue; RETURN NULL; END';
CREATE TRIGGER refill_before BEFORE DELETE ON queue EXECUTE FUNCTION refill();
CREATE TRIGGER refill_after AFTER DELETE ON queue EXECUTE FUNCTION refill();
DELETE FROM queue WHERE id < 250;
SELECT * FROM queue ORDER BY id;

\i sql/include/end.sql
