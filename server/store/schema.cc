#include "store/schema.h"

#include <array>

namespace understudy::store {
namespace {

// A migration that has been released never changes. docs/code.md says what SQL both databases take.
// Statements end at a semicolon, so comments hold none. Times are microseconds since 1970, and 0 is "not yet".
constexpr std::array kMigrations = {R"sql(
CREATE TABLE schema_version (
  version BIGINT NOT NULL,
  founded BIGINT NOT NULL  -- Tells this store, and its backups, from others.
);
INSERT INTO schema_version VALUES (0, 0);

-- A name has one row of kind 0, its token, and one for each session and sign-in link.
CREATE TABLE tokens (
  digest BLOB PRIMARY KEY,
  name TEXT NOT NULL,
  kind BIGINT NOT NULL,
  role BIGINT NOT NULL,  -- A Token.Role.
  subject TEXT NOT NULL,
  created BIGINT NOT NULL,
  expires BIGINT NOT NULL
);
CREATE UNIQUE INDEX one_token_a_name ON tokens (name) WHERE kind = 0;
CREATE INDEX tokens_by_name ON tokens (name);
CREATE INDEX tokens_by_expiry ON tokens (expires);
CREATE TABLE token_generation (generation BIGINT NOT NULL);
INSERT INTO token_generation VALUES (0);

CREATE TABLE authority (
  id BIGINT PRIMARY KEY,  -- Always 1.
  private_key BLOB NOT NULL
);

CREATE TABLE audit (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  created BIGINT NOT NULL,
  actor TEXT NOT NULL,
  deed TEXT NOT NULL,
  object TEXT NOT NULL
);

-- A name outlives its revisions, so that their numbers are never used again.
CREATE TABLE plant_names (
  name TEXT PRIMARY KEY,
  last_revision BIGINT NOT NULL,
  builtin_digest BLOB NOT NULL  -- Of the built-in file that was last seeded.
);
CREATE TABLE plants (
  name TEXT NOT NULL REFERENCES plant_names,
  revision BIGINT NOT NULL,
  owner TEXT NOT NULL,  -- Empty for a built-in revision.
  created BIGINT NOT NULL,
  summary BLOB NOT NULL,  -- A Plant message with what the file tells.
  file BLOB NOT NULL,  -- A Source message.
  PRIMARY KEY (name, revision)
);

-- The same for scenes, whose summary is a Scene message.
CREATE TABLE scene_names (
  name TEXT PRIMARY KEY,
  last_revision BIGINT NOT NULL,
  builtin_digest BLOB NOT NULL
);
CREATE TABLE scenes (
  name TEXT NOT NULL REFERENCES scene_names,
  revision BIGINT NOT NULL,
  owner TEXT NOT NULL,
  created BIGINT NOT NULL,
  summary BLOB NOT NULL,
  file BLOB NOT NULL,
  PRIMARY KEY (name, revision)
);
-- The same for policies, whose summary is a Policy message, and whose file is its Network.
CREATE TABLE clone_names (
  name TEXT PRIMARY KEY,
  last_revision BIGINT NOT NULL,
  builtin_digest BLOB NOT NULL
);
CREATE TABLE clones (
  name TEXT NOT NULL REFERENCES clone_names,
  revision BIGINT NOT NULL,
  owner TEXT NOT NULL,
  created BIGINT NOT NULL,
  summary BLOB NOT NULL,
  file BLOB NOT NULL,
  PRIMARY KEY (name, revision)
);
-- Both messages are empty until the job has answered.
CREATE TABLE registrations (
  digest BLOB PRIMARY KEY,  -- Of the scene, its plant and the version of the filter.
  job BIGINT NOT NULL,
  registration BLOB NOT NULL,  -- A Registration message.
  refusal BLOB NOT NULL  -- An Error message.
);

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  owner TEXT NOT NULL,
  request_id TEXT NOT NULL,
  request_digest BLOB NOT NULL,
  kind TEXT NOT NULL,
  title TEXT NOT NULL,
  plant TEXT NOT NULL,
  plant_revision BIGINT NOT NULL,
  priority BIGINT NOT NULL,
  state BIGINT NOT NULL,  -- A Job.State.
  parts BIGINT NOT NULL,
  parts_done BIGINT NOT NULL DEFAULT 0,
  attempts BIGINT NOT NULL DEFAULT 0,
  created BIGINT NOT NULL,
  started BIGINT NOT NULL DEFAULT 0,
  ended BIGINT NOT NULL DEFAULT 0,
  error BLOB NOT NULL DEFAULT '',  -- An Error message.
  result_head BLOB NOT NULL DEFAULT ''  -- A JobResult message with the version, vector width and timing.
);
CREATE INDEX jobs_by_state ON jobs (state, id);
CREATE UNIQUE INDEX jobs_by_request_id ON jobs (owner, request_id) WHERE request_id <> '';

-- The queue. It holds unfinished parts only, so it does not grow with the history.
CREATE TABLE parts (
  job BIGINT NOT NULL REFERENCES jobs,
  part BIGINT NOT NULL,
  first_item BIGINT NOT NULL,
  owner TEXT NOT NULL,  -- Whose share of the workers it counts against. Empty if it is urgent.
  priority BIGINT NOT NULL,
  turn BIGINT NOT NULL,  -- 0 for a job's first part and 1 for the others.
  attempt BIGINT NOT NULL DEFAULT 0,  -- Counts claims, and fences off every claim but the last.
  crashes BIGINT NOT NULL DEFAULT 0,
  lease_end BIGINT NOT NULL DEFAULT 0,  -- 0 while it waits.
  holder TEXT NOT NULL DEFAULT '',
  claimed BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (job, part)
);
CREATE INDEX parts_in_order ON parts (lease_end, owner, priority DESC, turn, job, part);
CREATE TABLE shares (
  owner TEXT PRIMARY KEY,
  used BIGINT NOT NULL  -- Microseconds of workers' time. Only differences between owners matter.
);

-- Those that share a PostgreSQL database.
CREATE TABLE processes (
  name TEXT PRIMARY KEY,
  workers BIGINT NOT NULL,
  lease_end BIGINT NOT NULL
);

-- All that can be large. `role` is a ChunkRole.
CREATE TABLE chunks (
  job BIGINT NOT NULL,
  role BIGINT NOT NULL,
  part BIGINT NOT NULL,
  number BIGINT NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (job, role, part, number)
);

-- Jobs whose chunks, from `first_role` on, are still to be erased.
CREATE TABLE discarded (
  job BIGINT PRIMARY KEY,
  first_role BIGINT NOT NULL
);

-- Uploaded files and recordings' data.
CREATE TABLE blobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  keep_until BIGINT NOT NULL,
  digest TEXT NOT NULL DEFAULT '',  -- Of an upload that is complete.
  size BIGINT NOT NULL DEFAULT 0,
  chunks BIGINT NOT NULL DEFAULT 0,
  erasing BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX blobs_by_expiry ON blobs (keep_until);
CREATE INDEX blobs_by_digest ON blobs (digest);
CREATE TABLE blob_chunks (
  blob BIGINT NOT NULL REFERENCES blobs,
  number BIGINT NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (blob, number)
);
CREATE TABLE blob_uses (
  blob BIGINT NOT NULL REFERENCES blobs,
  job BIGINT NOT NULL,
  PRIMARY KEY (blob, job)
);
CREATE TABLE recordings (
  name TEXT PRIMARY KEY,
  blob BIGINT NOT NULL UNIQUE REFERENCES blobs,
  owner TEXT NOT NULL,
  message BLOB NOT NULL  -- A Recording message.
);

CREATE TABLE studies (
  name TEXT PRIMARY KEY,
  owner TEXT NOT NULL,
  last_number BIGINT NOT NULL DEFAULT 0,  -- Counts enrolments.
  last_step BIGINT NOT NULL,  -- That of a participant who has finished.
  summary BLOB NOT NULL,  -- A Study message with what never changes, but without the protocol.
  file BLOB NOT NULL,  -- A Source message.
  protocol BLOB NOT NULL  -- A ProtocolChoice message.
);
-- The rows of these two outlive their study, under a name that no study can have.
CREATE TABLE study_members (
  study TEXT NOT NULL,
  member TEXT NOT NULL,
  PRIMARY KEY (study, member)
);
CREATE INDEX studies_by_member ON study_members (member, study);
CREATE TABLE restrictions (
  item TEXT NOT NULL,  -- Such as "job 17" or "plant arm@2".
  study TEXT NOT NULL,
  PRIMARY KEY (item, study)
);
CREATE TABLE participants (
  code TEXT PRIMARY KEY,
  study TEXT NOT NULL REFERENCES studies,
  number BIGINT NOT NULL,
  slot BIGINT NOT NULL,  -- Decides the order of conditions and scenes.
  step BIGINT NOT NULL DEFAULT 0,  -- An index into the slot's schedule.
  enrolled BIGINT NOT NULL,
  UNIQUE (study, number)
);
-- One row for each attempt.
CREATE TABLE trials (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  study TEXT NOT NULL,
  participant TEXT NOT NULL REFERENCES participants,
  step BIGINT NOT NULL,
  condition_name TEXT NOT NULL,
  scene TEXT NOT NULL,
  outcome TEXT NOT NULL DEFAULT '',
  message BLOB NOT NULL DEFAULT ''  -- A Trial message.
);
CREATE INDEX trials_by_study ON trials (study, id);
CREATE INDEX trials_by_participant ON trials (participant, step, id);
CREATE TABLE answers (
  participant TEXT NOT NULL REFERENCES participants,
  step BIGINT NOT NULL,
  question BIGINT NOT NULL,
  message BLOB NOT NULL,  -- A StudyResult.Answer message.
  PRIMARY KEY (participant, step, question)
);
-- Tombstones, which outlive their studies and are carried over every restore.
CREATE TABLE withdrawals (
  participant TEXT PRIMARY KEY,
  study TEXT NOT NULL,
  message BLOB NOT NULL  -- A Withdrawal message.
);

-- Where a participant's data has gone. These rows outlive the blobs, jobs and products that they name.
CREATE TABLE participant_blobs (
  blob BIGINT NOT NULL,
  participant TEXT NOT NULL REFERENCES participants,
  job BIGINT NOT NULL,  -- The one that made it, or 0 for a trial's own.
  PRIMARY KEY (blob, participant)
);
CREATE INDEX blobs_by_participant ON participant_blobs (participant);
CREATE TABLE participant_jobs (
  job BIGINT NOT NULL,
  participant TEXT NOT NULL REFERENCES participants,
  PRIMARY KEY (job, participant)
);
CREATE INDEX jobs_by_participant ON participant_jobs (participant);
CREATE TABLE participant_products (
  participant TEXT NOT NULL REFERENCES participants,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  job BIGINT NOT NULL,
  PRIMARY KEY (participant, job, kind)
);
)sql"};

}  // namespace

Migrations Schema() { return kMigrations; }

}  // namespace understudy::store
