package projects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/copylist"
	"drover/convoy/internal/ledger"
	"drover/convoy/projectfile"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Settings is the settings in force for a project at one commit: the user's own,
// over as much of the repository's as may be used.
type Settings struct {
	task.ProjectSettings
	choices store.ProjectChoices
	shared  task.ProjectSettings
	// Setups are the commands that Setup joins, if folders have set-ups of their own.
	Setups []string
	// Undecided are commands of the repository's that would run if approved.
	Undecided []task.Command
	Source    settingsSource
	baseLine  int
}

func (s *Service) settingsAt(ctx context.Context, repo *worktree.Repo, id task.ProjectID, source settingsSource) (r Settings, err error) {
	r.Source = source
	if r.choices, err = s.Store.ProjectChoices(id); err != nil {
		return r, err
	}
	file, err := readShared(ctx, repo, source, "")
	if err != nil {
		return r, err
	}
	r.shared = file.Settings
	r.baseLine = file.BaseLine
	own := r.choices.Settings
	r.ProjectSettings = own.Over(r.shared.Keeping(r.choices.Approved))
	r.Undecided = without(own.Over(r.shared).Commands(), r.Commands(), r.choices.Declined)
	return r, nil
}

func without(commands []task.Command, lists ...[]task.Command) []task.Command {
	dropped := slices.Concat(lists...)
	return slices.DeleteFunc(slices.Clone(commands), func(c task.Command) bool { return slices.Contains(dropped, c) })
}

// SettingsOf reads the repository's files from the present tip of the user's branch
// that w lands on, where no task's work can reach it. It refuses a file that
// cannot be used in full.
func (s *Service) SettingsOf(ctx context.Context, repo *worktree.Repo, t task.Task, w task.Workspace) (Settings, error) {
	source, err := s.sourceOfWorkspace(ctx, repo, w)
	if err != nil {
		return Settings{}, err
	}
	r, err := s.settingsAt(ctx, repo, w.Project, source)
	// The work of the tasks that t follows lands with it, so their checks must pass too.
	predecessors := s.Ledger.Predecessors(t, w.Project)
	if err == nil {
		r, err = r.forWork(ctx, repo, t, w, predecessors)
	}
	var checks []string
	for _, one := range slices.Concat([]task.Task{t}, predecessors) {
		own, unusable := checksInFolder(ledger.WorkspaceIn(one, w.Project).Folder, one.Checks)
		err = cmp.Or(err, unusable)
		checks = slices.Concat(own, checks)
	}
	r.ProjectSettings = task.ProjectSettings{Checks: checks}.Over(r.ProjectSettings)
	if t.Autopilot.On() {
		r.CheckRetries = cmp.Or(r.CheckRetries, task.DefaultRepairs)
	}
	if t.CheckRetries != nil {
		r.CheckRetries = *t.CheckRetries
	}
	return r, err
}

// StartingPoint resolves a base, where "" is the project's default, and returns
// the settings for a task that starts there.
func (s *Service) StartingPoint(ctx context.Context, repo *worktree.Repo, id task.ProjectID, name string) (worktree.Base, Settings, error) {
	at := func(name string) (worktree.Base, Settings, error) {
		base, err := repo.ResolveBase(ctx, name)
		if err != nil {
			return base, Settings{}, err
		}
		source, err := s.sourceOfBase(ctx, repo, id, base)
		if err != nil {
			return base, Settings{}, err
		}
		r, err := s.settingsAt(ctx, repo, id, source)
		return base, r, err
	}
	name = strings.TrimSpace(name)
	if name != "" {
		return at(name)
	}
	choices, err := s.Store.ProjectChoices(id)
	if err != nil {
		return worktree.Base{}, Settings{}, err
	}
	name = choices.Settings.Base
	if name != "" {
		return at(name)
	}
	head, r, err := at("")
	if err != nil || r.Base == "" {
		return head, r, err
	}
	base, there, err := at(r.Base)
	if _, refused := errors.AsType[*task.Refusal](err); refused && base.Commit == "" {
		err = r.Source.refuse("", fmt.Errorf(`Line %d has a bad value for "base". %w`, r.baseLine, err))
	}
	return base, there, err
}

// copyLines returns the lines that say what is to be copied. The user's own come last, and so win.
func (r Settings) copyLines(ctx context.Context, repo *worktree.Repo) ([]string, error) {
	data, err := repo.Includes(ctx, r.Source.Commit)
	lines := strings.FieldsFunc(task.CleanText(string(data)), func(r rune) bool { return r == '\n' || r == '\r' })
	return append(lines, r.Copy...), err
}

// Patterns returns all that is to be copied, as .gitignore patterns.
func (r Settings) Patterns(ctx context.Context, repo *worktree.Repo) (patterns, problems []string, err error) {
	lines, err := r.copyLines(ctx, repo)
	for _, line := range lines {
		readings, unusable := copylist.Read(line, repo.Path())
		patterns = append(patterns, readings...)
		if unusable != nil && slices.Contains(r.Copy, line) {
			problems = append(problems, fmt.Sprintf("One of the files to copy is not used. %v", unusable))
		} else if unusable != nil {
			problems = append(problems, fmt.Sprintf("A line of %s is not used. %v", worktree.IncludeFile, unusable))
		}
	}
	return patterns, problems, err
}

// RequireAnswer refuses while a command for one of purposes is undecided, and
// notes the question for the project's page.
func (s *Service) RequireAnswer(id task.ProjectID, r Settings, purposes ...task.Purpose) error {
	at := slices.IndexFunc(r.Undecided, func(c task.Command) bool { return slices.Contains(purposes, c.Purpose) })
	if at < 0 {
		return nil
	}
	err := s.Store.UpdateProjectChoices(id, func(c *store.ProjectChoices) { c.Asked = append(c.Asked, without(r.Undecided, c.Asked)...) })
	if err != nil {
		return err
	}
	s.Ledger.Feed.ProjectsChanged()
	what := "a command"
	if r.Undecided[at].Purpose.WidensSandbox() {
		what = "a folder for the sandbox"
	}
	if r.Undecided[at].Purpose == task.ForHost {
		what = "a host for the sandbox"
	}
	return task.Refuse(task.CodeUnapproved, "The repository's %s has %s that you have not approved or declined: %s.",
		projectfile.Name, what, task.Execution{Command: r.Undecided[at].Text}.Name())
}
