package asking

import (
	"maps"
	"slices"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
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

// allowedBy says what allows a request without asking, or "" if nothing does.
func (s *Service) allowedBy(t task.Task, r task.Request) task.Decider {
	shared, err := s.projectGrants(t)
	if err != nil {
		ledger.Log(t.ID).Error("its project's grants could not be read", "error", err)
	}
	covers := func(g task.Grant) bool { return g.Request == r.Subject() || g.Attempt == 0 && g.Request == r.Lasting() }
	if slices.ContainsFunc(slices.Concat(t.GrantsInForce(), shared), covers) {
		return task.ByGrant
	}
	return ""
}

// allowCovered allows the open requests, of any task, that a new grant covers.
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
			if by := s.allowedBy(t, p.Request); by != "" {
				d.decideSoon(task.Decision{Key: p.Key, Allow: true, By: by})
			}
		}
	}
}
