package projects

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/copylist"
	"drover/convoy/internal/ledger"
	"drover/convoy/projectfile"
	"drover/convoy/shell"
	"drover/convoy/task"
	"drover/worktree"
)

// describedFolders is how many folders' settings a project's detail reads. Those of the others are read when a task meets them.
const describedFolders = 200

// StartFolder returns the folder that a new task starts in, from the repository's top. Unless the request names
// one, it is the nearest that the base has to the request's Repo. A follower given only the top keeps its predecessor's.
func (s *Service) StartFolder(ctx context.Context, repo *worktree.Repo, project task.ProjectID, base worktree.Base, request api.NewTask) (string, error) {
	var before *task.Workspace
	commits := []string{base.Commit}
	for _, id := range request.Following().Tasks() {
		t, _ := s.Store.FindTask(id) // A predecessor that cannot be found is refused elsewhere.
		shared := ledger.WorkspaceIn(t, project)
		before = cmp.Or(before, shared)
		if shared != nil && shared.Checkpoint != "" {
			commits = append(commits, shared.Checkpoint)
		}
	}
	isFolder := func(folder string) bool {
		return slices.ContainsFunc(commits, func(commit string) bool {
			kind, _ := repo.KindAt(ctx, commit, folder) // A repository that cannot be read has been refused already.
			return kind == "folder"
		})
	}
	if strings.TrimSpace(request.Folder) == "" {
		for _, folder := range slices.Backward(task.FoldersDownTo(repo.FromTop(request.Repo))) {
			if isFolder(folder) {
				return folder, nil
			}
		}
		if before != nil {
			return before.Folder, nil
		}
		return "", nil
	}
	named := request.Folder
	if filepath.IsAbs(named) && (repo.FromTop(named) != "" || filepath.Clean(named) == repo.Path()) {
		named = repo.FromTop(named)
	}
	folder, err := task.CleanFolder(named)
	// A predecessor that has yet to run may be the one to make it.
	mayBeMade := before != nil && before.Checkpoint == ""
	if err == nil && folder != "" && !mayBeMade && !isFolder(folder) {
		err = task.Refuse(task.CodeInvalid, "%s has no folder %q. Name it from the repository's top, such as apps/web, and commit it first if it is new.", base.Name, task.OneLine(folder, 200))
	}
	return folder, err
}

// Folders returns the first folders of a project's default base whose names contain search.
func (s *Service) Folders(ctx context.Context, id task.ProjectID, search string) ([]string, error) {
	repo, err := s.OpenProject(ctx, id)
	if err != nil {
		return nil, err
	}
	base, _, err := s.StartingPoint(ctx, repo, id, "")
	if err != nil {
		return nil, err
	}
	return repo.Folders(ctx, base.Commit, search, 100)
}

// InFolder adds to a project's settings those of the folders that hold start.
func (r Settings) InFolder(ctx context.Context, repo *worktree.Repo, start string) (Settings, error) {
	if start == "" {
		return r, nil
	}
	own, err := repo.FoldersWith(ctx, r.Source.Commit, projectfile.Name)
	if err != nil {
		return r, err
	}
	holding := task.FoldersDownTo(start)
	return r.withFolders(ctx, repo, slices.DeleteFunc(own, func(folder string) bool { return !slices.Contains(holding, folder) }), start)
}

// forWork adds the settings of each folder that holds the task's start, or a file that would land with it.
func (r Settings) forWork(ctx context.Context, repo *worktree.Repo, t task.Task, w task.Workspace, predecessors []task.Task) (Settings, error) {
	if !t.EverStarted() && len(predecessors) == 0 {
		return r.InFolder(ctx, repo, w.Folder)
	}
	own, err := repo.FoldersWith(ctx, r.Source.Commit, projectfile.Name)
	if err != nil || len(own) == 0 {
		return r, err
	}
	reached := map[string]bool{}
	tree := w.BaseCommit
	// The task itself comes last, so that tree ends as its own.
	for _, one := range append(slices.Clone(predecessors), t) {
		place := w
		if one.ID != t.ID {
			place = *ledger.WorkspaceIn(one, w.Project)
		}
		paths := []string{place.Folder}
		tree = w.BaseCommit
		if one.EverStarted() {
			var changed []string
			if tree, changed, err = workOf(ctx, repo, place); err != nil {
				return r, err
			}
			paths = append(paths, changed...)
		}
		for _, file := range paths {
			for _, folder := range task.FoldersDownTo(file) {
				reached[folder] = true
			}
		}
	}
	// No check can run in a folder that the work has removed. That holds the task for a look instead.
	own = slices.DeleteFunc(own, func(folder string) bool { return !reached[folder] || isGone(ctx, repo, tree, folder) })
	return r.withFolders(ctx, repo, own, w.Folder)
}

func isGone(ctx context.Context, repo *worktree.Repo, tree, folder string) bool {
	kind, err := repo.KindAt(ctx, tree, folder)
	return err == nil && kind != "folder"
}

// workOf returns the tree of a workspace as it is now, and the files that its task has changed.
func workOf(ctx context.Context, repo *worktree.Repo, w task.Workspace) (tree string, changed []string, err error) {
	from, tree, err := repo.Current(ctx, w)
	if err != nil {
		return "", nil, err
	}
	altered, added, err := repo.Compare(ctx, from, tree)
	return tree, append(altered, added...), err
}

// withFolders adds the settings of some folders, each of which comes before those inside it.
func (r Settings) withFolders(ctx context.Context, repo *worktree.Repo, folders []string, start string) (Settings, error) {
	if len(folders) == 0 {
		return r, nil
	}
	setups := []string{r.Setup}
	teardowns := []string{r.Teardown}
	for _, folder := range folders {
		shared, err := readFolder(ctx, repo, r.Source, folder)
		if err != nil {
			return r, err
		}
		if !slices.Contains(task.FoldersDownTo(start), folder) {
			// These two say how a task starts.
			shared.Run = ""
			shared.Agent = ""
		}
		approved := shared.Keeping(r.choices.Approved)
		r.Undecided = append(r.Undecided, without(shared.Commands(), approved.Commands(), r.choices.Declined, r.Undecided)...)
		setups = append(setups, approved.Setup)
		teardowns = append(teardowns, approved.Teardown)
		if approved.TimeoutSeconds != 0 {
			approved.TimeoutSeconds = cmp.Or(r.choices.Settings.TimeoutSeconds, max(approved.TimeoutSeconds, r.Timeout().Seconds()))
		}
		approved.Agent = cmp.Or(r.choices.Settings.Agent, approved.Agent)
		r.ProjectSettings = approved.Over(r.ProjectSettings)
	}
	slices.Reverse(teardowns)
	isEmpty := func(command string) bool { return command == "" }
	r.Setups = slices.DeleteFunc(setups, isEmpty)
	r.Setup = shell.Sequence(r.Setups)
	r.Teardown = shell.Sequence(slices.DeleteFunc(teardowns, isEmpty))
	return r, nil
}

// readFolder returns a folder's own settings, with commands and patterns that work from the repository's top.
func readFolder(ctx context.Context, repo *worktree.Repo, source settingsSource, folder string) (task.ProjectSettings, error) {
	file, err := readShared(ctx, repo, source, folder)
	if err != nil {
		return task.ProjectSettings{}, err
	}
	s := file.Settings
	for i, pattern := range s.Copy {
		s.Copy[i] = patternInFolder(folder, pattern)
	}
	if s.Checks, err = checksInFolder(folder, s.Checks); err != nil {
		return s, err
	}
	for _, command := range []*string{&s.Setup, &s.Run, &s.Teardown} {
		if *command, err = shell.InFolder(folder, *command); err != nil {
			return s, err
		}
	}
	return s, nil
}

func checksInFolder(folder string, checks []string) (moved []string, err error) {
	for _, check := range checks {
		if check, err = shell.InFolder(folder, check); err != nil {
			return nil, err
		}
		moved = append(moved, check)
	}
	return moved, nil
}

// patternInFolder makes a pattern mean what it would in that folder's .gitignore.
func patternInFolder(folder, pattern string) string {
	rest, negated := strings.CutPrefix(pattern, "!")
	start := copylist.Literal(folder) + "/"
	if !strings.Contains(strings.TrimSuffix(rest, "/"), "/") {
		start += "**/"
	}
	if negated {
		start = "!" + start
	}
	return start + strings.TrimPrefix(rest, "/")
}

// describeFolders adds each folder's own settings to a project's detail, so that all its commands can be approved at once.
func (r Settings) describeFolders(ctx context.Context, repo *worktree.Repo, d *api.ProjectDetail) error {
	own, err := repo.FoldersWith(ctx, r.Source.Commit, projectfile.Name)
	for _, folder := range own[:min(len(own), describedFolders)] {
		shared, err := readFolder(ctx, repo, r.Source, folder)
		if err != nil {
			d.Problems = append(d.Problems, err.Error())
			continue
		}
		approved := shared.Keeping(r.choices.Approved).Commands()
		d.Folders = append(d.Folders, api.FolderSettings{Folder: folder, Commands: approved})
		d.Undecided = append(d.Undecided, without(shared.Commands(), approved, r.choices.Declined, d.Undecided)...)
	}
	return err
}

// settingsFile is the path of a folder's settings file.
func settingsFile(folder string) string { return path.Join(folder, projectfile.Name) }
