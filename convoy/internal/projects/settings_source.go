package projects

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"drover/agents/registry"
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
	// ForConfinedWork says that the new task starts from the work of a confined one.
	ForConfinedWork bool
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
	source, err = s.sourceOfWorkspace(ctx, repo, *owner)
	source.ForConfinedWork = owner.Confined
	return source, err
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

// readShared reads the file of a folder, where "" is the repository's top, and refuses one that cannot be used in full.
func readShared(ctx context.Context, repo *worktree.Repo, source settingsSource, folder string) (projectfile.File, error) {
	name := settingsFile(folder)
	kind, err := repo.KindAt(ctx, source.Commit, name)
	if err != nil || kind == "" {
		return projectfile.File{}, err
	}
	if kind != "file" {
		return projectfile.File{}, source.refuse(folder, fmt.Errorf("It is a %s, and must be a plain file.", kind))
	}
	data, err := repo.ReadFile(ctx, source.Commit, name, projectfile.MaxSize)
	if err != nil {
		return projectfile.File{}, err
	}
	var builtIn []task.AgentID
	for _, adapter := range registry.All() {
		builtIn = append(builtIn, adapter.Info().ID)
	}
	file, err := projectfile.ParseIn(folder, data, builtIn)
	if err != nil {
		return file, source.refuse(folder, err)
	}
	return file, nil
}

func (s settingsSource) refuse(folder string, mistake error) error {
	next := "Correct the file and commit it."
	if s.Branch == "" {
		next = "Use a branch on which the file is correct."
	}
	return task.Refuse(task.CodeInvalid, "The %s of %s cannot be used. %v %s", settingsFile(folder), s, mistake, next)
}

// UnusedSettings tells of settings at the top of the user's checkout that the user may believe to be in force.
func (s settingsSource) UnusedSettings(ctx context.Context, repo *worktree.Repo) []string {
	return s.unusedIn(ctx, repo, "")
}

// UnusedInFolders is UnusedSettings for the folders that hold start.
func (s settingsSource) UnusedInFolders(ctx context.Context, repo *worktree.Repo, start string) (notes []string) {
	for _, folder := range task.FoldersDownTo(start) {
		notes = append(notes, s.unusedIn(ctx, repo, folder)...)
	}
	return notes
}

func (s settingsSource) unusedIn(ctx context.Context, repo *worktree.Repo, folder string) (notes []string) {
	file := settingsFile(folder)
	names := repo.NamesIn(folder)
	for _, name := range names {
		if projectfile.IsMisnamed(name) {
			notes = append(notes, fmt.Sprintf("%s in your checkout is not read. If it holds Drover's settings, rename it to %s and commit it.", path.Join(folder, name), projectfile.Name))
		}
	}
	if !slices.Contains(names, projectfile.Name) {
		return notes
	}
	// A repository that cannot be read is reported by the step that needs it.
	kind, _ := repo.KindAt(ctx, s.Commit, file)
	onDisk, committed, err := repo.CheckoutFile(ctx, file)
	switch {
	case err != nil:
	case kind == "":
		notes = append(notes, fmt.Sprintf("%s is in your checkout but not committed in %s, so its settings and checks are not used. Commit it to use them.", file, s))
	case task.CleanText(string(onDisk)) != task.CleanText(string(committed)):
		notes = append(notes, fmt.Sprintf("%s has uncommitted edits, which are not used. Commit them to use them.", file))
	}
	return notes
}
