package projects

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/internal/ledger"
	"drover/convoy/projectfile"
	"drover/convoy/task"
	"drover/worktree"
)

// settingsSource is the commit that a repository's settings are read from. It is
// always one of the user's, and never a task's work.
type settingsSource struct {
	Commit string
	// Branch is the user's branch whose tip that is, or "".
	Branch string
}

// String names the source in a sentence.
func (s settingsSource) String() string {
	return cmp.Or(s.Branch, fmt.Sprintf("commit %.7s", s.Commit))
}

// sourceOfWorkspace returns the present tip of the user's branch that a workspace
// lands on. Without one, it returns the source that the task was created with.
func (s *Service) sourceOfWorkspace(ctx context.Context, repo *worktree.Repo, w task.Workspace) (settingsSource, error) {
	for _, branch := range []string{w.Target, w.SettingsBranch} {
		if s.workspaceOfRef(w.Project, branch) != nil {
			continue
		}
		if tip, err := repo.BranchTip(ctx, branch); err != nil || tip != "" {
			return settingsSource{Commit: tip, Branch: branch}, err
		}
	}
	return settingsSource{Commit: cmp.Or(w.SettingsCommit, w.BaseCommit)}, nil
}

// sourceOfBase returns the source for a new task. One that starts from another task's work shares that task's.
func (s *Service) sourceOfBase(ctx context.Context, repo *worktree.Repo, project task.ProjectID, base worktree.Base) (source settingsSource, err error) {
	owner := s.workspaceOfRef(project, base.Target)
	if base.Target == "" {
		owner, err = s.workspaceOfCommit(ctx, repo, project, base.Commit)
	}
	if owner == nil {
		return settingsSource{Commit: base.Commit, Branch: base.Target}, err
	}
	return s.sourceOfWorkspace(ctx, repo, *owner)
}

// InheritSettings gives a workspace that starts from another's work the same source of settings.
func InheritSettings(w *task.Workspace, from task.Workspace) {
	w.SettingsBranch = from.SettingsBranch
	w.SettingsCommit = cmp.Or(from.SettingsCommit, from.BaseCommit)
}

// workspaceOfCommit returns a workspace whose work holds a commit, or nil if a branch of the user's has it.
func (s *Service) workspaceOfCommit(ctx context.Context, repo *worktree.Repo, project task.ProjectID, commit string) (owner *task.Workspace, err error) {
	refs, err := repo.RefsContaining(ctx, commit)
	for _, ref := range refs {
		w := s.workspaceOfRef(project, ref)
		if w == nil && !strings.HasPrefix(ref, "refs/drover/") {
			return nil, err
		}
		owner = cmp.Or(owner, w)
	}
	return owner, err
}

// workspaceOfRef returns the workspace that a branch, its copy on a remote or a
// checkpoint belongs to, or nil. All of them have the task's id in their names.
func (s *Service) workspaceOfRef(project task.ProjectID, ref string) *task.Workspace {
	for part := range strings.SplitSeq(ref, "/") {
		if t, err := s.Store.FindTask(task.ID(part)); err == nil && string(t.ID) == part {
			return ledger.WorkspaceIn(t, project)
		}
	}
	return nil
}

// readShared reads the repository's file, and refuses one that cannot be used in full.
func readShared(ctx context.Context, repo *worktree.Repo, source settingsSource, agents []task.AgentID) (projectfile.File, error) {
	kind, err := repo.KindAt(ctx, source.Commit, projectfile.Name)
	if err != nil || kind == "" {
		return projectfile.File{}, err
	}
	if kind != "file" {
		return projectfile.File{}, source.refuse(fmt.Errorf("It is a %s, and must be a plain file.", kind))
	}
	data, err := repo.ReadFile(ctx, source.Commit, projectfile.Name, projectfile.MaxSize)
	if err != nil {
		return projectfile.File{}, err
	}
	file, err := projectfile.Parse(data, agents)
	if err != nil {
		return file, source.refuse(err)
	}
	return file, nil
}

func (s settingsSource) refuse(mistake error) error {
	next := "Correct the file and commit it."
	if s.Branch == "" {
		next = "Use a branch on which the file is correct."
	}
	return task.Refuse(task.CodeInvalid, "The %s of %s cannot be used. %v %s", projectfile.Name, s, mistake, next)
}

// UnusedSettings tells of settings in the user's checkout that the user may believe to be in force.
func (s settingsSource) UnusedSettings(ctx context.Context, repo *worktree.Repo) (notes []string) {
	names := repo.TopNames()
	for _, name := range names {
		if projectfile.IsMisnamed(name) {
			notes = append(notes, fmt.Sprintf("%s in your checkout is not read. If it holds Drover's settings, rename it to %s and commit it.", name, projectfile.Name))
		}
	}
	if !slices.Contains(names, projectfile.Name) {
		return notes
	}
	// A repository that cannot be read is reported by the step that needs it.
	kind, _ := repo.KindAt(ctx, s.Commit, projectfile.Name)
	onDisk, committed, err := repo.CheckoutFile(ctx, projectfile.Name)
	switch {
	case err != nil:
	case kind == "":
		notes = append(notes, fmt.Sprintf("%s is in your checkout but not committed in %s, so its settings and checks are not used. Commit it to use them.", projectfile.Name, s))
	case task.CleanText(string(onDisk)) != task.CleanText(string(committed)):
		notes = append(notes, fmt.Sprintf("%s has uncommitted edits, which are not used. Commit them to use them.", projectfile.Name))
	}
	return notes
}
