package projects

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/projectconfig"
	"drover/convoy/copylist"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
)

// agentConfig is a file or folder of a worktree's with which a CLI would run programs.
type agentConfig struct {
	projectconfig.Finding
	// folder is where it was found, from the worktree's top, with forward slashes.
	folder string
}

func (c agentConfig) name() string { return task.VisibleName(path.Join(c.folder, c.Path)) }

// command is what the user approves. Its first line is the name.
func (c agentConfig) command() task.Command {
	return task.Command{Purpose: task.ForAgent, Text: fmt.Sprintf("%s\n%s\n(content %s)", c.name(), c.Shown, c.Digest)}
}

// VetAgentConfig decides whether a job's CLI may load the project's own hooks, plugins and servers, which
// would run with the user's rights. It has the job leave out those that are not approved, and
// refuses it if the CLI cannot. The full modes need no approval, and the restricted ones load none.
func (s *Service) VetAgentConfig(ctx context.Context, t task.Task, job *agents.Job) (warnings []string, err error) {
	reader, reads := job.Adapter.(projectconfig.Reader)
	if mode := job.Turn.Mode; !reads || mode.SkipsPrompts() || mode.Restricted() {
		return nil, nil
	}
	w := t.Workspaces[0]
	choices, err := s.Store.ProjectChoices(w.Project)
	if err != nil {
		return nil, err
	}
	unapproved, err := s.unapprovedConfig(ctx, w, job.Turn, reader.ProjectConfig(job.Turn, os.DirFS), choices.Approved)
	if err != nil || unapproved == nil {
		return nil, err
	}
	undecided := slices.DeleteFunc(slices.Clone(unapproved), func(c agentConfig) bool { return slices.Contains(choices.Declined, c.command()) })
	if err := s.askAbout(w.Project, undecided); err != nil {
		return nil, err
	}
	cli := job.Adapter.Info().Name
	if at := slices.IndexFunc(unapproved, func(c agentConfig) bool { return c.Unavoidable }); at >= 0 {
		ledger.Log(t.ID).Info("the CLI cannot leave out a project's settings that are not approved", "file", unapproved[at].name())
		return nil, task.Refuse(task.CodeUnapproved, "%s would run programs from the project's %s, which you have not approved, and it cannot leave that out. The mode full needs no approval, and `drover project show %s` shows what would run.",
			cli, unapproved[at].name(), w.Project)
	}
	ledger.Log(t.ID).Info("the CLI leaves out the project's settings", "unapproved", len(unapproved))
	job.Turn.WithoutProjectConfig = true
	if len(undecided) == 0 {
		return nil, nil
	}
	return []string{fmt.Sprintf("%s ran without the project's own settings for it, because %s can start programs with your rights. To use them, approve that in the project's settings, or see `drover project show %s`.",
		cli, task.Names(namesOf(undecided), 5), w.Project)}, nil
}

func (s *Service) unapprovedConfig(ctx context.Context, w task.Workspace, turn agents.Turn, rules []projectconfig.Rule, approved []task.Command) (unapproved []agentConfig, err error) {
	folders := turn.Folders()
	for _, folder := range folders {
		findings, err := projectconfig.Find(os.DirFS(folder), rules)
		if err != nil {
			return nil, err
		}
		inside, _ := filepath.Rel(folders[len(folders)-1], folder)
		for _, finding := range findings {
			config := agentConfig{finding, filepath.ToSlash(inside)}
			if !slices.Contains(approved, config.command()) && !s.isUsersOwn(ctx, w, config, rules) {
				unapproved = append(unapproved, config)
			}
		}
	}
	return unapproved, nil
}

// isUsersOwn reports whether the user's checkout has the very same files, and Git ignores them there. No repository can bring those.
func (s *Service) isUsersOwn(ctx context.Context, w task.Workspace, config agentConfig, rules []projectconfig.Rule) bool {
	theirs, _ := projectconfig.Find(os.DirFS(filepath.Join(w.Repo, config.folder)), rules)
	if !slices.ContainsFunc(theirs, func(f projectconfig.Finding) bool { return f.Digest == config.Digest }) {
		return false
	}
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return false
	}
	var patterns []string
	for _, file := range config.Files {
		patterns = append(patterns, copylist.Literal(path.Join(config.folder, file)))
	}
	ignored, _ := repo.IgnoredFiles(ctx, patterns)
	return !slices.ContainsFunc(config.Files, func(file string) bool { return !slices.Contains(ignored, path.Join(config.folder, file)) })
}

// askAbout puts the question on the project's page, in place of those about other contents of the same files.
func (s *Service) askAbout(project task.ProjectID, undecided []agentConfig) error {
	if len(undecided) == 0 {
		return nil
	}
	names := namesOf(undecided)
	err := s.Store.UpdateProjectChoices(project, func(c *store.ProjectChoices) {
		c.Asked = slices.DeleteFunc(c.Asked, func(asked task.Command) bool {
			name, _, _ := strings.Cut(asked.Text, "\n")
			return asked.Purpose == task.ForAgent && slices.Contains(names, name)
		})
		for _, config := range undecided {
			c.Asked = append(c.Asked, config.command())
		}
	})
	s.Ledger.Feed.ProjectsChanged()
	return err
}

func namesOf(configs []agentConfig) (names []string) {
	for _, config := range configs {
		names = append(names, config.name())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// forAgents returns those of the commands that are an agent's settings.
func forAgents(commands []task.Command) []task.Command {
	return slices.DeleteFunc(slices.Clone(commands), func(c task.Command) bool { return c.Purpose != task.ForAgent })
}
