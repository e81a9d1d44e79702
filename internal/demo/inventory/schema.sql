CREATE SEQUENCE IF NOT EXISTS reservation_numbers START 71;
CREATE SEQUENCE IF NOT EXISTS notice_numbers;
-- One sequence for all reservations, so no version ever comes back.
CREATE SEQUENCE IF NOT EXISTS versions START 18;

CREATE TABLE IF NOT EXISTS stock (
    one  boolean PRIMARY KEY DEFAULT true CHECK (one),
    free bigint NOT NULL CHECK (free >= 0)
);

CREATE TABLE IF NOT EXISTS reservations (
    id    text PRIMARY KEY DEFAULT 'RES-' || nextval('reservation_numbers'),
    task  text NOT NULL,
    qty   bigint NOT NULL CHECK (qty > 0),
    note  text NOT NULL,
    state text NOT NULL CHECK (state IN ('reserved', 'cancelled')),
    etag  text NOT NULL DEFAULT '"res-v' || nextval('versions') || '"'
);

CREATE TABLE IF NOT EXISTS notices (
    id   text PRIMARY KEY DEFAULT 'NOTICE-' || nextval('notice_numbers'),
    text text NOT NULL
);

CREATE TABLE IF NOT EXISTS effects (
    seq            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at             timestamptz NOT NULL DEFAULT clock_timestamp(),
    who            text NOT NULL,
    request_id     text NOT NULL,
    forward_id     text NOT NULL,
    object         text NOT NULL,
    kind           text NOT NULL,
    if_match       text NOT NULL,
    version_before text NOT NULL,
    version_after  text NOT NULL,
    before         jsonb NOT NULL,
    after          jsonb NOT NULL,
    text           text NOT NULL
);

CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE EXCEPTION 'the effect log is append-only'; END $$;

CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON effects EXECUTE FUNCTION refuse_change();
