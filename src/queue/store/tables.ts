// What format 1 has in common on both databases. docs/queue.md describes the columns.

export const tablesOfFormat1 = ({ id, now }: { id: string; now: string }) => `
  CREATE TABLE jobs (
    id            ${id},
    type          text,
    status        text NOT NULL DEFAULT 'pending'
                  CHECK (status = 'pending' OR status = 'processing' OR status = 'completed' OR status = 'failed'),
    priority      integer NOT NULL DEFAULT 0,
    attempts      integer NOT NULL DEFAULT 0,
    max_attempts  integer,
    timeout_ms    bigint,
    key           text,
    after_id      bigint,
    created_at    bigint NOT NULL DEFAULT (${now}),
    run_at        bigint,                       -- set while a delay or a backoff lasts
    started_at    bigint,
    finished_at   bigint,
    exit_code     integer,
    host          text,
    worker        text,                         -- set while it is processing
    losses        integer NOT NULL DEFAULT 0,   -- how many workers died holding it
    blocked       integer NOT NULL DEFAULT 0,   -- after_id has not completed
    awaited       integer NOT NULL DEFAULT 0,   -- it is some job's after_id
    cancelled     integer NOT NULL DEFAULT 0,   -- its worker is to stop it
    environment   text,
    error_message text,
    command       text,
    payload       text,
    CONSTRAINT a_job_has_a_type_or_a_command CHECK ((type IS NULL) <> (command IS NULL))
  );
  CREATE INDEX ctl_jobs_status ON jobs (status, id);
  CREATE INDEX ctl_jobs_ready ON jobs (priority DESC, id) WHERE status = 'pending' AND run_at IS NULL AND blocked = 0;
  CREATE INDEX ctl_jobs_delayed ON jobs (run_at) WHERE run_at IS NOT NULL;
  CREATE INDEX ctl_jobs_blocked ON jobs (after_id) WHERE blocked = 1;
  CREATE INDEX ctl_jobs_key ON jobs (key) WHERE key IS NOT NULL AND status = 'pending';
  CREATE INDEX ctl_jobs_finished ON jobs (finished_at) WHERE finished_at IS NOT NULL;
  CREATE INDEX ctl_jobs_environment ON jobs (environment) WHERE environment IS NOT NULL;

  CREATE TABLE ctl_queue (
    format integer NOT NULL,
    name   text NOT NULL,
    paused integer NOT NULL DEFAULT 0
  );

  CREATE TABLE ctl_workers (
    id          text PRIMARY KEY,
    identity    text NOT NULL,
    lease_until bigint NOT NULL,
    accepting   integer NOT NULL,
    revoked     integer NOT NULL DEFAULT 0
  );

  -- Finished jobs by the minute, kept by triggers, so that counting them reads no job.
  CREATE TABLE ctl_tally (
    minute bigint NOT NULL,
    status text NOT NULL,
    writer integer NOT NULL DEFAULT 0,
    count  bigint NOT NULL,
    PRIMARY KEY (minute, status, writer)
  );`;

export const minuteOf = (row: string) => `coalesce(${row}.finished_at, ${row}.created_at) / 60000`;

export const isFinished = (row: string) => `(${row}.status = 'completed' OR ${row}.status = 'failed')`;
