BEGIN TRANSACTION;
CREATE TABLE ctl_queue (
    format integer NOT NULL,
    name   text NOT NULL,
    paused integer NOT NULL DEFAULT 0
  );
INSERT INTO "ctl_queue" VALUES(1,'1g9l10hrnzy',0);
CREATE TABLE ctl_tally (
    minute bigint NOT NULL,
    status text NOT NULL,
    writer integer NOT NULL DEFAULT 0,
    count  bigint NOT NULL,
    PRIMARY KEY (minute, status, writer)
  );
INSERT INTO "ctl_tally" VALUES(29986367,'completed',0,1);
CREATE TABLE ctl_workers (
    id          text PRIMARY KEY,
    identity    text NOT NULL,
    lease_until bigint NOT NULL,
    accepting   integer NOT NULL,
    revoked     integer NOT NULL DEFAULT 0
  );
CREATE TABLE jobs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    type          text,
    status        text NOT NULL DEFAULT 'pending'
                  CHECK (status = 'pending' OR status = 'processing' OR status = 'completed' OR status = 'failed'),
    priority      integer NOT NULL DEFAULT 0,
    attempts      integer NOT NULL DEFAULT 0,
    max_attempts  integer,
    timeout_ms    bigint,
    key           text,
    after_id      bigint,
    created_at    bigint NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)),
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
INSERT INTO "jobs" VALUES(1,'note','completed',0,1,NULL,NULL,NULL,NULL,1799182066864,NULL,1799182066962,1799182066980,0,NULL,NULL,0,0,0,0,NULL,NULL,NULL,'{"n":1}');
INSERT INTO "jobs" VALUES(2,'note','pending',0,0,NULL,NULL,'k',NULL,1799182067056,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,0,NULL,NULL,NULL,'{"n":2}');
INSERT INTO "jobs" VALUES(3,'note','pending',1,0,NULL,NULL,NULL,2,1799182067284,NULL,NULL,NULL,NULL,NULL,NULL,0,1,0,0,NULL,NULL,NULL,'{"n":3}');
CREATE INDEX ctl_jobs_status ON jobs (status, id);
CREATE INDEX ctl_jobs_ready ON jobs (priority DESC, id) WHERE status = 'pending' AND run_at IS NULL AND blocked = 0;
CREATE INDEX ctl_jobs_delayed ON jobs (run_at) WHERE run_at IS NOT NULL;
CREATE INDEX ctl_jobs_blocked ON jobs (after_id) WHERE blocked = 1;
CREATE INDEX ctl_jobs_key ON jobs (key) WHERE key IS NOT NULL AND status = 'pending';
CREATE INDEX ctl_jobs_finished ON jobs (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX ctl_jobs_environment ON jobs (environment) WHERE environment IS NOT NULL;
CREATE TRIGGER ctl_tally_insert AFTER INSERT ON jobs WHEN (new.status = 'completed' OR new.status = 'failed') BEGIN
    INSERT INTO ctl_tally (minute, status, count) VALUES (coalesce(new.finished_at, new.created_at) / 60000, new.status, 1)
    ON CONFLICT (minute, status, writer) DO UPDATE SET count = count + excluded.count;
  END;
CREATE TRIGGER ctl_tally_enter AFTER UPDATE OF status, finished_at, created_at ON jobs WHEN (new.status = 'completed' OR new.status = 'failed') BEGIN
    INSERT INTO ctl_tally (minute, status, count) VALUES (coalesce(new.finished_at, new.created_at) / 60000, new.status, 1)
    ON CONFLICT (minute, status, writer) DO UPDATE SET count = count + excluded.count;
  END;
CREATE TRIGGER ctl_tally_leave AFTER UPDATE OF status, finished_at, created_at ON jobs WHEN (old.status = 'completed' OR old.status = 'failed') BEGIN
    INSERT INTO ctl_tally (minute, status, count) VALUES (coalesce(old.finished_at, old.created_at) / 60000, old.status, -1)
    ON CONFLICT (minute, status, writer) DO UPDATE SET count = count + excluded.count;
  END;
CREATE TRIGGER ctl_tally_delete AFTER DELETE ON jobs WHEN (old.status = 'completed' OR old.status = 'failed') BEGIN
    INSERT INTO ctl_tally (minute, status, count) VALUES (coalesce(old.finished_at, old.created_at) / 60000, old.status, -1)
    ON CONFLICT (minute, status, writer) DO UPDATE SET count = count + excluded.count;
  END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',3);
COMMIT;
