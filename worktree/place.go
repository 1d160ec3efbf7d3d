package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// preparedFile notes the recipe that a worktree was prepared with. It goes when
// the worktree does, so one that is rebuilt is prepared again.
const preparedFile = "drover-prepared"

// Place is a worktree in which a project's commands can run.
type Place struct {
	repo          *Repo
	worktreeState worktreeState
	w             task.Workspace
}

// Place returns a task's worktree, if it is there and sound.
func (r *Repo) Place(w task.Workspace) (Place, bool) {
	s := r.locate(w.Worktree)
	return Place{r, s, w}, s.condition == sound
}

// Scratch checks a tree or a commit out at dir, on no branch, in place of any
// scratch worktree that a crash left there. The caller must Erase it.
func (r *Repo) Scratch(ctx context.Context, w task.Workspace, dir, tree string) (Place, error) {
	if err := checkIDs(tree, w.BaseCommit); err != nil {
		return Place{}, err
	}
	if err := (Place{repo: r, worktreeState: r.locate(dir)}).Erase(ctx); err != nil {
		return Place{}, err
	}
	commit, err := r.commitNamed(ctx, tree)
	if err != nil {
		return Place{}, err
	}
	if commit == "" {
		commit, err = r.ownCommit(ctx, "Files to check", tree, w.BaseCommit)
		if err != nil {
			return Place{}, err
		}
	}
	if err := r.admit(ctx, commit); err != nil {
		return Place{}, err
	}
	s, err := r.register(ctx, dir, commit)
	if err == nil {
		err = r.confine(&s, w.Confined, "")
	}
	if err != nil {
		return Place{}, explain(err, "Git could not make a worktree for the checks:")
	}
	p := Place{r, s, w}
	if err = r.fill(ctx, s, commit); err == nil && !w.NoSubmodules {
		err = r.fillSubmodules(ctx, s, &work{})
	}
	if err != nil {
		return Place{}, errors.Join(explain(err, "Git could not check the files out for the checks:"), p.Erase(ctx))
	}
	return p, nil
}

// Erase deletes a scratch worktree. It leaves a task's own alone.
func (p Place) Erase(ctx context.Context) error {
	if p.worktreeState.condition != halfMade {
		return nil
	}
	_ = os.Remove(p.repo.copiesNote(p.worktreeState))
	return p.repo.erase(ctx, p.worktreeState)
}

// TrialPath is where a workspace's checks run on what would land. The projects
// of a linked task stand side by side there, as their own worktrees do.
func TrialPath(w task.Workspace) string {
	if w.Name == "" {
		return w.Worktree + ".queue"
	}
	return filepath.Join(filepath.Dir(w.Worktree)+".queue", w.Name)
}

// eraseScratches deletes the scratch worktrees that a crash left beside a task's own.
func (r *Repo) eraseScratches(ctx context.Context, w task.Workspace) (err error) {
	err = r.eraseScratch(ctx, w)
	beside := r.locate(w.Worktree).path + "."
	trial := r.locate(TrialPath(w)).path
	for _, entry := range r.entries() {
		if dir := filepath.Dir(relativeTo(entry, readLine(entry, "gitdir"))); strings.HasPrefix(dir, beside) || dir == trial {
			err = errors.Join(err, Place{repo: r, worktreeState: r.locate(dir)}.Erase(ctx))
		}
	}
	return err
}

// Dir returns the worktree's folder.
func (p Place) Dir() string { return p.worktreeState.path }

// Tree returns the tree of the worktree's files as they are now.
func (p Place) Tree(ctx context.Context) (string, error) {
	found, err := retry(ctx, func() (work, error) { return p.repo.snapshot(ctx, p.w, p.worktreeState) })
	return found.tree, err
}

// Holds reports whether the worktree's files are exactly those of a commit.
func (p Place) Holds(ctx context.Context, commit string) bool {
	now, err := p.Tree(ctx)
	saved, _ := p.repo.treeOf(ctx, commit)
	return err == nil && now == saved
}

// Compare names the files of one tree that differ in another, and the new ones.
func (r *Repo) Compare(ctx context.Context, from, to string) (altered, added []string, err error) {
	if from == to {
		return nil, nil, nil
	}
	fields, err := r.main.list(ctx, "diff-tree", "-r", "-z", "--name-status", "--no-renames", from, to)
	for pair := range slices.Chunk(fields, 2) {
		if pair[0] == "A" {
			added = append(added, pair[len(pair)-1])
		} else {
			altered = append(altered, pair[len(pair)-1])
		}
	}
	return altered, added, err
}

func readList(note string) []string {
	data, _ := os.ReadFile(note)
	return splitAtNUL(string(data))
}

func writeList(note string, paths []string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(note), 0o755), os.WriteFile(note, []byte(strings.Join(paths, "\x00")), 0o644))
}

// Knows reports whether a task has had a worktree in this repository.
func (r *Repo) Knows(ctx context.Context, id task.ID) (bool, error) {
	ref, err := r.main.text(ctx, "for-each-ref", "--count=1", taskRef(id, ""))
	return ref != "" || r.archivedHere(id), err
}

// ReadFile returns a plain file of a commit, or nil if there is none. It stops
// one byte past limit.
func (r *Repo) ReadFile(ctx context.Context, commit, path string, limit int) ([]byte, error) {
	fields, err := r.listEntry(ctx, commit, path)
	if err != nil || len(fields) < 3 || !strings.HasPrefix(fields[0], "100") {
		return nil, err
	}
	start, err := r.BlobStart(ctx, fields[2], limit+1)
	if err != nil || start == "" {
		return nil, err
	}
	return []byte(start), nil
}
