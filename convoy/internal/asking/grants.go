package asking

import (
	"context"
	"maps"
	"slices"

	"drover/convoy/grant"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// grantsOf returns the grants that a lasting decision on a request makes.
func grantsOf(r task.Request, decision task.Decision) (grants []task.Grant) {
	for _, prefix := range decision.Prefixes {
		grants = append(grants, task.Grant{Prefix: true, Request: task.Request{Operation: task.OpRun, Target: prefix, LeavesSandbox: r.LeavesSandbox}})
	}
	if grants == nil {
		return []task.Grant{{Request: r.Lasting()}}
	}
	return grants
}

// grantToTask adds what a decision allows for the rest of the task, if anything.
func grantToTask(t *task.Task, r task.Request, decision task.Decision) {
	if !decision.Allow || !decision.ForTask {
		return
	}
	for _, g := range grantsOf(r, decision) {
		t.Grants = task.WithGrant(t.Grants, string(t.ID), g)
	}
}

// grantToProjects stores what a decision allows for the task's projects, if anything.
func (s *Service) grantToProjects(t task.Task, r task.Request, decision task.Decision) error {
	if !decision.Allow || !decision.ForProject {
		return nil
	}
	defer s.Ledger.Feed.ProjectsChanged()
	for _, w := range t.Workspaces {
		err := s.Store.UpdateProjectChoices(w.Project, func(choices *store.ProjectChoices) {
			if listHost(choices, r) {
				return
			}
			for _, g := range grantsOf(r, decision) {
				g.Start = startOf(g, w)
				choices.Grants = task.WithGrant(choices.Grants, string(w.Project), g)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// startOf returns the folder that a grant is tied to, because its paths would name other files from any other.
func startOf(g task.Grant, w task.Workspace) string {
	if g.Prefix || !slices.Contains([]task.Operation{task.OpRun, task.OpEdit, task.OpRead}, g.Operation) {
		return ""
	}
	return w.Folder
}

// projectGrants returns the grants that all of a task's projects hold, so that
// none lets a linked task do in one project what was allowed for another.
func (s *Service) projectGrants(t task.Task) (common []task.Grant, err error) {
	for i, w := range t.Workspaces {
		choices, err := s.Store.ProjectChoices(w.Project)
		if err != nil {
			return nil, err
		}
		held := slices.DeleteFunc(choices.Grants, func(g task.Grant) bool { return g.Start != startOf(g, w) })
		if i == 0 {
			common = held
		}
		common = slices.DeleteFunc(slices.Clone(common), func(g task.Grant) bool {
			return !slices.ContainsFunc(held, func(other task.Grant) bool { return other.Request == g.Request && other.Prefix == g.Prefix })
		})
	}
	return common, nil
}

// allowance gathers all that could allow a request. What cannot be read allows nothing, so the user is asked.
func (s *Service) allowance(t task.Task, r task.Request) grant.Allowance {
	a := grant.Allowance{Start: t.StartFolder(), Top: t.Folder()}
	shared, err := s.projectGrants(t)
	if err != nil {
		ledger.Log(t.ID).Error("its project's grants could not be read", "error", err)
	}
	readsOnly := t.Planning || t.Last().Mode.Restricted()
	if readsOnly {
		// What was allowed for other tasks must not widen this one's mode.
		shared = slices.DeleteFunc(shared, func(g task.Grant) bool { return g.Operation == task.OpRun || g.Operation == task.OpEdit })
	}
	a.Grants = slices.Concat(t.GrantsInForce(), shared)
	if s.listsHost(t, r) {
		a.Grants = append(a.Grants, task.Grant{Request: r})
	}
	if !readsOnly && r.Shell != "" {
		a.Own, a.Confined, err = s.ownCommands(t)
		if err != nil {
			ledger.Log(t.ID).Warn("its set-up and checks could not be read, so they need leave", "error", err)
		}
	}
	return a
}

// ownCommands returns the set-up and the checks in force: those that the agent's CLI
// may run, and those that would have more rights there than when Drover runs them.
func (s *Service) ownCommands(t task.Task) (own, confined []grant.Command, err error) {
	ctx := s.TaskEnv.ForTask(context.Background(), t.ID)
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		b, _, err := s.Workspace.WorktreeOf(ctx, repo, t, w)
		if err != nil {
			return err
		}
		var commands []grant.Command
		for _, text := range slices.Concat([]string{b.Setup}, b.Setups, b.Checks) {
			if text != "" {
				commands = append(commands, grant.Command{Text: text, Folder: w.Worktree})
			}
		}
		// In the mode full, the CLI is in that sandbox itself.
		if b.ConfinesCommands() && t.Last().Mode != task.ModeFull {
			confined = append(confined, commands...)
		} else {
			own = append(own, commands...)
		}
		return nil
	})
	return own, confined, err
}

// allowCovered answers the open requests, of any task, that a new grant covers.
func (s *Service) allowCovered() {
	s.mu.Lock()
	open := maps.Clone(s.open)
	s.mu.Unlock()
	for id, d := range open {
		t, err := s.Store.FindTask(id)
		if err != nil {
			ledger.Log(id).Error("its permission requests could not be read", "error", err)
			continue
		}
		for _, p := range openPetitions(t) {
			if decision, covered := s.allowance(t, p.Request).Decide(p.Request); covered {
				// It fails if the request has just been closed, or else leaves it to the user.
				_ = d.resolve([]task.Petition{p}, decision)
			}
		}
	}
}
