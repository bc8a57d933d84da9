// Whatever changes a job or its tasks sets `touched` first, which takes the job's lock before anything is read.

// name: next_id
MATCH (g:Predigraph {role: 'graph'}) SET g.jobs = g.jobs + 1 RETURN g.jobs AS id;

// name: twin
MATCH (j:Job {kind: $kind, model: $model, settings: $settings}) WHERE j.state IN ['queued', 'running']
MATCH (g:Predigraph {role: 'graph'}) WHERE j.revision = g.revision
SET g.jobs = g.jobs - 1
SET j.follow = coalesce($follow, j.follow)
RETURN j.id AS id LIMIT 1;

// name: create
MATCH (g:Predigraph {role: 'graph'})
OPTIONAL MATCH (earlier:Job {model: $model})
WITH g, coalesce(max(earlier.version), 0) + 1 AS version
CREATE (:Job {id: $id, kind: $kind, model: $model, version: version, settings: $settings, revision: g.revision,
              state: 'queued', created: datetime(), facts: '{}', scratch: true, holds: [], cost: $cost, follow: $follow,
              log: [toString(datetime()) + ' Queued']})
CREATE (:JobTask {job: $id, number: 0, stage: 0, place: 0, doing: $doing, weight: $weight, state: 'ready',
                  attempt: 0, tries: 0, progress: 0.0, sent: timestamp()});

// name: show
MATCH (j:Job) WHERE j.id IN coalesce($ids, [j.id]) AND j.settings IS NOT NULL
WITH j ORDER BY j.id DESC LIMIT $top
OPTIONAL MATCH (t:JobTask {job: j.id})
WITH j, t ORDER BY t.number
// Grouped by the node: by its properties, a job that a worker changes meanwhile would come out as two.
WITH j, sum(t.weight * t.progress) AS progress, head(collect(CASE WHEN t.state <> 'done' THEN t.doing END)) AS doing
RETURN j {.*, log: null, result: null} AS job, progress, doing,
       duration.inSeconds(j.started, coalesce(j.finished, datetime())).milliseconds / 1000.0 AS seconds
ORDER BY job.id DESC;

// name: claim
MATCH (j:Job {id: $job}) SET j.touched = timestamp()
WITH j WHERE j.state IN ['queued', 'running']
MATCH (t:JobTask {job: $job, number: $task})
WHERE t.state = 'ready' OR (t.state = 'running' AND t.lease < timestamp())
SET t.state = 'running', t.attempt = t.attempt + 1, t.tries = t.tries + 1, t.lease = timestamp() + $lease,
    t.progress = 0.0, t.worker = $worker, j.state = 'running', j.started = coalesce(j.started, datetime()),
    j.log = j.log + (toString(datetime()) + ' ' + 'Task ' + $task + ' (' + toLower(t.doing) + ') began on ' + $worker + ', try ' + t.tries)
RETURN j {.*, log: null} AS job, properties(t) AS task;

// name: shorter
// A task that is waiting for a worker, of a job that is far shorter than the one which this worker has.
MATCH (j:Job) WHERE j.state IN ['queued', 'running'] AND 4 * j.cost < $cost
MATCH (t:JobTask {job: j.id}) WHERE t.state = 'ready' OR (t.state = 'running' AND t.lease < timestamp())
RETURN j.id AS job, t.number AS task ORDER BY j.cost, j.id, t.number LIMIT 1;

// name: renew
MATCH (j:Job {id: $job}) SET j.touched = timestamp()
WITH j WHERE j.state = 'running'
MATCH (t:JobTask {job: $job, number: $task, attempt: $attempt, state: 'running'})
SET t.lease = timestamp() + $lease, t.progress = $progress
RETURN true AS held;

// name: complete
MATCH (j:Job {id: $job}) SET j.touched = timestamp()
WITH j WHERE j.state = 'running'
MATCH (t:JobTask {job: $job, number: $task, attempt: $attempt, state: 'running'})
SET t.state = 'done', t.progress = 1.0, j.facts = coalesce($facts, j.facts),
    j.log = j.log + (toString(datetime()) + ' ' + 'Task ' + $task + ' is done')
FOREACH (new IN $tasks |
  CREATE (n:JobTask {job: $job, state: 'waiting', attempt: 0, tries: 0, progress: 0.0}) SET n += new)
RETURN true AS held;

// name: advance
// Readies the tasks of the earliest stage that is not done, or ends the job if there is none.
MATCH (j:Job {id: $job})
OPTIONAL MATCH (open:JobTask {job: $job}) WHERE open.state <> 'done'
WITH j, min(open.stage) AS stage
FOREACH (_ IN CASE WHEN stage IS NULL THEN [1] ELSE [] END |
  SET j.state = 'done', j.finished = datetime(), j.log = j.log + (toString(datetime()) + ' ' + 'Done'))
WITH stage
OPTIONAL MATCH (t:JobTask {job: $job, stage: stage, state: 'waiting'})
SET t.state = 'ready', t.sent = timestamp()
WITH stage, t ORDER BY t.number
RETURN stage IS NULL AS ended, collect(t.number) AS ready;

// name: fail
MATCH (j:Job {id: $job}) SET j.touched = timestamp()
WITH j WHERE j.state = 'running'
MATCH (:JobTask {job: $job, number: $task, attempt: $attempt, state: 'running'})
SET j.state = 'failed', j.error = $error, j.finished = datetime(),
    j.log = j.log + (toString(datetime()) + ' ' + 'Failed: ' + $details);

// name: cancel
MATCH (j:Job {id: $job}) SET j.touched = timestamp()
WITH j WHERE j.state IN ['queued', 'running']
SET j.state = 'cancelled', j.finished = datetime(), j.log = j.log + (toString(datetime()) + ' ' + 'Cancelled')
RETURN true AS changed;

// name: resume
MATCH (j:Job {id: $job}) SET j.touched = timestamp()
WITH j WHERE j.state IN ['failed', 'cancelled'] AND j.scratch AND j.abandoned IS NULL
SET j.state = 'queued', j.error = null, j.finished = null, j.started = null,
    j.log = j.log + (toString(datetime()) + ' ' + 'Queued again')
WITH j
MATCH (t:JobTask {job: $job}) WHERE t.state IN ['ready', 'running']
SET t.state = 'ready', t.tries = 0, t.progress = 0.0, t.sent = timestamp()
RETURN t.number AS task;

// name: overdue
// Tasks whose worker has gone silent, and, if Redis holds nothing, tasks whose message it must have lost.
MATCH (j:Job) WHERE j.state IN ['queued', 'running']
MATCH (t:JobTask {job: j.id})
WHERE (t.state = 'running' AND t.lease < timestamp() AND (t.sent < t.lease OR $idle))
   OR (t.state = 'ready' AND $idle AND t.sent < timestamp() - $grace)
SET t.sent = timestamp()
RETURN j.id AS job, t.number AS task;

// name: save
MATCH (:JobTask {job: $job, number: $task, attempt: $attempt, state: 'running'})
CREATE (:JobChunk {job: $job, task: $task, attempt: $attempt, part: $part, piece: $piece, data: $data[0]});

// name: saved
MATCH (t:JobTask {job: $job, stage: $stage, state: 'done'})
WITH collect([t.number, t.attempt]) AS finished
MATCH (c:JobChunk {job: $job, part: $part}) WHERE [c.task, c.attempt] IN finished
RETURN c.task AS task, c.piece AS piece, c.data AS data;

// name: hold
MATCH (j:Job {id: $job}) SET j.holds = $properties;

// name: untidy
// A job that did not finish can be resumed for a day, or until a later one has trained its model.
MATCH (j:Job) WHERE j.state IN ['done', 'failed', 'cancelled'] AND (j.scratch OR j.holds <> [])
WITH j, EXISTS { MATCH (m:Model|FormerModel {job: j.id}) } AS serving
WHERE (j.scratch OR NOT serving)
  AND (j.state = 'done' OR j.finished < datetime() - duration('P1D')
       OR EXISTS { MATCH (m:Model {name: j.model}) WHERE m.job > j.id })
  AND NOT EXISTS { MATCH (t:JobTask {job: j.id, state: 'running'}) WHERE t.lease > timestamp() }
RETURN j.id AS job, CASE WHEN serving THEN [] ELSE j.holds END AS properties;

// name: abandon
MATCH (j:Job {id: $job}) SET j.touched = timestamp()
WITH j WHERE j.state IN ['done', 'failed', 'cancelled']
SET j.abandoned = true
RETURN true AS held;

// name: drop_scratch
CALL () {
  MATCH (c:JobChunk) WHERE c.job = $job AND c.part IS NOT NULL RETURN c AS scrap
  UNION ALL
  MATCH (t:JobTask {job: $job}) RETURN t AS scrap
}
CALL (scrap) { DELETE scrap } IN TRANSACTIONS OF 16 ROWS;

// name: tidied
MATCH (j:Job {id: $job}) SET j.scratch = false, j.holds = [name IN j.holds WHERE NOT name IN $properties];

// name: log
MATCH (j:Job {id: $job}) WHERE j.settings IS NOT NULL RETURN j.log AS log, j.result AS result;

// name: save_result
MATCH (j:Job {id: $job}) SET j.result = $result;

// name: attach
CREATE (:JobChunk {job: $job, part: 'file', option: $option, name: $name, data: $data[0]});

// name: attached
MATCH (c:JobChunk {job: $job, part: 'file'}) RETURN c.option AS option, c.name AS name, c.data AS data;

// name: network
MATCH (j:Job {kind: 'network', state: 'done'}) WHERE EXISTS { (:Concept)-[:NEAR]->() }
RETURN j.settings AS settings ORDER BY j.finished DESC LIMIT 1;
