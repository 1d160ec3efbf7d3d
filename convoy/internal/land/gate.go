package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/gate"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// exit is a way for a task's work to leave its worktree: a merge, or else a push.
type exit struct {
	task.Confirmation
	merging bool
	// into overrides the task's target.
	into string
	// method is a merge's. A push either squashes, or has none.
	method task.Method
	// message is for the commit, and pullText is the title and description of a pull request.
	message, pullText string
	// wanted, if set, is asked before each step whether the work is still to leave.
	wanted func(*task.Task) bool
	// work, if set, holds the tree that each worktree must still have.
	work []string
	// rehearseOn is set for a rehearsal. It holds, for each workspace, the private commit that stands in for its target.
	// rehearseAfter are the tasks whose work those commits hold.
	rehearseOn    []string
	rehearseAfter []task.ID
	// onExamined, if set, sees the facts before the gate's own refusals, and may refuse the work itself.
	onExamined func(examination) error
}

func (way exit) rehearsing() bool { return way.rehearseOn != nil }

// examination is the gate's decision on a task, with what it was made from.
type examination struct {
	gate.Facts
	gate.Decision
	// parts has an item for each of Projects.
	parts []examinedPart
	// hookChanged are the files that commit hooks have changed on this way out.
	hookChanged []string
	// where, if set, says what a trial runs on, in place of [task.Trial.Where].
	where string
}

type examinedPart struct {
	// The forecast is empty for a push.
	forecastMerge
	prepared workspace.PreparedWorktree
}

// mostTrials bounds how often the checks run again for a target that keeps moving.
const mostTrials = 5

// throughGate is the only way out of a worktree. It runs the checks if what would
// leave has not passed them, and then calls leave, with the task claimed.
func (s *Service) throughGate(ctx context.Context, ref task.Ref, way exit, leave func(examination) error) error {
	var tried examination
	for _, tree := range way.work {
		tried.Projects = append(tried.Projects, gate.Project{Work: tree})
	}
	for range mostTrials + 1 {
		x, left, err := s.tryToLeave(ctx, ref, way, tried, leave)
		switch {
		case errors.Is(err, worktree.ErrTargetMoved):
		case left || err != nil:
			return err
		default:
			// The task is not claimed meanwhile, so the user can still continue or discard it.
			if err := s.proveBeforeLeaving(ctx, x, way); err != nil {
				return err
			}
		}
		tried = x
	}
	return task.Refuse(task.CodeWrongState, "The target kept moving while the merge was checked. Merge again.")
}

// tryToLeave calls leave if the gate is open. With no error, left is false if only the checks stand in the way.
func (s *Service) tryToLeave(ctx context.Context, ref task.Ref, way exit, tried examination, leave func(examination) error) (x examination, left bool, err error) {
	op := task.OpPush
	label := "before-push"
	if way.merging {
		op = task.OpMerge
		label = "closed"
	}
	if way.rehearsing() {
		label = "rehearsed"
	}
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, op)
	if err != nil {
		return x, false, err
	}
	defer release()
	if way.wanted != nil && !way.wanted(&t) {
		return x, false, context.Canceled
	}
	if x, err = s.examine(ctx, t, way, label); err != nil {
		return x, false, err
	}
	if way.onExamined != nil {
		if err := way.onExamined(x); err != nil {
			return x, false, err
		}
	}
	log := ledger.Log(t.ID).With("step", op, "rehearsal", way.rehearsing())
	if err := cmp.Or(x.checkSameWork(tried), x.checkReviewed(way), s.storeAccepted(x, way), x.Refusal(way.Unproven)); err != nil {
		// Only the code, since the message may quote the user's files.
		if refusal, refused := errors.AsType[*task.Refusal](err); refused {
			log.Info("the gate refuses", "code", refusal.Code)
		}
		return x, false, err
	}
	if x.Recheck != "" && !way.Unproven {
		log.Info("the gate needs a trial first")
		return x, false, x.checkCheckouts(ctx, way)
	}
	log.Info("the gate is open", "unproven", way.Unproven)
	return x, true, leave(x)
}

// checkSameWork refuses work that was edited while its checks ran. The edit may be half done.
func (x examination) checkSameWork(earlier examination) error {
	for i, project := range earlier.Projects {
		if project.Work != x.Projects[i].Work {
			return task.Refuse(task.CodeChanged, "The worktree changed while its checks ran. Look at its changes, and try again.")
		}
	}
	return nil
}

// checkReviewed refuses any other files than those that the user said they saw.
func (x examination) checkReviewed(way exit) error {
	if way.Reviewed == "" || !slices.ContainsFunc(x.Projects, func(p gate.Project) bool { return p.Due }) {
		return nil
	}
	for _, project := range x.Projects {
		if len(project.Unreviewed) > 0 && project.ReviewNamed {
			return ledger.InProject(project.Workspace, task.Refuse(task.CodeChanged, "The worktree has changed since you reviewed it; look at its changes again."))
		}
	}
	return nil
}

// checkCheckouts spares the user a wait for checks whose merge would be refused anyway.
func (x examination) checkCheckouts(ctx context.Context, way exit) error {
	for i, part := range x.parts {
		if !x.Merging || way.rehearsing() || !x.Projects[i].Due {
			continue
		}
		if err := part.repo.CheckCheckout(ctx, part.Forecast); err != nil {
			return ledger.InProject(part.w, err)
		}
	}
	return nil
}

// storeAccepted keeps the findings that this request accepts, so that the user is not asked again.
func (s *Service) storeAccepted(x examination, way exit) error {
	if len(way.Accept) == 0 {
		return nil
	}
	_, err := s.Ledger.Update(x.Task.ID, func(t *task.Task) error {
		for i, project := range x.Projects {
			for _, id := range way.Accept {
				if project.Found(id) {
					t.Workspaces[i].Accept(id)
				}
			}
		}
		return nil
	})
	return err
}

// examine gathers the facts of a task for the gate. It takes a checkpoint under label, unless that is "".
func (s *Service) examine(ctx context.Context, t task.Task, way exit, label string) (x examination, err error) {
	reviewed, err := reviewedTrees(t, way)
	if err != nil {
		return x, err
	}
	if t, err = s.withMaskedTitle(ctx, t); err != nil {
		return x, err
	}
	x.Facts = gate.Facts{Task: t, Merging: way.merging}
	for _, part := range t.Parts() {
		// A push sends one project of a linked task.
		leaves := way.merging || part.Index() == t.Index()
		examined, project, err := s.examinePart(ctx, part, way, label, leaves)
		if err == nil && leaves {
			err = s.findDoubts(ctx, examined, &project, reviewed[part.Index()])
		}
		if way.rehearsing() {
			// Nothing leaves, and the user reviews the work before anything does.
			project.Unreviewed = nil
		}
		if refusal := examined.awaitedRefusal(); refusal != nil && project.Due && !way.rehearsing() {
			project.Obstacle = refusal
		}
		if err == nil && project.Due {
			err = s.findObstacles(ctx, examined, &project, way)
		}
		if err != nil {
			return x, ledger.InProject(*part.Workspace(), err)
		}
		x.parts = append(x.parts, examined)
		x.Projects = append(x.Projects, project)
	}
	if x.Rival, err = s.rivalOf(ctx, t, way.into); err != nil {
		return x, err
	}
	x.Decision = gate.Decide(x.Facts)
	if way.rehearsing() && x.Recheck != "" {
		x.Recheck = "Drover is rehearsing the merge on a private copy of " + x.parts[0].Target + "."
		x.where = "in the rehearsal"
	}
	if way.merging && !slices.ContainsFunc(x.parts, func(p examinedPart) bool { return len(p.Changed) > 0 || p.LandedIn != "" }) && t.Linked() {
		x.Obstacles = append(x.Obstacles, task.Refusal{Code: task.CodeInvalid,
			Message: "There is nothing to merge: the task has changed none of its projects. Continue the task, or discard it."})
	}
	return x, nil
}

// reviewedTrees returns, for each workspace, the tree that the user says they saw, or "".
func reviewedTrees(t task.Task, way exit) ([]string, error) {
	trees := make([]string, len(t.Workspaces))
	if !way.merging || way.Reviewed == "" {
		trees[t.Index()] = way.Reviewed
		return trees, nil
	}
	given := strings.Split(way.Reviewed, ",")
	if len(given) != len(trees) {
		return nil, task.Refuse(task.CodeInvalid, "Task %s has %s, so give the reviewed tree of each, with commas between; `drover merge --dry-run` prints them.", t.ID, task.Count(len(trees), "project"))
	}
	for i, tree := range given {
		trees[i] = strings.TrimSpace(tree)
	}
	return trees, nil
}

// examinePart finds the tree of one project that would leave, and the commands that must pass on it.
func (s *Service) examinePart(ctx context.Context, t task.Task, way exit, label string, leaves bool) (part examinedPart, project gate.Project, err error) {
	if part.snapshot, err = s.takeSnapshot(ctx, t, label); err != nil {
		return part, project, err
	}
	// The checks that count are those of the branch that gets the work.
	landing := part.w
	landing.Target = cmp.Or(strings.TrimPrefix(way.into, "refs/heads/"), landing.Target)
	if renamed, err := part.repo.TargetName(ctx, part.w, landing.Target); err == nil {
		landing.Target = renamed
	}
	if part.prepared, _, err = s.Workspace.WorktreeOf(ctx, part.repo, t, landing); err != nil {
		return part, project, err
	}
	// A check that waits for the user's approval might be the one that fails.
	if err := s.Projects.RequireAnswer(part.w.Project, part.prepared.Settings, task.ForCheck); err != nil {
		return part, project, err
	}
	project = gate.Project{
		Workspace: part.w, Work: part.checkpoint.Tree, Leaving: part.checkpoint.Tree, Due: leaves,
		SetUp: part.prepared.Setup, Checks: part.prepared.Checks,
	}
	if !way.merging {
		return part, project, nil
	}
	if way.rehearsing() {
		// A task is rehearsed only after those that it follows.
		part.earlierWork = earlierWork{followsLanded: true}
		part.Forecast, err = part.repo.ForeseeOn(ctx, part.w, part.checkpoint.Commit, way.rehearseOn[t.Index()])
	} else {
		part.Forecast, err = part.foresee(ctx, part.toMerge(), way.into)
	}
	if err != nil {
		return part, project, err
	}
	project.Workspace.Target = part.Target
	project.Leaving = part.Tree
	project.Due = part.LandedIn == "" && (len(part.Changed) > 0 || !t.Linked())
	switch {
	case project.Due:
		err = part.repo.CheckLandable(ctx, part.w, part.Forecast, way.AllowMarkers)
	case part.LandedIn == "":
		err = part.repo.CheckFinished(ctx, part.w)
	case part.Tree == "":
		// The target has since changed the lines that this work brought.
		project.Leaving, _, err = part.repo.Differences(ctx, part.Onto, part.Onto)
	}
	if refusal, refused := errors.AsType[*task.Refusal](err); refused {
		if refusal.Code == task.CodeConflict && part.Tree == "" && part.unmerged != "" {
			// No update resolves this.
			refusal = &task.Refusal{Code: task.CodeWrongState, Files: refusal.Files, Message: fmt.Sprintf(
				"The task's change to %s does not apply without the work of task %s, which it started from. Merge that task first.", task.Names(refusal.Files, 5), part.unmerged)}
		}
		if first := s.landsAfter(t); refusal.Code == task.CodeConflict && len(first) > 0 && !way.rehearsing() {
			refusal = &task.Refusal{Code: task.CodeWrongState, Files: refusal.Files, Message: fmt.Sprintf(
				"The task's change to %s was fitted to the work of %s in the rehearsal. Merge them in order with `drover merge --all`, or leave the others out first.",
				task.Names(refusal.Files, 5), task.Count(len(first), "other task"))}
		}
		project.Obstacle = refusal
		err = nil
	}
	return part, project, err
}

// findDoubts compares the work with what was validated and with what was reviewed.
func (s *Service) findDoubts(ctx context.Context, part examinedPart, project *gate.Project, reviewed string) (err error) {
	changedSince := func(earlier string) ([]string, error) {
		tree, files, err := part.repo.Differences(ctx, earlier, project.Work)
		if part.w.SameWork(tree, project.Work) {
			return nil, err
		}
		return files, err
	}
	last := part.Last()
	if last.Checkpoints != nil {
		if project.Edited, err = changedSince(last.Checkpoints[part.Index()]); err != nil {
			return err
		}
	}
	if project.Due && part.Onto != "" {
		project.Unready = part.unready
		project.Unmerged = part.unmerged
	}
	if reviewed != "" {
		project.ReviewNamed = true
		if project.Unreviewed, err = changedSince(reviewed); err != nil {
			err = cmp.Or(ctx.Err(), task.Refuse(task.CodeChanged, "The worktree has changed since you reviewed it; look at its changes again."))
		}
		return err
	}
	// What changes after the last turn has ended is the user's own edit, which they need not review.
	if sighting := lastSighting(part.w.Review); sighting.Tree != "" && sighting.At.Before(last.Ended) {
		project.Unreviewed, err = changedSince(sighting.Tree)
	}
	return err
}

// findObstacles looks for weakened checks and for secrets in all that would leave,
// which includes the work of the tasks that this one follows.
func (s *Service) findObstacles(ctx context.Context, part examinedPart, project *gate.Project, way exit) (err error) {
	if project.Leaving == "" {
		return nil
	}
	accepted := slices.Concat(project.Workspace.Accepted, way.Accept)
	for _, carried := range part.carries {
		accepted = append(accepted, carried.Accepted...)
	}
	project.Workspace.Accepted = accepted

	leaving, err := part.leaving(ctx, way)
	if err != nil {
		return err
	}
	if project.Weakenings, err = s.Reviews.Weakenings(ctx, part.repo, project.Checks, leaving.fork, project.Work); err != nil {
		return err
	}
	for _, held := range s.Ledger.Held(part.Task) {
		at := slices.IndexFunc(project.Weakenings, func(found task.Weakening) bool { return found.ID == held.ID })
		if at >= 0 {
			project.Weakenings[at].Task = held.Task
		}
	}
	project.Secrets, project.SquashHelps, err = s.secretsLeaving(ctx, part, leaving, way, accepted)
	return err
}

func lastSighting(r task.Trail) task.Sighting {
	if r.Seen.At.After(r.Reviewed.At) {
		return r.Seen
	}
	return r.Reviewed
}
