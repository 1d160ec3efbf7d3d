package convoy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/gate"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// namedFiles is how many of the files that a check changed are named.
const namedFiles = 10

// check runs every check, each on the files as the one before left them, and
// returns the tree that the last one left.
func (b bench) check(ctx context.Context) (results []task.Check, tree string, err error) {
	if tree, err = b.place.Tree(context.WithoutCancel(ctx)); err != nil {
		return nil, "", err
	}
	return b.checkFrom(ctx, tree)
}

// checkFrom is check for a worktree whose tree is known.
func (b bench) checkFrom(ctx context.Context, tree string) (results []task.Check, _ string, err error) {
	calm := context.WithoutCancel(ctx)
	for _, command := range b.Checks {
		if ctx.Err() != nil {
			break
		}
		err = b.execute(ctx, task.ForCheck, command, func(ended task.Execution) (err error) {
			result := task.Check{Execution: ended, Tree: tree}
			if tree, err = b.place.Tree(calm); err != nil {
				return err
			}
			altered, added, err := b.repo.Compare(calm, result.Tree, tree)
			if err != nil {
				return err
			}
			result.Altered, result.Added = altered[:min(len(altered), namedFiles)], added[:min(len(added), namedFiles)]
			if altered != nil && result.Outcome == task.OutcomePassed {
				result.Outcome = task.OutcomeAltered
			}
			results = append(results, result)
			return b.note("Check "+result.Name()+" "+result.Ending()+".", func(a *task.Attempt) {
				a.Checks = append(slices.DeleteFunc(a.Checks, func(c task.Check) bool { return c.Workspace == b.w.Name }), results...)
			})
		})
		if err != nil {
			break
		}
	}
	return results, tree, err
}

// checkStanding says what the checks show about a tree of the task's chosen worktree.
func (e *Engine) checkStanding(ctx context.Context, t task.Task, tree string) (own task.Standing, err error) {
	all := task.StandingNone
	err = e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		r, err := e.recipeOf(ctx, repo, t, *part.Workspace())
		now := tree
		if part.Index() == t.Index() {
			own = part.StandingFor(r.Checks, tree)
		} else if err == nil && len(r.Checks) > 0 {
			_, now, err = repo.Current(ctx, *part.Workspace())
		}
		all = all.And(part.StandingFor(r.Checks, now))
		return err
	})
	if err != nil {
		return "", err
	}
	return own, e.noteStanding(t, all)
}

// noteStanding brings the standing that lists show up to date.
func (e *Engine) noteStanding(t task.Task, standing task.Standing) (err error) {
	if t.State.Settled() && standing != t.CheckStanding() {
		_, err = e.update(t.ID, func(now *task.Task) error {
			if now.Updated.Equal(t.Updated) {
				now.Standing = standing
			}
			return nil
		})
	}
	return err
}

// proof is what running a task's checks in its own worktree came to.
type proof struct {
	// objection is nil if the checks leave a valid turn ready.
	objection *task.Verdict
	standing  task.Standing
	warnings  []string
	// checkpoints hold the worktree as a check left it, if one changed it.
	checkpoints []worktree.Checkpoint
	// passedKey is set if the checks passed with nothing to see but what would land.
	passedKey string
	// retried says that a failed trial was run again. trial is nil if it no longer applies.
	retried bool
	trial   *task.Trial
	// sendBack is the prompt of a further attempt, if the settings ask for one.
	sendBack string
}

// prove runs the checks of a task that is checking. If ctx has ended, it only
// finds out whether there were any to run.
func (e *Engine) prove(ctx context.Context, t task.Task, transcript *store.Transcript) (p proof) {
	p.standing = task.StandingStale
	err := e.runChecks(ctx, t, transcript, &p)
	if err == nil && p.standing == task.StandingPassed && t.Proof.Failure != nil {
		// A pass in the task's own worktree does not make up for a failure on top of its target.
		p.standing = task.StandingStale
		err = e.addTrial(ctx, t, &p)
	}
	switch {
	case p.standing == task.StandingNone:
	case ctx.Err() != nil && p.standing != task.StandingPassed:
		p.objection, p.sendBack = new(checksHalted(agents.HaltOf(ctx))), ""
	case err != nil:
		p.objection = new(needsAttention(task.SetupFailed, fmt.Errorf("The checks could not run. %w", err), "Put that right, then run the checks again.", task.ActionRunChecks))
	}
	return p
}

func (e *Engine) addTrial(ctx context.Context, t task.Task, p *proof) (err error) {
	if p.passedKey != "" {
		t.Proof.NotePass(p.passedKey)
	}
	if p.trial, err = e.retryTrial(ctx, t); err != nil {
		return err
	}
	p.retried, p.standing = true, task.StandingPassed
	return nil
}

// checkRun is what the checks of a task's projects have come to so far.
type checkRun struct {
	results  []task.Check
	standing task.Standing
	// altered says that a check changed files, and retries is how often a project that failed allows.
	altered bool
	retries int
}

// readyBenches prepares every worktree of a task that has checks, and returns none for any other.
func (e *Engine) readyBenches(ctx context.Context, t task.Task, transcript *store.Transcript, p *proof) (benches []bench, err error) {
	calm, checks := context.WithoutCancel(ctx), 0
	err = e.eachRepo(calm, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		r, err := e.recipeOf(calm, repo, t, *part.Workspace())
		if err != nil {
			return err
		}
		checks += len(r.Checks)
		return e.requireAnswer(part.Workspace().Project, r, task.ForCheck)
	})
	if err != nil || checks == 0 {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = e.eachRepo(calm, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		b, _, warnings, err := e.readyBench(ctx, repo, t, w, transcript)
		p.warnings = append(p.warnings, w.Say(warnings...)...)
		benches = append(benches, b)
		return err
	})
	return benches, err
}

// checkStart is a task's worktrees as its checks find them.
type checkStart struct {
	gate.Facts
	inventories []worktree.Inventory
	// clean says that the checks see nothing that a trial of the same trees would not.
	clean bool
}

func startOfChecks(ctx context.Context, benches []bench) (start checkStart, err error) {
	start.clean = true
	for _, b := range benches {
		tree, err := b.place.Tree(ctx)
		if err != nil {
			return start, err
		}
		inventory, err := b.place.Inventory(ctx, tree)
		if err != nil {
			return start, err
		}
		clean, err := inventory.Clean(ctx)
		if err != nil {
			return start, err
		}
		outdated, err := b.setUpOutdated(ctx, tree)
		if err != nil {
			return start, err
		}
		start.clean = start.clean && clean && !outdated
		start.inventories = append(start.inventories, inventory)
		start.Projects = append(start.Projects, gate.Project{Leaving: tree, SetUp: b.Setup, Checks: b.Checks})
	}
	return start, nil
}

func (e *Engine) runChecks(ctx context.Context, t task.Task, transcript *store.Transcript, p *proof) error {
	calm, run := context.WithoutCancel(ctx), checkRun{standing: task.StandingNone}
	benches, err := e.readyBenches(ctx, t, transcript, p)
	if err != nil {
		return err
	}
	start, err := startOfChecks(calm, benches)
	if err != nil {
		return err
	}
	for i, b := range benches {
		if err := run.add(ctx, b, start.Projects[i].Leaving); err != nil {
			return inProject(b.w, err)
		}
	}
	for _, inventory := range start.inventories {
		if err := inventory.NoteChecks(calm); err != nil {
			return err
		}
	}
	if start.clean && run.standing == task.StandingPassed {
		p.passedKey = start.Key()
	}
	if run.altered {
		if p.checkpoints, err = e.checkpoint(calm, t, fmt.Sprintf("%d-checks", t.Last().Number)); err != nil {
			return err
		}
	}
	for _, result := range run.results {
		if result.Added != nil {
			p.warnings = append(p.warnings, fmt.Sprintf("The check %s left files that Git does not ignore, so its result is stale: %s. Ignore or delete them, or run the checks again to take them in.",
				result.Name(), strings.Join(result.Added, ", ")))
		}
	}
	p.standing, p.objection = run.standing, objectionTo(run.results)
	if p.objection != nil && p.objection.Action == task.ActionFixChecks && t.Last().CheckRetry < run.retries {
		p.sendBack = task.FixPrompt(run.results)
	}
	return nil
}

func (run *checkRun) add(ctx context.Context, b bench, tree string) error {
	results, tree, err := b.checkFrom(ctx, tree)
	// Only this run counts: an earlier pass must not stand in for a check that was stopped.
	standing := (&task.Task{Attempts: []task.Attempt{{Checks: results}}}).OwnStanding(b.Checks, tree)
	run.results, run.standing = append(run.results, results...), run.standing.And(standing)
	run.altered = run.altered || slices.ContainsFunc(results, func(c task.Check) bool { return c.Tree != tree })
	if slices.ContainsFunc(results, task.Check.Failed) {
		run.retries = max(run.retries, b.CheckRetries)
	}
	return err
}

func objectionTo(results []task.Check) *task.Verdict {
	failed := slices.DeleteFunc(slices.Clone(results), func(c task.Check) bool { return !c.Failed() })
	if len(failed) == 0 {
		return nil
	}
	v := task.Verdict{State: task.NeedsAttention, Reason: task.CheckFailed}
	first := failed[0]
	if first.Outcome == task.OutcomeAltered {
		v.Detail = fmt.Sprintf("Files changed while the check %s ran, so it proves nothing about them: %s.", first.Name(), strings.Join(first.Altered, ", "))
		v.Advice, v.Action = "Look at that change, then run the checks again.", task.ActionRunChecks
		return &v
	}
	v.Detail = "The check " + first.Name() + " " + first.Ending() + "."
	if len(failed) > 1 {
		v.Detail += fmt.Sprintf(" %d of %d checks failed.", len(failed), len(results))
	}
	v.Advice, v.Action = "Send the output to the agent, or fix it yourself and run the checks again.", task.ActionFixChecks
	return &v
}

func checksHalted(halt agents.Halt) task.Verdict {
	v := agents.Halted(halt)
	v.Detail = "The turn was valid, but its checks were stopped."
	if halt == agents.HaltInterrupt {
		v.Detail = "The turn was valid, but Drover's engine went away before its checks had finished."
	}
	v.Advice, v.Action = "Run the checks again.", task.ActionRunChecks
	return v
}

// apply records a proof in a task whose last attempt has a verdict, and settles it.
func (p proof) apply(t *task.Task) error {
	attempt := t.Last()
	if p.passedKey != "" {
		t.Proof.NotePass(p.passedKey)
	}
	if p.retried || p.standing == task.StandingNone {
		t.Proof.Failure = nil
	}
	if p.trial != nil {
		t.Proof.NoteTrial(*p.trial)
	}
	if p.retried && t.Proof.Failure != nil {
		p.standing, p.objection = task.StandingFailed, new(gate.Verdict(*t))
	}
	if p.objection != nil {
		*attempt.Verdict = attempt.Verdict.Overruled(*p.objection)
	}
	for _, warning := range p.warnings {
		if !slices.Contains(attempt.Warnings, warning) {
			attempt.Warnings = append(attempt.Warnings, warning)
		}
	}
	t.Standing = p.standing
	recordCheckpoints(t, p.checkpoints)
	return t.Become(attempt.Verdict.State)
}

// sendBack settles a task and queues its next attempt in one step, so that
// nobody who waits sees the failure as the end.
func (e *Engine) sendBack(ctx context.Context, id task.ID, prompt string, settle func(*task.Task) error) error {
	_, err := e.store.AddAttempt(id, prompt, func(t *task.Task) error {
		if err := settle(t); err != nil {
			return err
		}
		last := t.Last()
		t.Attempts = append(t.Attempts, task.Attempt{
			Number: last.Number + 1, Options: last.Options, Resume: t.Conversation(), CheckRetry: last.CheckRetry + 1, Queued: time.Now().UTC(),
		})
		return t.Become(task.Queued)
	})
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	// After a Stop, that settles the new attempt; after a quit, the next engine runs it.
	if ctx.Err() == nil {
		e.lineUp(id)
	}
	return nil
}
