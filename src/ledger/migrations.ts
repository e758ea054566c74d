/** Entry N takes the ledger from format N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS = [
  `
  CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    children INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL DEFAULT 0,
    cost REAL NOT NULL DEFAULT 0,
    approves_by_hand INTEGER NOT NULL DEFAULT 0,
    calling_tools INTEGER NOT NULL DEFAULT 0
  );

  CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    parent_id TEXT,
    workspace TEXT NOT NULL,
    label TEXT NOT NULL,
    status TEXT NOT NULL,
    host TEXT,
    auto_resume INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    tokens INTEGER NOT NULL DEFAULT 0,
    cost REAL NOT NULL DEFAULT 0,
    unpriced INTEGER NOT NULL DEFAULT 0,
    progress TEXT NOT NULL,
    spec TEXT NOT NULL
  );
  CREATE INDEX runs_by_conversation ON runs (conversation);
  CREATE INDEX runs_by_parent ON runs (parent_id) WHERE parent_id IS NOT NULL;
  CREATE INDEX runs_by_host ON runs (host) WHERE host IS NOT NULL;

  CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    detail TEXT NOT NULL
  );
  CREATE INDEX events_by_run ON events (run_id);

  CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    body TEXT NOT NULL
  );
  CREATE INDEX messages_by_run ON messages (run_id);

  CREATE TABLE orders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    kind TEXT NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX orders_by_run ON orders (run_id);

  CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    recipient TEXT NOT NULL,
    kind TEXT NOT NULL,
    push INTEGER NOT NULL,
    state TEXT NOT NULL,
    receipt TEXT,
    report TEXT
  );
  CREATE INDEX notices_by_recipient ON notices (recipient, state);
  CREATE INDEX notices_by_run ON notices (run_id);
  `,
  `
  CREATE TABLE claims (
    path TEXT NOT NULL,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    PRIMARY KEY (path, run_id)
  ) WITHOUT ROWID;
  CREATE INDEX claims_by_run ON claims (run_id);

  CREATE TABLE workflows (
    run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    plan TEXT NOT NULL
  );

  CREATE TABLE jobs (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    step TEXT NOT NULL,
    round INTEGER NOT NULL,
    position INTEGER NOT NULL,
    state TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (run_id, step, round, position)
  );

  CREATE TABLE waits (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL,
    waiter TEXT NOT NULL,
    run_ids TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at INTEGER
  );
  CREATE INDEX waits_by_conversation ON waits (conversation);
  `,
  `
  CREATE INDEX runs_by_update ON runs (workspace, updated_at);
  CREATE INDEX runs_by_label ON runs (workspace, label COLLATE NOCASE, (parent_id IS NULL));
  CREATE INDEX runs_changing ON runs (workspace, updated_at)
    WHERE instr(progress, '"changes":') OR instr(progress, '"worktree":');
  CREATE INDEX runs_unsettled ON runs (workspace)
    WHERE instr(progress, '"state":"unmerged"') OR instr(progress, '"undone":true')
      OR instr(progress, 'Left running, until') OR (auto_resume AND status = 'interrupted');

  CREATE TABLE shares (
    holder TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    host TEXT NOT NULL,
    places INTEGER NOT NULL,
    tokens REAL NOT NULL,
    cost REAL NOT NULL
  );
  `,
  `
  CREATE TABLE unanswered (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    digest TEXT NOT NULL,
    id TEXT NOT NULL,
    top_id TEXT NOT NULL,
    is_told INTEGER NOT NULL,
    PRIMARY KEY (run_id, digest)
  ) WITHOUT ROWID;
  `,
];
