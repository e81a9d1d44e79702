-- +goose Up

-- A row is a saga's definition, or the part of a connector that reads a write's answers, under the SHA-256 that tasks and
-- writes name it by. It is a file's text and no caller's, so tenants share it. Rows stay: there is one for each version of a file.
CREATE TABLE definitions (
    hash text COLLATE "C" PRIMARY KEY,
    body json NOT NULL
);

-- PostgreSQL's own compression takes several times as long for a large record. This rewrites no row.
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE tasks ALTER body SET COMPRESSION lz4;
    ALTER TABLE writes ALTER body SET COMPRESSION lz4, ALTER large SET COMPRESSION lz4, ALTER evidence SET COMPRESSION lz4;
    ALTER TABLE handoffs ALTER body SET COMPRESSION lz4;
    ALTER TABLE events ALTER body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN -- the server was built without it
END $$;
-- +goose StatementEnd
