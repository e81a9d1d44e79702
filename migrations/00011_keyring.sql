-- +goose Up

-- A row has the secrets that outlive a rotation, encrypted under the data key that `id` names. With no data key, `id` is empty
-- and they are in the clear.
CREATE TABLE keyring (
    id      text COLLATE "C" PRIMARY KEY,
    secrets bytea NOT NULL
);

-- The tasks in which an earlier release has stored the plain hash of a request with redacted values. The guard keys those
-- digests, and removes the row. This comes before the statements that lock `writes`, because it reads all of them.
CREATE TABLE unkeyed_tasks (
    tenant text COLLATE "C" NOT NULL,
    task   text COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, task)
);
INSERT INTO unkeyed_tasks SELECT DISTINCT tenant, task FROM writes
WHERE strpos(body::text, '"redacted":true') > 0 OR strpos(body::text, '"mode":"report"') > 0 AND strpos(evidence::text, '[redacted]') > 0;

-- A digest that an earlier release stored may give way, once, to its keyed form, which begins with `k`.
DROP TRIGGER one_write_per_id ON writes;
CREATE TRIGGER one_write_per_id AFTER UPDATE OF task, digest ON writes FOR EACH ROW
    WHEN (NEW.task <> OLD.task OR NEW.digest <> OLD.digest AND (OLD.digest ^@ 'k' OR NOT NEW.digest ^@ 'k'))
    EXECUTE FUNCTION refuse('an id stands for one write, and its parameters never change');

-- `holder` says who can read a write's redacted input, while that is held. Other replicas leave the write alone.
ALTER TABLE writes ADD COLUMN holder text;
