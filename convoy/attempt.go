package convoy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/agents"
	"drover/convoy/account"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// runAttempt takes a queued task to a settled state. It fails only if the store does.
func (e *Engine) runAttempt(ctx context.Context, id task.ID) error {
	t, err := e.update(id, func(t *task.Task) error {
		t.Last().Started = time.Now().UTC()
		return t.Become(task.Preparing)
	})
	if err != nil {
		return err
	}
	transcript, err := e.openTranscript(t)
	if err != nil {
		return e.settle(ctx, id, cannotRecord(err), nil)
	}
	defer transcript.Close()

	job, visit, refusal := e.prepare(ctx, t, transcript)
	defer visit.Leave()
	switch {
	case ctx.Err() != nil:
		return e.settle(ctx, id, agents.Halted(agents.HaltOf(ctx)), transcript)
	case refusal != nil:
		return e.settle(ctx, id, *refusal, transcript)
	}
	if t, err = e.update(id, func(t *task.Task) error { return t.Become(task.Running) }); err != nil {
		return err
	}
	e.replenishSpares(t)
	connected, disconnect := e.openToolbox(ctx, t)
	pass := e.openBridge(t, &job, connected...)
	review := e.watchSandbox(t, job)
	verdict := review(e.supervise(ctx, t, job, transcript.Append))
	e.closeBridge(id, job, pass, verdict)
	disconnect()
	visit.Leave()
	return e.settle(ctx, id, environmentAdvice(t, visit.Advise(verdict)), transcript)
}

func (e *Engine) openTranscript(t task.Task) (*store.Transcript, error) {
	attempt := t.Last()
	prompt, err := e.store.Prompt(t.ID, attempt.Number)
	if err != nil {
		return nil, err
	}
	return e.store.OpenTranscript(t.ID, task.Event{Kind: task.EventPrompt, Attempt: attempt.Number, At: attempt.Queued, Text: prompt, Attachments: attempt.Attachments})
}

// prepare readies the agent and the worktrees, or says why the attempt cannot start.
// The visit is nil for the CLI's own sign-in.
func (e *Engine) prepare(ctx context.Context, t task.Task, transcript *store.Transcript) (agents.Job, *account.Visit, *task.Verdict) {
	attempt := t.Last()
	// First, since the agent is looked for on this environment's PATH.
	if _, err := e.environs.Of(ctx, t, t.Workspaces); err != nil {
		return agents.Job{}, nil, new(setupFailed(err))
	}
	agent, err := e.agentFor(ctx, t)
	if err != nil {
		return agents.Job{}, nil, new(unavailable(err))
	}
	if err := e.allowMode(agent.adapter, attempt.Options); err != nil {
		return agents.Job{}, nil, new(modeRefused(err))
	}
	if t, err = e.anchor(ctx, t); err != nil {
		return agents.Job{}, nil, new(setupFailed(err))
	}
	if t, err = e.setConfinement(t); err != nil {
		return agents.Job{}, nil, new(cannotRecord(err))
	}
	from, warnings, err := e.prepareWorkspaces(ctx, t, transcript)
	if err != nil {
		return agents.Job{}, nil, new(setupFailed(err))
	}
	policy, err := e.sandboxOf(ctx, t)
	if err != nil {
		return agents.Job{}, nil, new(setupFailed(err))
	}
	attached, err := attachmentNote(t)
	if err != nil {
		return agents.Job{}, nil, new(setupFailed(err))
	}
	prompt, err := e.promptFor(ctx, t)
	if err != nil {
		return agents.Job{}, nil, new(cannotRecord(err))
	}
	options, planning, err := e.beginPlanning(t)
	if err != nil {
		return agents.Job{}, nil, new(cannotRecord(err))
	}
	family, err := e.familyNote(t, transcript)
	if err != nil {
		return agents.Job{}, nil, new(cannotRecord(err))
	}
	prompt += planning + family
	own, err := e.turnEnv(ctx, t)
	if err != nil {
		return agents.Job{}, nil, new(setupFailed(err))
	}
	warnings = append(warnings, own.notes...)
	env, visit, err := e.enter(ctx, agent, own.Env, attempt.Account, t.Workspaces[0].Worktree)
	if err != nil {
		return agents.Job{}, nil, new(needsAttention(task.Unavailable, err, "Then continue.", task.ActionContinue))
	}
	if caveat := agent.adapter.Info().Caveat; caveat != "" {
		warnings = append(warnings, caveat)
	}
	_, err = e.update(t.ID, func(t *task.Task) error {
		a := t.Last()
		a.Executable, a.Version, a.From, a.Warnings = agent.Path, agent.Version, from, warnings
		return nil
	})
	if err != nil {
		return agents.Job{}, visit, new(cannotRecord(err))
	}
	return agents.Job{
		Adapter: agent.adapter, Executable: agent.Path, Sandbox: own.allowIn(policy),
		Turn: agents.Turn{
			Options: options, Prompt: prompt + attached + layoutNote(t), Worktree: t.Folder(), Resume: attempt.Resume, ID: uuid.NewString(),
			Spent: t.Spent(), Earlier: t.EarlierModes(), Env: env,
		},
	}, visit, nil
}

// prepareWorkspaces returns the commit that each workspace starts from.
func (e *Engine) prepareWorkspaces(ctx context.Context, t task.Task, transcript *store.Transcript) (from, warnings []string, err error) {
	if t.Linked() {
		// One project's set-up may need the others' files.
		err = e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
			said, err := repo.Ensure(ctx, t.ID, *part.Workspace())
			warnings = append(warnings, part.Workspace().Say(said...)...)
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	err = e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		b, setUpRan, said, err := e.readyBench(ctx, repo, t, w, transcript)
		if err != nil {
			return err
		}
		if !t.EverStarted() {
			said = append(said, b.source.unusedSettings(ctx, repo)...)
		}
		start := w.BaseCommit
		if attempt := t.Last().Number; attempt > 1 || setUpRan {
			// Keeps edits made by hand or by the set-up safe from this attempt, and out of its changes.
			checkpoint, err := repo.Checkpoint(ctx, t.ID, w, fmt.Sprintf("%d-start", attempt))
			if err != nil {
				return err
			}
			start = checkpoint.Commit
			if attempt == 1 && checkpoint.Stat.Files > 0 {
				said = append(said, "The set-up changed "+task.Count(checkpoint.Stat.Files, "file")+" that Git does not ignore. A merge would include that change.")
			}
		}
		from, warnings = append(from, start), append(warnings, w.Say(said...)...)
		return nil
	})
	return from, warnings, err
}

func (e *Engine) supervise(ctx context.Context, t task.Task, job agents.Job, show func(...task.Event) error) task.Verdict {
	lease, err := commandLedger(e.home).Lease("drover-turn")
	if err != nil {
		return cannotRecord(err)
	}
	defer lease.Return()
	job.Turn.Folder = lease.Folder
	job.Secrets = secretsOf(job.Turn.Env)
	journal, err := e.store.CreateJournal(t.ID, t.Last().Number)
	if err != nil {
		return cannotRecord(err)
	}
	var transcriptErr error
	job.Journal, job.Started = journal, e.metered(t.ID)
	keepReceipts := e.receiptKeeper(t)
	job.Show = func(events []task.Event) {
		if transcriptErr == nil {
			transcriptErr = errors.Join(show(events...), keepReceipts(events))
		}
		e.noteOutput(t.ID, events)
	}
	desk := e.openDesk(t.ID, &job)
	verdict, startErr := e.runTurn(ctx, t.ID, job)
	desk.close()
	err = errors.Join(journal.Close(), transcriptErr)
	switch {
	case startErr != nil:
		return unavailable(fmt.Errorf("%s could not be started: %w", job.Adapter.Info().Name, startErr))
	case err != nil:
		return verdict.Overruled(cannotRecord(err))
	}
	return verdict
}

// noteOutput keeps the line that says what a running task is doing.
func (e *Engine) noteOutput(id task.ID, events []task.Event) {
	e.mu.Lock()
	if r := e.runs[id]; r != nil {
		r.lastOutput = time.Now()
		for _, event := range slices.Backward(events) {
			if activity := activityOf(event); activity != "" {
				r.activity, r.retrying = activity, event.Kind == task.EventRetry
				break
			}
		}
	}
	e.mu.Unlock()
	e.feed.outputGrew(id)
}

func activityOf(event task.Event) string {
	switch {
	case event.Kind == task.EventTool && event.Tool.Status == task.ToolRunning:
		return task.OneLine(event.Tool.Summary(), 80)
	case event.Kind == task.EventTool, event.Kind == task.EventThinking:
		return "Thinking"
	case event.Kind == task.EventText:
		return "Writing"
	case event.Kind == task.EventRetry:
		return task.OneLine(event.Text, 80)
	}
	return ""
}
