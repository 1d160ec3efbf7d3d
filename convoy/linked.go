package convoy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

// findLinkedSites is findSite for a request's further projects.
func (e *Engine) findLinkedSites(ctx context.Context, request api.NewTask, first site) ([]site, error) {
	if len(request.Linked) >= task.MaxLinked {
		return nil, task.Refuse(task.CodeInvalid, "A task can link at most %d projects; leave some out, or send a convoy.", task.MaxLinked)
	}
	sites := []site{first}
	for _, request.Repo = range request.Linked {
		p, err := e.findSite(ctx, &request)
		if err != nil {
			return nil, inProject(task.Workspace{Name: filepath.Base(request.Repo)}, err)
		}
		if at := slices.IndexFunc(sites, func(other site) bool { return other.repo.Same(p.repo) }); at >= 0 {
			return nil, task.Refuse(task.CodeInvalid, "%s is in the same repository as %s; name each repository once.", request.Repo, sites[at].repo.Path())
		}
		sites = append(sites, p)
	}
	return sites[1:], nil
}

// placeLinked gives a task its further workspaces, with one branch name, side by side in one folder.
func (e *Engine) placeLinked(ctx context.Context, c checkedTask, t *task.Task) error {
	if len(c.linked) == 0 {
		return nil
	}
	var others []*worktree.Repo
	for _, p := range c.linked {
		w, err := e.placeTask(ctx, p, *t)
		if err != nil {
			return err
		}
		t.Workspaces, others = append(t.Workspaces, w), append(others, p.repo)
		t.Standing = t.Standing.And(t.StandingFor(p.Checks, ""))
	}
	branch, err := c.site.repo.FreeBranch(ctx, c.site.BranchPrefix, t.ID, t.Title, others...)
	folder := filepath.Join(filepath.Dir(t.Workspaces[0].Worktree), string(t.ID)+"-linked")
	for i := range t.Workspaces {
		w := &t.Workspaces[i]
		w.Name = freeName(filepath.Base(w.Repo), t.Workspaces[:i])
		w.Branch, w.Worktree = branch, filepath.Join(folder, w.Name)
	}
	return err
}

// freeName keeps a repository's own name where it can, so that a path such as
// ../api leads from one worktree to the next as it does between the checkouts.
func freeName(wanted string, taken []task.Workspace) string {
	if wanted = strings.Trim(task.Clip(awkward.ReplaceAllString(wanted, "-"), 64), "-"); wanted == "" {
		wanted = "project"
	}
	name := wanted
	for n := 2; slices.ContainsFunc(taken, func(w task.Workspace) bool { return strings.EqualFold(w.Name, name) }); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}

// layoutNote tells the agent of a linked task where its projects are.
func layoutNote(t task.Task) string {
	if !t.Linked() {
		return ""
	}
	var note strings.Builder
	fmt.Fprintf(&note, "\n\nThis task spans %d projects. Your working folder is no repository itself, but holds a Git worktree of each, on the branch %s:", len(t.Workspaces), t.Workspaces[0].Branch)
	for _, w := range t.Workspaces {
		fmt.Fprintf(&note, "\n- %s: %s", w.Name, w.Worktree)
	}
	note.WriteString("\nRun a project's commands inside its worktree, and read its own instructions (such as AGENTS.md or CLAUDE.md) before you change it. Files outside these worktrees are no part of the work.")
	return note.String()
}

// strays warns of what lies in a linked task's folder, but in none of its worktrees.
func strays(t task.Task) []string {
	if !t.Linked() {
		return nil
	}
	entries, _ := os.ReadDir(t.Folder()) // A folder that is gone holds none.
	var names []string
	for _, entry := range entries {
		if !slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool { return entry.Name() == w.Name || entry.Name() == w.Name+".kept" }) {
			names = append(names, entry.Name())
		}
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("Outside every project, and so neither reviewed nor merged: %s, in %s.", task.Names(names, 5), t.Folder())}
}

// dropFolder removes a closed linked task's folder if it is empty, and returns notes on what keeps it.
func dropFolder(t task.Task) []string {
	if t.Linked() {
		_ = os.Remove(t.Folder())
	}
	return strays(t)
}

// inProject says which project of a linked task an error is about.
func inProject(w task.Workspace, err error) error {
	if err == nil || w.Name == "" {
		return err
	}
	if refusal, refused := errors.AsType[*task.Refusal](err); refused {
		return w.About(refusal)
	}
	return fmt.Errorf("%s%w", w.Say("")[0], err)
}

// eachRepo calls work for every part, with its repository, until one fails.
func (e *Engine) eachRepo(ctx context.Context, parts []task.Task, work func(task.Task, *worktree.Repo) error) error {
	for _, part := range parts {
		repo, err := e.git.Open(ctx, part.Workspace().Repo)
		if err == nil {
			err = work(part, repo)
		}
		if err != nil {
			return inProject(*part.Workspace(), err)
		}
	}
	return nil
}

// describeLinked lists a linked task's projects in its summary.
func (e *Engine) describeLinked(t task.Task, summary *api.Task) {
	if !t.Linked() {
		return
	}
	var outlooks []task.Outlook
	for _, part := range t.Parts() {
		w, landing := part.Workspace(), e.landingOf(part)
		summary.Linked = append(summary.Linked, api.Part{
			Name: w.Name, Project: w.Project, Repo: w.Repo, Base: w.Base, Target: w.Target, Worktree: w.Worktree, Stat: w.Stat, Merged: w.Merged, Landing: landing,
		})
		if landing.Outlook != nil {
			outlooks = append(outlooks, *landing.Outlook)
		}
	}
	if summary.Stat, summary.Outlook = t.Stat(), nil; len(outlooks) == len(t.Workspaces) {
		summary.Outlook = new(task.JoinOutlooks(t.Workspaces, outlooks))
	}
	*summary = summary.In(t.Workspace().Name)
}

func workspaceIn(t task.Task, project task.ProjectID) *task.Workspace {
	if at := slices.IndexFunc(t.Workspaces, func(w task.Workspace) bool { return w.Project == project }); at >= 0 {
		return &t.Workspaces[at]
	}
	return nil
}
