package tools

import (
	"context"
	"slices"

	"drover/convoy/bridge"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// Bounds on an assignment, which must fit in an agent's context.
const (
	assignedRequest = 8 << 10
	assignedOthers  = 20
	assignedFiles   = 50
)

type assignment struct {
	Task    task.ID   `json:"task"`
	Title   string    `json:"title"`
	Attempt int       `json:"attempt"`
	Mode    task.Mode `json:"mode"`
	// Request is the start of the first prompt.
	Request  string            `json:"request"`
	Projects []assignedProject `json:"projects"`
	Unread   int               `json:"unread_messages"`
	Others   []neighbour       `json:"other_tasks"`
	More     int               `json:"more_tasks,omitempty"`
}

type assignedProject struct {
	Name       string   `json:"name"`
	Worktree   string   `json:"worktree"`
	Branch     string   `json:"branch"`
	Base       string   `json:"base"`
	BaseCommit string   `json:"base_commit"`
	Checks     []string `json:"checks"`
	// DevServer is set while the project's run command is running.
	DevServer string `json:"dev_server,omitempty"`
}

type neighbour struct {
	Task  task.ID      `json:"task"`
	Title string       `json:"title"`
	State task.State   `json:"state"`
	Agent task.AgentID `json:"agent"`
	// Doing is what it is at now, or the start of its last answer.
	Doing string `json:"doing,omitempty"`
	// Files is null if they could not be read.
	Files     []string `json:"files"`
	MoreFiles int      `json:"more_files,omitempty"`
}

func (s *Service) assignmentTools() []bridge.Tool {
	return []bridge.Tool{bridge.NewTool("assignment",
		"Describe your task, its project, base and checks, and the project's other open tasks with the files that they have changed.", s.assignment)}
}

func (s *Service) assignment(ctx context.Context, caller bridge.Caller, _ struct{}) (a assignment, err error) {
	t, err := s.Store.FindTask(caller.Task)
	if err != nil {
		return a, err
	}
	request, err := s.Store.Prompt(t.ID, 1)
	if err != nil {
		return a, err
	}
	a = assignment{
		Task: t.ID, Title: t.Title, Attempt: caller.Attempt, Mode: t.Last().Mode, Request: task.Clip(request, assignedRequest),
		Unread: t.Mail.ForTask, Others: []neighbour{},
	}
	if a.Projects, err = s.assignedProjects(ctx, t); err != nil {
		return a, err
	}
	others, err := s.neighbours(t)
	a.More = max(0, len(others)-assignedOthers)
	for _, other := range others[:len(others)-a.More] {
		a.Others = append(a.Others, s.describeNeighbour(ctx, t, other))
	}
	return a, err
}

func (s *Service) assignedProjects(ctx context.Context, t task.Task) (assigned []assignedProject, err error) {
	projects, err := s.Projects.Projects(ctx)
	if err != nil {
		return nil, err
	}
	service := s.Workspace.Commands.DescribeService(t.ID)
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		r, err := s.Projects.SettingsOf(ctx, repo, t, w)
		p := assignedProject{Name: w.Name, Worktree: w.Worktree, Branch: w.Branch, Base: w.Base, BaseCommit: w.BaseCommit, Checks: append([]string{}, r.Checks...)}
		if at := slices.IndexFunc(projects, func(p task.Project) bool { return p.ID == w.Project }); at >= 0 && !t.Linked() {
			p.Name = projects[at].Name
		}
		if service != nil && service.Outcome == task.OutcomeRunning && service.Workspace == w.Name {
			p.DevServer = service.URL
		}
		assigned = append(assigned, p)
		return err
	})
	return assigned, err
}

// neighbours returns the other open tasks of a task's projects, newest first.
// A draft is left out: the user has not sent it to anyone.
func (s *Service) neighbours(t task.Task) ([]task.Task, error) {
	open, err := s.Store.OpenTasks()
	open = slices.DeleteFunc(open, func(other task.Task) bool {
		return other.ID == t.ID || other.State == task.Draft || !slices.ContainsFunc(other.Workspaces, func(w task.Workspace) bool { return ledger.WorkspaceIn(t, w.Project) != nil })
	})
	slices.SortStableFunc(open, func(a, b task.Task) int { return b.Created.Compare(a.Created) })
	return open, err
}

// describeNeighbour tells t of another task, as far as their projects are the same.
func (s *Service) describeNeighbour(ctx context.Context, t, other task.Task) neighbour {
	n := neighbour{Task: other.ID, Title: other.Title, State: other.State, Agent: other.Last().Agent, Files: []string{}}
	shared := slices.DeleteFunc(other.Parts(), func(part task.Task) bool { return ledger.WorkspaceIn(t, part.Workspace().Project) == nil })
	if summary := s.Ledger.Summarize(other); len(shared) == len(other.Workspaces) && other.State != task.Queued {
		n.Doing = summary.Activity
		if other.State.Settled() {
			n.Doing = task.OneLine(summary.Result, 300)
		}
	}
	if !other.EverStarted() {
		return n
	}
	err := s.Ledger.EachRepo(ctx, shared, func(part task.Task, repo *worktree.Repo) error {
		from, to, err := repo.Current(ctx, *part.Workspace())
		if err != nil {
			return err
		}
		altered, added, err := repo.Compare(ctx, from, to)
		n.Files = append(n.Files, ledger.WorkspaceIn(t, part.Workspace().Project).Paths(slices.Concat(altered, added)...)...)
		return err
	})
	n.MoreFiles = max(0, len(n.Files)-assignedFiles)
	n.Files = n.Files[:len(n.Files)-n.MoreFiles]
	if err != nil {
		n.Files = nil
		n.MoreFiles = 0
	}
	return n
}
