-- +goose Up

-- A row has the secrets that outlive a rotation, encrypted under the data key that `id` names. With no data key, `id` is empty
-- and they are in the clear.
CREATE TABLE keyring (
    id      text COLLATE "C" PRIMARY KEY,
    secrets bytea NOT NULL
);

-- A digest that an earlier release stored may give way, once, to its keyed form, which begins with `k`.
DROP TRIGGER one_write_per_id ON writes;
CREATE TRIGGER one_write_per_id AFTER UPDATE OF task, digest ON writes FOR EACH ROW
    WHEN (NEW.task <> OLD.task OR NEW.digest <> OLD.digest AND (OLD.digest ^@ 'k' OR NOT NEW.digest ^@ 'k'))
    EXECUTE FUNCTION refuse('an id stands for one write, and its parameters never change');
