package worktree

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"drover/convoy/task"
)

const (
	heads   = "refs/heads/"
	remotes = "refs/remotes/"
)

// taskRef names one of the refs that Drover keeps for a task.
func taskRef(id task.ID, name string) string { return "refs/drover/" + string(id) + "/" + name }

// head returns the commit of a checkout's HEAD, or "" on an unborn branch.
func (r *Repo) head(ctx context.Context, gitDir string) (string, error) {
	if elsewhere, err := r.collectCommits(ctx, gitDir); err != nil || elsewhere != "" {
		return elsewhere, err
	}
	if r.plainRefs {
		ref, err := dotgit.New(osfs.New(gitDir)).Ref(plumbing.HEAD)
		if err == nil && ref.Type() == plumbing.SymbolicReference {
			ref, err = dotgit.New(osfs.New(r.common)).Ref(ref.Target())
		}
		if err == nil && !ref.Hash().IsZero() {
			return ref.Hash().String(), nil
		}
	}
	return r.main.withEnv("GIT_DIR="+gitDir, "GIT_COMMON_DIR="+r.common).resolve(ctx, "HEAD")
}

// tip returns the commit of the ref with exactly this full name, or "".
func (r *Repo) tip(ctx context.Context, ref string) (string, error) {
	if !r.plainRefs || plumbing.ReferenceName(ref).Validate() != nil {
		return r.askTip(ctx, ref)
	}
	if r.surelyLacksRefs(ref) {
		return "", nil
	}
	stored, err := dotgit.New(osfs.New(r.common)).Ref(plumbing.ReferenceName(ref))
	if err != nil || stored.Hash().IsZero() {
		return r.askTip(ctx, ref)
	}
	// A file system that ignores letter case finds a file under other names. So the
	// folders must list this very name, or else Git must have agreed once.
	commit := stored.Hash().String()
	if _, agreed := r.remembered(ref + " at " + commit); agreed || isSpelledSo(r.common, ref) {
		return commit, nil
	}
	answer, err := r.askTip(ctx, ref)
	if answer == commit {
		r.remember(ref+" at "+commit, commit)
	}
	return answer, err
}

// isSpelledSo reports whether each part of a path below dir is listed with exactly these letters.
func isSpelledSo(dir, path string) bool {
	for part := range strings.SplitSeq(path, "/") {
		entries, _ := os.ReadDir(dir)
		if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == part }) {
			return false
		}
		dir = filepath.Join(dir, part)
	}
	return true
}

// surelyLacksRefs reports, without a process, that no ref has a name or lies in a folder of that name.
// In any doubt it is false, and Git must be asked.
func (r *Repo) surelyLacksRefs(name string) bool {
	// Git searches a longer list faster than this reads it.
	const longestList = 256 << 10
	if !r.plainRefs {
		return false
	}
	// Git lists a ref as packed before it deletes the ref's own file, so that file is looked for first.
	if _, err := os.Lstat(filepath.Join(r.common, name)); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	list := filepath.Join(r.common, "packed-refs")
	if info, err := os.Stat(list); !errors.Is(err, fs.ErrNotExist) {
		if err != nil || !info.Mode().IsRegular() || info.Size() > longestList {
			return false
		}
		packed, err := os.ReadFile(list)
		if err != nil || bytes.Contains(packed, []byte(" "+name)) {
			return false
		}
	}
	// This is no folder if the repository has moved, or has changed to reftable, since it was opened.
	branches, err := os.Stat(filepath.Join(r.common, heads))
	return err == nil && branches.IsDir()
}

// headName returns the full name of the branch that the checkout is on, or "HEAD" if
// it is on none. It is "" on an unborn branch.
func (r *Repo) headName(ctx context.Context) (string, error) {
	if name, onBranch := strings.CutPrefix(readLine(r.gitDir, "HEAD"), "ref: "); onBranch && r.plainRefs {
		ref, err := dotgit.New(osfs.New(r.common)).Ref(plumbing.ReferenceName(name))
		if err == nil && !ref.Hash().IsZero() {
			return name, nil
		}
	}
	return r.fullName(ctx, "HEAD")
}

// fullName returns the ref that a revision stands for, or "".
func (r *Repo) fullName(ctx context.Context, revision string) (string, error) {
	return r.main.lookup(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", revision)
}

func (r *Repo) askTip(ctx context.Context, ref string) (string, error) {
	// Unlike rev-parse, this reads no revision syntax, such as ~1, into the name.
	out, err := r.main.text(ctx, "for-each-ref", "--count=1", "--format=%(objectname) %(refname)", ref)
	if commit, name, _ := strings.Cut(out, " "); name == ref {
		return commit, err
	}
	return "", err
}

// branchRefs returns the full names of local and remote branches, sorted.
func (r *Repo) branchRefs(ctx context.Context) ([]string, error) {
	var all []string
	if r.plainRefs {
		if refs, err := dotgit.New(osfs.New(r.common)).Refs(); err == nil {
			for _, ref := range refs {
				all = append(all, ref.Name().String())
			}
		}
	}
	if all == nil {
		out, err := r.main.text(ctx, "for-each-ref", "--format=%(refname)", heads, remotes)
		if err != nil {
			return nil, err
		}
		all = strings.Split(out, "\n")
	}
	all = slices.DeleteFunc(all, func(ref string) bool {
		isRemote := strings.HasPrefix(ref, remotes) && !strings.HasSuffix(ref, "/HEAD")
		return !isRemote && !strings.HasPrefix(ref, heads) || strings.HasSuffix(ref, ".lock")
	})
	slices.Sort(all)
	return all, nil
}

// branch is a local branch, or the remote one that it would be made from.
type branch struct {
	name, commit string
	// remoteRef is set when there is no local branch yet.
	remoteRef string
}

// findBranch finds name as `git switch` does. commit is "" if there is no such branch.
func (r *Repo) findBranch(ctx context.Context, name string) (branch, error) {
	b := branch{name: name}
	if name == "" || name == "HEAD" || strings.ContainsAny(name, "*?[\\\x00") {
		return b, nil
	}
	var err error
	if b.commit, err = r.tip(ctx, heads+name); err != nil || b.commit != "" || r.surelyLacksRefs(remotes) {
		return b, err
	}
	out, err := r.main.text(ctx, "for-each-ref", "--format=%(refname)", remotes+"*/"+name)
	if err != nil || out == "" {
		return b, err
	}
	found := strings.Split(out, "\n")
	b.remoteRef = found[0]
	if len(found) > 1 {
		preferred, err := r.main.lookup(ctx, "config", "checkout.defaultRemote")
		if err != nil {
			return b, err
		}
		b.remoteRef = remotes + preferred + "/" + name
		if !slices.Contains(found, b.remoteRef) {
			return b, task.Refuse(task.CodeInvalid, "Several remotes have a branch %q. Make a local branch from one, such as %s.", name, strings.TrimPrefix(found[0], remotes))
		}
	}
	b.commit, err = r.tip(ctx, b.remoteRef)
	return b, err
}

// contains reports whether ancestor is commit or in its history.
func (r *Repo) contains(ctx context.Context, commit, ancestor string) (bool, error) {
	if commit == ancestor {
		return true, nil
	}
	ask := func() (string, error) {
		err := r.main.run(ctx, "merge-base", "--is-ancestor", ancestor, commit)
		if exitCode(err) == 1 {
			return "", nil
		}
		return ancestor, err
	}
	found, err := r.recallHistory([]string{commit, ancestor}, commit+" contains "+ancestor, ask)
	return err == nil && found != "", err
}

// setRef points one of Drover's refs at a commit, which may be in the store.
func (r *Repo) setRef(ctx context.Context, ref, commit string) error {
	if err := r.admit(ctx, commit); err != nil {
		return err
	}
	return r.main.withoutHooks().run(ctx, "update-ref", ref, commit)
}

// keep holds a commit that is about to lose its ref back from garbage collection.
func (r *Repo) keep(ctx context.Context, id task.ID, commit string) error {
	return r.setRef(ctx, taskRef(id, "kept/"+commit), commit)
}
