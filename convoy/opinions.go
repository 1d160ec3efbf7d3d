package convoy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/task"
)

const maxFocus = 16 << 10

// opinionKey names an opinion in the queue, and the folder of its journal.
func opinionKey(id task.ID, number int) task.ID { return task.ID(fmt.Sprintf("%s.%d", id, number)) }

// ownerOf returns the task that a key of the queue belongs to.
func ownerOf(key task.ID) task.ID {
	id, _, _ := strings.Cut(string(key), ".")
	return task.ID(id)
}

// AskOpinion queues another agent's review of a settled task's changes as they are now.
func (e *Engine) AskOpinion(ctx context.Context, prefix task.ID, request api.NewOpinion) (api.Opinion, error) {
	t, release, err := e.claimSettled(ctx, prefix, task.OpOpinion)
	if err != nil {
		return api.Opinion{}, err
	}
	defer release()
	switch {
	case request.Agent == "":
		return api.Opinion{}, task.Refuse(task.CodeInvalid, "Name the agent that should review task %s; `drover agents` lists them.", t.ID)
	case len(request.Focus) > maxFocus:
		return api.Opinion{}, task.Refuse(task.CodeInvalid, "What to look at is longer than 16 KiB; shorten it.")
	}
	o := task.Opinion{After: t.Last().Number, Attempt: task.Attempt{Number: len(t.Opinions) + 1, Queued: time.Now().UTC()}}
	request.Live, request.Schema = false, ""
	if o.Options, err = e.checkOptions(request.Options); err != nil {
		return api.Opinion{}, err
	}
	if err := e.preflight(ctx, o.Options); err != nil {
		return api.Opinion{}, err
	}
	if o.Base, o.Tree, err = e.pinWork(ctx, t); err != nil {
		return api.Opinion{}, err
	}
	if t, err = e.store.AddOpinion(t.ID, o, request.Focus); err != nil {
		return api.Opinion{}, err
	}
	e.enqueue(opinionKey(t.ID, o.Number))
	return e.describeOpinion(t.ID, &o), nil
}

// pinWork returns the trees around a task's work, and keeps them from garbage collection.
func (e *Engine) pinWork(ctx context.Context, t task.Task) (base, tree string, err error) {
	repo, err := e.git.Open(ctx, t.Workspaces[0].Repo)
	if err != nil {
		return "", "", err
	}
	if base, tree, err = allWork(ctx, repo, t); err != nil {
		return "", "", err
	}
	if base == tree {
		return "", "", task.Refuse(task.CodeWrongState, "Task %s has changed no file, so there is nothing to review.", t.ID)
	}
	return base, tree, repo.Hold(ctx, t.ID, tree)
}

func (e *Engine) describeOpinion(id task.ID, o *task.Opinion) api.Opinion {
	described := api.Opinion{
		Task: id, Number: o.Number, Agent: o.Agent, State: o.State(), Findings: o.Findings, Unparsed: o.Unparsed, After: o.After, Started: o.Started,
	}
	if v := o.Verdict; v != nil {
		described.Reason, described.Detail, described.Result, described.Usage = v.Reason, v.Detail, v.Result, v.Usage
		return described
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if r := e.runs[opinionKey(id, o.Number)]; r != nil {
		described.Activity = cmp.Or(r.activity, "Starting")
	} else {
		described.Activity = e.holdOn(opinionKey(id, o.Number)).why
	}
	return described
}

// newestOpinion is for lists, and so leaves the answer out.
func (e *Engine) newestOpinion(t task.Task) *api.Opinion {
	if t.LastOpinion() == nil {
		return nil
	}
	described := e.describeOpinion(t.ID, t.LastOpinion())
	described.Result = ""
	return &described
}

// findOpinion takes number 0 for the newest.
func (e *Engine) findOpinion(prefix task.ID, number int) (task.ID, *task.Opinion, error) {
	t, err := e.store.FindTask(prefix)
	if err != nil {
		return "", nil, err
	}
	if len(t.Opinions) == 0 {
		return "", nil, task.Refuse(task.CodeNotFound, "Task %s has had no second opinion; ask for one with --agent.", t.ID)
	}
	if number = cmp.Or(number, len(t.Opinions)); number < 1 || number > len(t.Opinions) {
		return "", nil, task.Refuse(task.CodeNotFound, "Task %s has had %s, so no number %d.", t.ID, task.Count(len(t.Opinions), "second opinion"), number)
	}
	return t.ID, &t.Opinions[number-1], nil
}

// WaitOpinion returns an opinion as soon as it is not active.
func (e *Engine) WaitOpinion(ctx context.Context, prefix task.ID, number int) (api.Opinion, error) {
	id, o, err := e.findOpinion(prefix, number)
	if err != nil {
		return api.Opinion{}, err
	}
	number = o.Number
	err = e.feed.follow(ctx, id, func() (done bool, err error) {
		_, o, err = e.findOpinion(id, number)
		return err == nil && !o.State().Active(), err
	})
	if err != nil {
		return api.Opinion{}, err
	}
	return e.describeOpinion(id, o), nil
}

// StopOpinion ends a task's newest opinion, and returns once that has settled.
func (e *Engine) StopOpinion(ctx context.Context, prefix task.ID) (api.Opinion, error) {
	t, release, err := e.claim(ctx, prefix)
	if err != nil {
		return api.Opinion{}, err
	}
	defer release()
	if err := e.endOpinion(ctx, t); err != nil {
		return api.Opinion{}, err
	}
	return e.WaitOpinion(ctx, t.ID, 0)
}

// endOpinion stops an active opinion, if there is one. The caller holds the task's lock.
func (e *Engine) endOpinion(ctx context.Context, t task.Task) error {
	if o := t.LastOpinion(); o == nil || !o.State().Active() {
		return nil
	}
	e.halt(opinionKey(t.ID, len(t.Opinions)))
	t, err := e.store.FindTask(t.ID)
	if err != nil || !t.LastOpinion().State().Active() {
		return err
	}
	return e.settleOpinionFromJournal(ctx, t, agents.HaltStop)
}

// OpinionStdout writes what an opinion's CLI has printed.
func (e *Engine) OpinionStdout(_ context.Context, w io.Writer, prefix task.ID, number int) error {
	id, o, err := e.findOpinion(prefix, number)
	if err != nil {
		return err
	}
	for record, err := range e.store.Records(opinionKey(id, o.Number), o.Number) {
		if err == nil && record.Stream == task.Stdout {
			_, err = w.Write(slices.Concat(record.Data, []byte("\n")))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// resumeOpinions judges the opinions that a dead engine was running, and queues those that it had not begun.
func (e *Engine) resumeOpinions() error {
	tasks, err := e.store.AwaitingOpinions()
	for _, t := range tasks {
		key := opinionKey(t.ID, len(t.Opinions))
		if t.LastOpinion().State() == task.Queued {
			e.enqueue(key)
			continue
		}
		e.mu.Lock()
		e.occupy(key, t, func(ctx context.Context, _ task.ID) error {
			return e.settleOpinionFromJournal(ctx, t, agents.HaltInterrupt)
		})
		e.mu.Unlock()
	}
	return err
}
