package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"drover/convoy/task"
)

// The archive is the part of a store that holds closed tasks: a list of refs for each, and
// packs with all that those lead to. That includes the history under them, once for all tasks,
// since the user may rewrite any of it and have Git prune the old commits.

const (
	ownRefs     = "refs/drover/"
	receiptRefs = ownRefs + "landed/"
)

// archivedRef is one line of a task's list.
type archivedRef struct {
	commit string
	// name is "" for a commit that only the task's record refers to.
	name string
}

func (s *store) lists() string { return filepath.Join(s.folder, "closed") }

func (s *store) listOf(id task.ID) string { return filepath.Join(s.lists(), string(id)) }

// lfsOf holds the Git LFS files of a closed task, which `git lfs prune` would delete.
func (s *store) lfsOf(id task.ID) string { return filepath.Join(s.folder, "closed-lfs", string(id)) }

func parseRefs(text string) (refs []archivedRef) {
	for line := range strings.Lines(text) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs = append(refs, archivedRef{commit: commit, name: name})
	}
	return refs
}

// archivedRefs returns nil for a task that is not in the archive.
func (s *store) archivedRefs(id task.ID) ([]archivedRef, error) {
	text, err := os.ReadFile(s.listOf(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return parseRefs(string(text)), err
}

func commitsOf(refs []archivedRef) (commits []string) {
	for _, ref := range refs {
		commits = append(commits, ref.commit)
	}
	slices.Sort(commits)
	return slices.Compact(commits)
}

// ownerOf returns the task that one of Drover's refs is for.
func ownerOf(ref string) task.ID {
	parts := strings.Split(strings.TrimPrefix(ref, ownRefs), "/")
	// A receipt ends in <id>/<title>/<tree>.
	if strings.HasPrefix(ref, receiptRefs) && len(parts) > 3 {
		return task.ID(parts[len(parts)-3])
	}
	return task.ID(parts[0])
}

func (r *Repo) listRefs(ctx context.Context, prefixes ...string) ([]archivedRef, error) {
	out, err := r.main.text(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, prefixes...)...)
	return parseRefs(out), err
}

// refsOf returns the refs that the repository has for a task.
func (r *Repo) refsOf(ctx context.Context, id task.ID) ([]archivedRef, error) {
	refs, err := r.listRefs(ctx, taskRef(id, ""), receiptRefs)
	return slices.DeleteFunc(refs, func(ref archivedRef) bool { return ownerOf(ref.name) != id }), err
}

// TasksWithRefs lists the tasks that the repository has refs for, whichever data folder they belong to.
func (r *Repo) TasksWithRefs(ctx context.Context) (ids []task.ID, err error) {
	refs, err := r.listRefs(ctx, ownRefs)
	for _, ref := range refs {
		ids = append(ids, ownerOf(ref.name))
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// RoomToArchive returns the most bytes that the history takes when it first goes to the archive, and 0 once it is there.
func (r *Repo) RoomToArchive() int64 {
	if r.store == nil || len(r.store.archivedTasks()) > 0 {
		return 0
	}
	return folderSize(r.objects())
}

// Archive moves a closed task's refs out of the repository. They go only once the copy is on disk.
func (r *Repo) Archive(ctx context.Context, id task.ID, w task.Workspace) error {
	if r.store == nil {
		return nil
	}
	return r.store.archiving.do(ctx, func() error {
		refs, err := r.copyToArchive(ctx, id, w)
		if err != nil {
			return err
		}
		return r.deleteRefs(ctx, refs)
	})
}

// CopyToArchive does the slow part of Archive. It changes no ref, so the task may be reopened meanwhile.
func (r *Repo) CopyToArchive(ctx context.Context, id task.ID, w task.Workspace) error {
	if r.store == nil {
		return nil
	}
	return r.store.archiving.do(ctx, func() error {
		_, err := r.copyToArchive(ctx, id, w)
		return err
	})
}

// copyToArchive returns the repository's refs for the task, all of which the archive then has.
func (r *Repo) copyToArchive(ctx context.Context, id task.ID, w task.Workspace) ([]archivedRef, error) {
	refs, err := r.refsOf(ctx, id)
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	earlier, err := r.store.archivedRefs(id)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(refs, func(ref archivedRef) bool { return !slices.Contains(earlier, ref) }) {
		return refs, nil
	}
	recorded, err := r.recordedCommits(ctx, w)
	if err != nil {
		return nil, err
	}
	list := joinRefs(refs, recorded, earlier)
	if err := r.addToPacks(ctx, commitsOf(list)); err != nil {
		return nil, err
	}
	if err := r.archiveLFS(ctx, id, commitsOf(list)); err != nil {
		return nil, err
	}
	if err := r.noteStore(); err != nil {
		return nil, err
	}
	return refs, r.store.writeList(id, list)
}

// recordedCommits returns those of the commits in a task's record that still exist. No ref may lead to them.
func (r *Repo) recordedCommits(ctx context.Context, w task.Workspace) ([]archivedRef, error) {
	commits := append([]string{w.BaseCommit, w.Checkpoint, w.SettingsCommit, w.Merged, w.MergedOnto}, w.TakenIn...)
	if w.Pushed != nil {
		commits = append(commits, w.Pushed.Commit)
	}
	commits = slices.DeleteFunc(commits, func(commit string) bool { return checkIDs(commit) != nil })
	// The option for partial clones keeps Git from fetching a commit that is not here.
	out, err := r.stored().withInput(strings.Join(commits, "\n")+"\n").text(ctx, "rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
	return parseRefs(out), err
}

// joinRefs keeps every commit. Where a name comes twice, the first has it.
func joinRefs(lists ...[]archivedRef) (joined []archivedRef) {
	names := map[string]bool{"": true}
	commits := map[string]bool{}
	for _, ref := range slices.Concat(lists...) {
		if names[ref.name] && commits[ref.commit] {
			continue
		}
		if names[ref.name] {
			ref.name = ""
		}
		names[ref.name] = true
		commits[ref.commit] = true
		joined = append(joined, ref)
	}
	return joined
}

func (s *store) writeList(id task.ID, refs []archivedRef) error {
	var text strings.Builder
	for _, ref := range refs {
		text.WriteString(ref.commit + " " + ref.name + "\n")
	}
	if err := os.MkdirAll(s.lists(), 0o700); err != nil {
		return err
	}
	if err := atomic.WriteFile(s.listOf(id), strings.NewReader(text.String())); err != nil {
		return err
	}
	syncFolders(s.packs(), s.objects(), s.lists(), s.folder, filepath.Dir(s.folder))
	return nil
}

// syncFolders makes the names of new files outlast a power cut. Windows has no such call.
func syncFolders(folders ...string) {
	for _, name := range folders {
		if folder, err := os.Open(name); err == nil {
			_ = folder.Sync()
			_ = folder.Close()
		}
	}
}

// noteStore writes the store's name in the repository.
func (r *Repo) noteStore() error {
	note := storeNote(r.common)
	name := filepath.Base(r.store.folder)
	if readLine(note) == name {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(note), 0o755); err != nil {
		return err
	}
	return atomic.WriteFile(note, strings.NewReader(name+"\n"))
}

// deleteRefs deletes refs of Drover's in one transaction, if none has moved.
func (r *Repo) deleteRefs(ctx context.Context, refs []archivedRef) error {
	if len(refs) == 0 {
		return nil
	}
	var orders strings.Builder
	for _, ref := range refs {
		orders.WriteString("delete " + ref.name + " " + ref.commit + "\n")
	}
	// Killed midway, Git would leave its locks in the repository.
	return r.main.withoutHooks().withInput(orders.String()).run(context.WithoutCancel(ctx), "update-ref", "--no-deref", "--stdin")
}

// archiveLFS copies the Git LFS files that only the task's commits point to.
func (r *Repo) archiveLFS(ctx context.Context, id task.ID, commits []string) error {
	// Git LFS makes this folder even if its files are kept elsewhere.
	if !exists(filepath.Join(r.common, "lfs")) {
		return nil
	}
	storage, err := r.lfsStorage(ctx)
	if err != nil {
		return err
	}
	objects, err := r.objectsBeyond(ctx, commits, "--branches", "--remotes")
	if err != nil {
		return err
	}
	return r.copyLFS(ctx, objects, storage, r.store.lfsOf(id))
}

// Unarchive gives the repository a task's refs again, with whatever history it has lost. The archive keeps its copy.
func (r *Repo) Unarchive(ctx context.Context, id task.ID) error {
	if r.store == nil {
		return nil
	}
	list, err := r.store.archivedRefs(id)
	if err != nil || len(list) == 0 {
		return err
	}
	if err := r.admit(ctx, commitsOf(list)...); err != nil {
		return explain(err, "Git could not bring the task's checkpoints back from "+r.store.folder+":")
	}
	if err := r.unarchiveLFS(ctx, id); err != nil {
		return err
	}
	present, err := r.refsOf(ctx, id)
	if err != nil {
		return err
	}
	var orders strings.Builder
	for _, ref := range joinRefs(present, list)[len(present):] {
		if ref.name != "" {
			orders.WriteString("create " + ref.name + " " + ref.commit + "\n")
		}
	}
	return r.main.withoutHooks().withInput(orders.String()).run(context.WithoutCancel(ctx), "update-ref", "--no-deref", "--stdin")
}

func (r *Repo) unarchiveLFS(ctx context.Context, id task.ID) error {
	kept := r.store.lfsOf(id)
	if !exists(kept) {
		return nil
	}
	storage, err := r.lfsStorage(ctx)
	if err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(kept), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return copyIfMissing(filepath.Join(kept, name), filepath.Join(storage, name))
	})
}

func (r *Repo) archivedRefsContaining(ctx context.Context, commit string) (names []string, err error) {
	if r.store == nil {
		return nil, nil
	}
	refs, err := r.store.refsOfTasks(r.store.archivedTasks())
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	revisions := strings.Join(commitsOf(refs), "\n") + "\n^" + commit + "\n"
	out, err := r.stored().withInput(revisions).text(ctx, "rev-list", "--ancestry-path", "--ignore-missing", "--stdin")
	later := setOf(append(strings.Fields(out), commit))
	for _, ref := range refs {
		if ref.name != "" && later[ref.commit] {
			names = append(names, ref.name)
		}
	}
	return names, err
}

// archivedHere reports whether a task went to the archive from this repository, and not from another at the same path.
func (r *Repo) archivedHere(id task.ID) bool {
	return r.store != nil && exists(storeNote(r.common)) && exists(r.store.listOf(id))
}
