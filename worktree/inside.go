package worktree

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"drover/convoy/task"
)

// filled reports whether a repository stands at a path of the worktree, with no link on the way.
func filled(s worktreeState, submodule string) bool {
	dir := filepath.Join(s.path, submodule)
	return s.condition == sound && realPath(dir) == dir && exists(filepath.Join(dir, ".git"))
}

// Inside returns a submodule of a task's worktree, for reading diffs and files only.
func (r *Repo) Inside(w task.Workspace, submodule string) (*Repo, error) {
	if err := CheckPath(submodule); err != nil {
		return nil, err
	}
	s := r.locate(w.Worktree)
	if !filled(s, submodule) {
		return nil, task.Refuse(task.CodeNotFound, "The worktree has no submodule at %s now. Reload the task's changes.", submodule)
	}
	return r.inside(s, submodule), nil
}

func (r *Repo) inside(s worktreeState, submodule string) *Repo {
	git := r.innerAt(s, submodule).git
	gitDir := filepath.Join(git.dir, ".git")
	if link, linked := strings.CutPrefix(readLine(gitDir), "gitdir: "); linked {
		gitDir = relativeTo(git.dir, link)
	}
	return &Repo{git: r.git, main: git.withStore(r.store, filepath.Join(gitDir, "objects")), path: git.dir, store: r.store}
}

// Submodules returns the two trees of each submodule, at any depth, that differs
// between from and to. With live, that includes its uncommitted edits. One whose
// commits the worktree lacks is left out.
func (r *Repo) Submodules(ctx context.Context, w task.Workspace, from, to string, live bool) ([]task.Inside, error) {
	return r.submodulesBelow(ctx, r.locate(w.Worktree), r, task.Inside{From: from, To: to}, live)
}

func (r *Repo) submodulesBelow(ctx context.Context, s worktreeState, parent *Repo, trees task.Inside, live bool) (found []task.Inside, err error) {
	if s.condition != sound || !exists(filepath.Join(s.path, trees.Submodule, ".gitmodules")) {
		return nil, nil
	}
	before, err := parent.links(ctx, trees.From)
	if err != nil {
		return nil, err
	}
	after, err := parent.links(ctx, trees.To)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		in := task.Inside{Submodule: path.Join(trees.Submodule, name), From: before[name], To: after[name]}
		if !filled(s, in.Submodule) || !live && in.From == in.To {
			continue
		}
		if in.From == "" {
			// What a new submodule came with is not the task's writing.
			in.From = in.To
		}
		repo := r.inside(s, in.Submodule)
		both, err := repo.Trees(ctx, in.From, in.To)
		if err != nil {
			continue
		}
		in.From = both[0]
		in.To = both[1]
		if live {
			if in.To, err = repo.filesNow(ctx); err != nil {
				return nil, explain(err, "Git could not read the submodule "+in.Submodule+":")
			}
		}
		deeper, err := r.submodulesBelow(ctx, s, repo, in, live)
		if err != nil {
			return nil, err
		}
		if in.From != in.To {
			found = append(found, in)
		}
		found = append(found, deeper...)
	}
	return found, ctx.Err()
}

// links returns the commit of each submodule of a tree.
func (r *Repo) links(ctx context.Context, tree string) (map[string]string, error) {
	// Submodules count as folders here, so no file is listed.
	entries, err := r.listTree(ctx, tree, "-d")
	links := map[string]string{}
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry, task.ModeSubmodule+" commit "); ok {
			commit, name, _ := strings.Cut(rest, "\t")
			links[name] = commit
		}
	}
	return links, err
}

// filesNow writes a submodule's files as a tree, through a copy of its index.
func (r *Repo) filesNow(ctx context.Context) (tree string, err error) {
	index, err := r.main.text(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return "", err
	}
	defer r.store.noteLook(r.path, time.Now(), nil)
	err = r.withIndex(r.main.lookingAtFiles().withConfig("core.safecrlf=false"), index, func(git caller) error {
		if _, err := addAll(ctx, git); err != nil {
			return err
		}
		tree, err = git.text(ctx, "write-tree")
		return err
	})
	return tree, err
}
