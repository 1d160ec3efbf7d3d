package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/gate"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Proof is what running a task's checks in its own worktree came to.
type Proof struct {
	// objection is nil if the checks leave a valid turn ready.
	objection *task.Verdict
	Standing  task.Standing
	warnings  []string
	// Checkpoints hold the worktree as a check left it, if one changed it.
	Checkpoints []worktree.Checkpoint
	// Saved are the checkpoints that Prove was given, each with its inventory as the checks left it, or with none.
	Saved []worktree.Checkpoint
	// passedKey is set if the checks passed with nothing to see but what would land.
	passedKey string
	// retried says that a failed trial was run again. trial is nil if it no longer applies.
	retried bool
	trial   *task.Trial
	// Failed are the checks that did not pass, and Repairs is how often the settings send them back to the agent.
	Failed  []task.Check
	Repairs int
}

// Judge returns what the checks make of a turn's verdict.
func (p Proof) Judge(verdict task.Verdict) task.Verdict {
	if p.objection == nil {
		return verdict
	}
	return verdict.Overruled(*p.objection)
}

// ProveAgain runs the checks once more, on the files as the first run left them.
func (s *Service) ProveAgain(ctx context.Context, t task.Task, first Proof, transcript *store.Transcript, retry RetryTrial) Proof {
	first.dropInventories()
	p := s.Prove(ctx, t, first.Saved, transcript, retry)
	if p.Checkpoints == nil {
		p.Checkpoints = first.Checkpoints
	}
	// What the first run left may have made this one pass, so only a trial can prove the files.
	p.passedKey = ""
	return p
}

// Prove runs the checks of a task that is checking. If ctx has ended, it only
// finds out whether there were any to run. saved are checkpoints that were taken just now, or nil.
func (s *Service) Prove(ctx context.Context, t task.Task, saved []worktree.Checkpoint, transcript *store.Transcript, retry RetryTrial) (p Proof) {
	p.Saved = slices.Clone(saved)
	p.Standing = task.StandingStale
	err := s.runChecks(ctx, t, transcript, &p)
	if err == nil && p.Standing == task.StandingPassed && t.Proof.Failure != nil {
		// A pass in the task's own worktree does not make up for a failure on top of its target.
		p.Standing = task.StandingStale
		err = addTrial(ctx, t, &p, retry)
	}
	switch {
	case p.Standing == task.StandingNone:
	case ctx.Err() != nil && p.Standing != task.StandingPassed:
		p.objection = new(checksHalted(agents.HaltOf(ctx)))
	case err != nil:
		p.objection = new(ledger.NeedsAttention(task.SetupFailed, fmt.Errorf("The checks could not run. %w", err), "Put that right, then run the checks again.", task.ActionRunChecks))
	}
	return p
}

// RetryTrial runs a task's failed trial again. It returns nil if that trial no longer has anything to say.
type RetryTrial func(context.Context, task.Task) (*task.Trial, error)

func addTrial(ctx context.Context, t task.Task, p *Proof, retry RetryTrial) (err error) {
	if p.passedKey != "" {
		t.Proof.NotePass(p.passedKey)
	}
	if p.trial, err = retry(ctx, t); err != nil {
		return err
	}
	p.retried = true
	p.Standing = task.StandingPassed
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

// prepareWorktrees prepares every worktree of a task that has checks, and returns none for any other.
func (s *Service) prepareWorktrees(ctx context.Context, t task.Task, transcript *store.Transcript, p *Proof) (worktrees []workspace.PreparedWorktree, err error) {
	calm := context.WithoutCancel(ctx)
	checks := 0
	err = s.Ledger.EachRepo(calm, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		r, err := s.Projects.SettingsOf(calm, repo, t, *part.Workspace())
		if err != nil {
			return err
		}
		checks += len(r.Checks)
		return s.Projects.RequireAnswer(part.Workspace().Project, r, task.ForCheck)
	})
	if err != nil || checks == 0 {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = s.Ledger.EachRepo(calm, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		b, setUpRan, warnings, err := s.Workspace.PrepareWorktree(ctx, repo, t, w, transcript)
		if setUpRan || err != nil {
			p.dropInventories()
		}
		p.warnings = append(p.warnings, w.Say(warnings...)...)
		worktrees = append(worktrees, b)
		return err
	})
	return worktrees, err
}

// dropInventories is for when the worktrees may have changed since they were saved.
func (p *Proof) dropInventories() {
	for i := range p.Saved {
		p.Saved[i].Inventory = nil
	}
}

// filesOf returns a worktree's tree and inventory: from saved[i] if those still hold, and else from a new look.
func filesOf(ctx context.Context, b workspace.PreparedWorktree, saved []worktree.Checkpoint, i int) (string, worktree.Inventory, error) {
	if saved != nil && saved[i].Inventory != nil && !saved[i].Inventory.Outdated() {
		return saved[i].Tree, *saved[i].Inventory, nil
	}
	tree, err := b.Place.Tree(ctx)
	if err != nil {
		return "", worktree.Inventory{}, err
	}
	inventory, err := b.Place.Inventory(ctx, tree)
	return tree, inventory, err
}

// checkStart is a task's worktrees as its checks find them.
type checkStart struct {
	gate.Facts
	inventories []worktree.Inventory
	// clean says that the checks see nothing that a trial of the same trees would not.
	clean bool
}

func startOfChecks(ctx context.Context, worktrees []workspace.PreparedWorktree, saved []worktree.Checkpoint) (start checkStart, err error) {
	start.clean = true
	for i, b := range worktrees {
		tree, inventory, err := filesOf(ctx, b, saved, i)
		if err != nil {
			return start, err
		}
		clean, err := inventory.Clean(ctx)
		if err != nil {
			return start, err
		}
		outdated, err := b.SetUpOutdated(ctx, tree)
		if err != nil {
			return start, err
		}
		start.clean = start.clean && clean && !outdated
		start.inventories = append(start.inventories, inventory)
		start.Projects = append(start.Projects, gate.Project{Leaving: tree, SetUp: b.Setup, Checks: b.Checks})
	}
	return start, nil
}

func (s *Service) runChecks(ctx context.Context, t task.Task, transcript *store.Transcript, p *Proof) error {
	calm := context.WithoutCancel(ctx)
	run := checkRun{standing: task.StandingNone}
	worktrees, err := s.prepareWorktrees(ctx, t, transcript, p)
	if err != nil {
		return err
	}
	start, err := startOfChecks(calm, worktrees, p.Saved)
	if len(worktrees) > 0 {
		p.dropInventories()
	}
	if err != nil {
		return err
	}
	for i, b := range worktrees {
		if err := run.add(ctx, b, start.Projects[i].Leaving); err != nil {
			return ledger.InProject(b.W, err)
		}
	}
	for i, inventory := range start.inventories {
		after, err := inventory.NoteChecks(calm)
		if err != nil {
			return err
		}
		if p.Saved != nil && p.Saved[i].Tree == start.Projects[i].Leaving {
			p.Saved[i].Inventory = &after
		}
	}
	if start.clean && run.standing == task.StandingPassed {
		p.passedKey = start.Key()
	}
	if run.altered {
		if p.Checkpoints, err = s.Workspace.Checkpoint(calm, t, fmt.Sprintf("%d-checks", t.Last().Number)); err != nil {
			return err
		}
	}
	for _, result := range run.results {
		if result.Added != nil {
			p.warnings = append(p.warnings, fmt.Sprintf("The check %s left files that Git does not ignore, so its result is stale: %s. Ignore or delete them, or run the checks again to take them in.",
				result.Name(), strings.Join(result.Added, ", ")))
		}
	}
	p.Standing = run.standing
	p.objection = objectionTo(run.results)
	p.Failed = failedAmong(run.results)
	p.Repairs = run.retries
	return nil
}

func (run *checkRun) add(ctx context.Context, b workspace.PreparedWorktree, tree string) error {
	results, tree, err := b.CheckFrom(ctx, tree)
	// Only this run counts: an earlier pass must not stand in for a check that was stopped.
	standing := (&task.Task{Attempts: []task.Attempt{{Checks: results}}}).OwnStanding(b.Checks, tree)
	run.results = append(run.results, results...)
	run.standing = run.standing.And(standing)
	run.altered = run.altered || slices.ContainsFunc(results, func(c task.Check) bool { return c.Tree != tree })
	if slices.ContainsFunc(results, task.Check.Failed) {
		run.retries = max(run.retries, b.CheckRetries)
	}
	return err
}

func failedAmong(results []task.Check) []task.Check {
	return slices.DeleteFunc(slices.Clone(results), func(c task.Check) bool { return !c.Failed() })
}

func objectionTo(results []task.Check) *task.Verdict {
	failed := failedAmong(results)
	if len(failed) == 0 {
		return nil
	}
	v := task.Verdict{State: task.NeedsAttention, Reason: task.CheckFailed}
	first := failed[0]
	if first.Outcome == task.OutcomeAltered {
		v.Detail = fmt.Sprintf("Files changed while the check %s ran, so it proves nothing about them: %s.", first.Name(), strings.Join(first.Altered, ", "))
		v.Advice = "Look at that change, then run the checks again."
		v.Action = task.ActionRunChecks
		return &v
	}
	v.Detail = "The check " + first.Name() + " " + first.Ending() + "."
	if len(failed) > 1 {
		v.Detail += fmt.Sprintf(" %d of %d checks failed.", len(failed), len(results))
	}
	v.Advice = "Send the output to the agent, or fix it yourself and run the checks again."
	v.Action = task.ActionFixChecks
	return &v
}

func checksHalted(halt agents.Halt) task.Verdict {
	v := agents.Halted(halt)
	v.Detail = "The turn was valid, but its checks were stopped."
	if halt == agents.HaltInterrupt {
		v.Detail = "The turn was valid, but Drover's engine went away before its checks had finished."
	}
	v.Advice = "Run the checks again."
	v.Action = task.ActionRunChecks
	return v
}

// Apply records a proof in a task whose last attempt has a verdict, and settles it.
func (p Proof) Apply(t *task.Task) error {
	attempt := t.Last()
	if p.passedKey != "" {
		t.Proof.NotePass(p.passedKey)
	}
	if p.retried || p.Standing == task.StandingNone {
		t.Proof.Failure = nil
	}
	if p.trial != nil {
		t.Proof.NoteTrial(*p.trial)
	}
	if p.retried && t.Proof.Failure != nil {
		p.Standing = task.StandingFailed
		p.objection = new(gate.Verdict(*t))
	}
	*attempt.Verdict = t.HeedHarms(p.Judge(*attempt.Verdict))
	for _, warning := range p.warnings {
		if !slices.Contains(attempt.Warnings, warning) {
			attempt.Warnings = append(attempt.Warnings, warning)
		}
	}
	t.Standing = p.Standing
	workspace.RecordCheckpoints(t, p.Checkpoints)
	return t.Become(attempt.Verdict.State)
}
