-- +goose Up

-- `owner_groups` are those of a task's owner when it made the task. A grant with `tasks: group` goes by them.
ALTER TABLE tasks ADD COLUMN owner_groups text[];

-- `labels` has a digest of each of an action's metadata, and of its `on_behalf_of`.
ALTER TABLE writes ADD COLUMN labels text[];
CREATE INDEX writes_labels ON writes USING gin (labels) WHERE labels IS NOT NULL;

-- `released_at` is when an action last stopped being held. Its age counts from then.
ALTER TABLE writes ADD COLUMN released_at timestamptz;

ALTER TABLE passes ADD COLUMN claims json;

-- A row is what one write added to one of its subject's meters. `total` runs over the meter's rows, so that what is in
-- use takes two probes however many rows there are. A charge with no `maximum` is never refused.
CREATE TABLE charges (
    tenant     text COLLATE "C" NOT NULL,
    subject    text COLLATE "C" NOT NULL,
    meter      text COLLATE "C" NOT NULL,
    n          bigint NOT NULL,
    amount     numeric NOT NULL CHECK (amount >= 0),
    total      numeric NOT NULL,
    maximum    numeric,
    at         timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (tenant, subject, meter, n)
);

-- The lock makes a subject's commits take turns, and each statement after it sees those before. If one did not, its `n`
-- would be taken. The refusal's detail is the meter, and the seconds until the charge would fit.
-- +goose StatementBegin
CREATE FUNCTION charge() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = '1s' AS $$
DECLARE
    newest charges;
    oldest charges;
    fits_at timestamptz;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext(NEW.tenant), hashtext(NEW.subject));
    SELECT * INTO newest FROM charges c WHERE (c.tenant, c.subject, c.meter) = (NEW.tenant, NEW.subject, NEW.meter) ORDER BY n DESC LIMIT 1;
    SELECT * INTO oldest FROM charges c WHERE (c.tenant, c.subject, c.meter) = (NEW.tenant, NEW.subject, NEW.meter) AND c.expires_at > NEW.at ORDER BY n LIMIT 1;
    NEW.n := coalesce(newest.n, 0) + 1;
    NEW.total := coalesce(newest.total, 0) + NEW.amount;
    NEW.expires_at := greatest(NEW.expires_at, newest.expires_at);
    IF coalesce(NEW.total - oldest.total + oldest.amount, NEW.amount) > NEW.maximum THEN
        SELECT expires_at INTO fits_at FROM charges c
        WHERE (c.tenant, c.subject, c.meter) = (NEW.tenant, NEW.subject, NEW.meter) AND c.n >= oldest.n AND NEW.total - c.total <= NEW.maximum ORDER BY n LIMIT 1;
        RAISE check_violation USING MESSAGE = 'a charge is over its limit', CONSTRAINT = 'within_limit',
            DETAIL = NEW.meter || ' ' || extract(epoch FROM coalesce(fits_at, NEW.expires_at) - NEW.at);
    END IF;
    DELETE FROM charges c WHERE (c.tenant, c.subject, c.meter) = (NEW.tenant, NEW.subject, NEW.meter) AND c.n < coalesce(oldest.n, NEW.n);
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER within_limit BEFORE INSERT ON charges FOR EACH ROW EXECUTE FUNCTION charge();
