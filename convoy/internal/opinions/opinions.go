package opinions

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/attempt"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/workspace"
	"drover/convoy/runner"
	"drover/convoy/task"
	"drover/store"
)

const maxFocus = 16 << 10

// AskOpinion queues another agent's review of a settled task's changes as they are now.
func (s *Service) AskOpinion(ctx context.Context, ref task.Ref, request api.NewOpinion) (api.Opinion, error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpOpinion)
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
	request.Live = false
	request.Schema = ""
	if roster.SpellMode(request.Mode) == "" {
		if request.Mode, err = s.reviewerMode(ctx, t, request.Login()); err != nil {
			return api.Opinion{}, err
		}
	}
	if o.Options, err = s.Roster.CheckOptions(request.Options); err != nil {
		return api.Opinion{}, err
	}
	if err := s.Roster.Preflight(ctx, o.Options); err != nil {
		return api.Opinion{}, err
	}
	if o.Base, o.Tree, err = s.pinWork(ctx, t); err != nil {
		return api.Opinion{}, err
	}
	if t, err = s.Ledger.AddOpinion(t.ID, o, request.Focus); err != nil {
		return api.Opinion{}, err
	}
	s.Queue.Add(queue.Key{Task: t.ID, Opinion: o.Number})
	return s.describeOpinion(t.ID, &o), nil
}

// reviewerMode sandboxes a reviewer whose default is the sandbox, because a CLI may run the files that
// it finds. Any other default gives way to the CLI's own settings: a reviewer must read, and need not edit.
func (s *Service) reviewerMode(ctx context.Context, t task.Task, reviewer task.Login) (task.Mode, error) {
	mode, err := s.Roster.DefaultModeIn(ctx, t, reviewer)
	if mode != task.ModeFull {
		mode = task.ModeDefault
	}
	return mode, err
}

// pinWork returns the trees around a task's work, and keeps them from garbage collection.
func (s *Service) pinWork(ctx context.Context, t task.Task) (base, tree string, err error) {
	repo, err := s.Git.Open(ctx, t.Workspaces[0].Repo)
	if err != nil {
		return "", "", err
	}
	if base, tree, err = workspace.AllWork(ctx, repo, t); err != nil {
		return "", "", err
	}
	if base == tree {
		return "", "", task.Refuse(task.CodeWrongState, "Task %s has changed no file, so there is nothing to review.", t.ID)
	}
	return base, tree, repo.Hold(ctx, t.ID, tree)
}

func (s *Service) describeOpinion(id task.ID, o *task.Opinion) api.Opinion {
	described := api.Opinion{
		Task: id, Number: o.Number, Agent: o.Agent, State: o.State(), Findings: o.Findings, Unparsed: o.Unparsed, After: o.After, Started: o.Started,
	}
	if v := o.Verdict; v != nil {
		described.Reason = v.Reason
		described.Detail = v.Detail
		described.Result = v.Result
		described.Usage = v.Usage
		return described
	}
	hold := s.Queue.HoldOn(queue.Key{Task: id, Opinion: o.Number})
	described.Activity = cmp.Or(hold.Why, s.Turns.Progress(task.Key{Task: id, Opinion: o.Number}).Activity, "Starting")
	return described
}

// NewestOpinion is for lists, and so leaves the answer out.
func (s *Service) NewestOpinion(t task.Task) *api.Opinion {
	if t.LastOpinion() == nil {
		return nil
	}
	described := s.describeOpinion(t.ID, t.LastOpinion())
	described.Result = ""
	return &described
}

// findOpinion takes number 0 for the newest.
func (s *Service) findOpinion(ref task.Ref, number int) (task.ID, *task.Opinion, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return "", nil, err
	}
	if len(t.Opinions) == 0 {
		return "", nil, task.Refuse(task.CodeNotFound, "Task %s has had no second opinion; ask for one with --agent.", t.ID)
	}
	number = cmp.Or(number, len(t.Opinions))
	if number < 1 || number > len(t.Opinions) {
		return "", nil, task.Refuse(task.CodeNotFound, "Task %s has had %s, so no number %d.", t.ID, task.Count(len(t.Opinions), "second opinion"), number)
	}
	return t.ID, &t.Opinions[number-1], nil
}

// WaitOpinion returns an opinion as soon as it is not active.
func (s *Service) WaitOpinion(ctx context.Context, ref task.Ref, number int) (api.Opinion, error) {
	id, o, err := s.findOpinion(ref, number)
	if err != nil {
		return api.Opinion{}, err
	}
	number = o.Number
	err = s.Ledger.Feed.Follow(ctx, id, func() (done bool, err error) {
		_, o, err = s.findOpinion(id.Whole(), number)
		return err == nil && !o.State().Active(), err
	})
	if err != nil {
		return api.Opinion{}, err
	}
	return s.describeOpinion(id, o), nil
}

// StopOpinion ends a task's newest opinion, and returns once that has settled.
func (s *Service) StopOpinion(ctx context.Context, ref task.Ref) (api.Opinion, error) {
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return api.Opinion{}, err
	}
	defer release()
	if err := s.Queue.StopOpinion(ctx, t); err != nil {
		return api.Opinion{}, err
	}
	return s.WaitOpinion(ctx, t.ID.Whole(), 0)
}

// OpinionStdout writes what an opinion's CLI has printed.
func (s *Service) OpinionStdout(_ context.Context, w io.Writer, ref task.Ref, number int) error {
	id, o, err := s.findOpinion(ref, number)
	if err != nil {
		return err
	}
	journal := s.Store.OpinionJournalPath(task.Key{Task: id, Opinion: o.Number})
	for record, err := range store.JournalRecords(journal) {
		if err != nil {
			return err
		}
		if record.Stream == task.Stdout {
			_, err = w.Write(slices.Concat(record.Data, []byte("\n")))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Left returns the opinions that an earlier engine was running, and those that it had not begun.
func (s *Service) Left() (running []attempt.Leftover, queued []queue.Key, err error) {
	tasks, err := s.Store.AwaitingOpinions()
	for _, t := range tasks {
		if t.LastOpinion().State() == task.Queued {
			queued = append(queued, queue.Key{Task: t.ID, Opinion: len(t.Opinions)})
			continue
		}
		current := s.runOf(t)
		resume := func(ctx context.Context, turn runner.Turn, caughtUp func()) error {
			if !turn.Begun() && current.MayRestart() {
				return s.queueAgain(ctx, current)
			}
			return s.settleOpinion(ctx, current, s.Attempt.Adopt(ctx, current.subject(), turn, nil, caughtUp))
		}
		running = append(running, attempt.Leftover{Subject: current.subject(), Folder: current.dir, Resume: resume})
	}
	return running, queued, err
}
