package projects

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"drover/convoy/api"
	"drover/convoy/copylist"
	"drover/convoy/shell"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// namedCopies is how many of the files to copy a project's detail names.
const namedCopies = 50

// Project returns a project with its settings. A repository that cannot be read
// is one of its problems, since the settings are where that is put right.
func (s *Service) Project(ctx context.Context, id task.ProjectID) (d api.ProjectDetail, err error) {
	if d.Project, err = s.Store.Project(id); err != nil {
		return d, err
	}
	choices, err := s.Store.ProjectChoices(id)
	if err != nil {
		return d, err
	}
	d.Settings = choices.Settings
	d.Effective = choices.Settings
	d.Undecided = choices.Asked
	d.Declined = choices.Declined
	d.AgentSettings = forAgents(choices.Approved)
	if hook := choices.Webhook; hook != nil {
		d.Webhook = &api.Webhook{Host: hook.Host, Sent: hook.Sent, Problem: hook.Problem}
	}
	repo, err := s.Git.Open(ctx, d.Path)
	d.Missing = err != nil
	if !d.Missing {
		err = s.describeProject(ctx, repo, &d)
	}
	if err != nil {
		d.Problems = append(d.Problems, err.Error())
	}
	return d, ctx.Err()
}

func (s *Service) describeProject(ctx context.Context, repo *worktree.Repo, d *api.ProjectDetail) error {
	_, r, err := s.StartingPoint(ctx, repo, d.ID, "")
	if err != nil {
		return err
	}
	d.Shared = r.shared
	d.Effective = r.ProjectSettings
	d.Undecided = append(r.Undecided, without(d.Undecided, r.Undecided)...)
	patterns, problems, err := r.Patterns(ctx, repo)
	d.Problems = append(r.Source.UnusedSettings(ctx, repo), problems...)
	if err != nil {
		return err
	}
	copies, err := repo.IgnoredFiles(ctx, patterns)
	d.Copies = copies[:min(len(copies), namedCopies)]
	d.CopyCount = len(copies)
	if err != nil {
		return err
	}
	lines, err := r.copyLines(ctx, repo)
	d.Unmatched = copylist.Unmatched(lines, repo.Path(), copies)
	if err != nil {
		return err
	}
	if d.Offered, err = r.offered(ctx, repo); err != nil {
		return err
	}
	return r.describeFolders(ctx, repo, d)
}

// SetProjectSettings replaces the user's own settings. Open tasks meet the new
// ones at their next step.
func (s *Service) SetProjectSettings(ctx context.Context, id task.ProjectID, settings task.ProjectSettings) (api.ProjectDetail, error) {
	settings, err := s.checkProjectSettings(ctx, id, settings)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	return s.changeProject(ctx, id, func(c *store.ProjectChoices) { c.Settings = settings })
}

func (s *Service) checkProjectSettings(ctx context.Context, id task.ProjectID, settings task.ProjectSettings) (task.ProjectSettings, error) {
	project, err := s.Store.Project(id)
	if err != nil {
		return settings, err
	}
	settings, err = settings.Clean()
	if err != nil {
		return settings, err
	}
	err = shell.CheckSyntax(settings)
	if err != nil {
		return settings, err
	}
	_, err = s.ListedFolders(s.TaskEnv.KnownEnv(ctx), project.Path, settings)
	if err != nil {
		return settings, err
	}
	for i, pattern := range settings.Copy {
		// A file's full path is stored as a relative one, which outlasts a move of the repository.
		inside, err := filepath.Rel(project.Path, pattern)
		if _, missing := os.Lstat(pattern); missing == nil && err == nil && filepath.IsLocal(inside) {
			settings.Copy[i] = copylist.Literal(filepath.ToSlash(inside))
		}
	}
	if settings.Agent != "" {
		if _, err := s.Roster.Adapter(settings.Agent); err != nil {
			return settings, err
		}
	}
	before, err := s.Store.ProjectChoices(id)
	if err == nil && settings.Base != "" && settings.Base != before.Settings.Base {
		_, err = s.Base(ctx, id, settings.Base)
	}
	return settings, err
}

func (s *Service) changeProject(ctx context.Context, id task.ProjectID, change func(*store.ProjectChoices)) (api.ProjectDetail, error) {
	_, err := s.Store.Project(id)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	err = s.Store.UpdateProjectChoices(id, change)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	s.Ledger.Feed.ProjectsChanged()
	s.OnSettings()
	return s.Project(ctx, id)
}

// AnswerCommands records whether commands of the repository's may run. The
// answer holds for that text and that purpose, in that project, and no other.
func (s *Service) AnswerCommands(ctx context.Context, id task.ProjectID, a api.CommandAnswer) (api.ProjectDetail, error) {
	d, err := s.changeProject(ctx, id, func(c *store.ProjectChoices) {
		c.Approved = without(c.Approved, a.Commands)
		c.Declined = without(c.Declined, a.Commands)
		c.Asked = without(c.Asked, a.Commands)
		if a.Approve {
			c.Approved = append(c.Approved, a.Commands...)
		} else {
			c.Declined = append(c.Declined, a.Commands...)
		}
	})
	if err != nil || d.Missing || len(d.Undecided) > 0 {
		return d, err
	}
	waiting, _, err := s.Store.Tasks(store.Query{Project: id, Group: task.GroupNeedsYou})
	if err != nil {
		return d, err
	}
	// Those that go on join the queue in the order that they first had.
	slices.SortFunc(waiting, func(a, b task.Task) int { return a.Last().Queued.Compare(b.Last().Queued) })
	for _, t := range waiting {
		if v := t.Last().Verdict; v == nil || v.Action != task.ActionOpenProject {
			continue
		}
		t, err := s.Ledger.Update(t.ID, func(t *task.Task) error {
			unblock(t, "You have answered since.")
			return nil
		})
		if err == nil && t.Autopilot.On() {
			err = s.OnAnswered(ctx, t)
		}
		if err != nil {
			return d, err
		}
	}
	return d, nil
}

// unblock changes the advice of a task that waited on the project's settings.
func unblock(t *task.Task, news string) {
	if v := t.Last().Verdict; v != nil && v.Action == task.ActionOpenProject {
		v.Advice = news + " Continue to start the agent."
		v.Action = task.ActionContinue
	}
}

// AnswerOffer adds files to those that are copied, and ends the offer. Agent settings that appear later are offered too.
func (s *Service) AnswerOffer(ctx context.Context, id task.ProjectID, a api.OfferAnswer) (api.ProjectDetail, error) {
	var added task.ProjectSettings
	for _, file := range a.Files {
		added.Copy = append(added.Copy, copylist.Literal(file))
	}
	added, err := added.Clean()
	if err != nil {
		return api.ProjectDetail{}, err
	}
	before, err := s.Project(ctx, id)
	if err != nil {
		return before, err
	}
	return s.changeProject(ctx, id, func(c *store.ProjectChoices) {
		c.Settings = added.Over(c.Settings)
		c.Offered = append(c.Offered, before.Offered...)
		c.OfferAnswered = true
	})
}
