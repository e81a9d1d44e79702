-- +goose Up

-- A batch's preview is a job. While it has work, `due` is when its lease ends, and `lease` names who has that.
CREATE TABLE previews (
    tenant     text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    agent      text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL,
    -- `selection` fingerprints the actions of its window, and `size` counts them.
    selection  text NOT NULL,
    size       integer NOT NULL,
    tasks      integer NOT NULL,
    -- `previewed` counts the parts that are done, in the first pass.
    previewed  integer NOT NULL DEFAULT 0,
    digest     text COLLATE "C",
    due        timestamptz,
    lease      text,
    body       json NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX previews_due ON previews (due) WHERE due IS NOT NULL;
CREATE INDEX previews_digest ON previews (tenant, digest) WHERE digest IS NOT NULL;
CREATE INDEX previews_age ON previews (created_at);

-- A part is one task's share. `n` counts from the task with the newest write.
CREATE TABLE preview_parts (
    tenant   text COLLATE "C" NOT NULL,
    preview  text COLLATE "C" NOT NULL,
    n        integer NOT NULL,
    task     text COLLATE "C" NOT NULL,
    selected text[] NOT NULL,
    pending  boolean NOT NULL DEFAULT true,
    troubled boolean NOT NULL DEFAULT false,
    -- `assumes` are other tasks' actions whose undo it takes to go through, and `stuck` are its own that will not.
    assumes  text[] NOT NULL DEFAULT '{}',
    stuck    text[] NOT NULL DEFAULT '{}',
    outlooks json,
    -- `shown` is the answer, and `details` the part of it that an erasure removes.
    shown    json,
    details  json,
    -- A batch starts as a copy of these.
    listed   text[] NOT NULL DEFAULT '{}',
    revision bigint NOT NULL DEFAULT 0,
    plan     json,
    tally    json,
    PRIMARY KEY (tenant, preview, n),
    FOREIGN KEY (tenant, preview) REFERENCES previews ON DELETE CASCADE
);
CREATE INDEX preview_parts_task ON preview_parts (task);
CREATE INDEX preview_parts_troubled ON preview_parts (tenant, preview, n) WHERE troubled;

-- `tally` is the sum of its parts'. It is null while they are still in `body`, where earlier releases keep them.
ALTER TABLE batches ADD COLUMN lease text, ADD COLUMN control text NOT NULL DEFAULT '', ADD COLUMN tally json;

CREATE TABLE batch_parts (
    tenant   text COLLATE "C" NOT NULL,
    batch    text COLLATE "C" NOT NULL,
    n        integer NOT NULL,
    task     text COLLATE "C" NOT NULL,
    actions  text[] NOT NULL,
    -- `plan` is what the preview showed. It is null in an earlier release's batch.
    plan     json,
    turn     text COLLATE "C" NOT NULL,
    refusal  text NOT NULL DEFAULT '',
    -- `tally` counts its results as of the task's `revision`. The rest are copies for indexes.
    revision bigint NOT NULL,
    tally    json,
    watched  boolean NOT NULL,
    moving   boolean NOT NULL DEFAULT false,
    troubled boolean NOT NULL DEFAULT false,
    PRIMARY KEY (tenant, batch, n)
) WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX batch_parts_task ON batch_parts (task);
CREATE INDEX batch_parts_waiting ON batch_parts (tenant, batch, n) WHERE turn = 'waiting';
CREATE INDEX batch_parts_taken ON batch_parts (tenant, batch, n) WHERE turn = 'taken';
CREATE INDEX batch_parts_watched ON batch_parts (tenant, batch, n) WHERE watched;
CREATE INDEX batch_parts_moving ON batch_parts (tenant, batch, n) WHERE moving;
CREATE INDEX batch_parts_troubled ON batch_parts (tenant, batch, n) WHERE troubled;
