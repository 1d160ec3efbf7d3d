package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// This file takes submodules through the removal of their worktree. Their
// repositories are kept as they are, with HEAD, index, branches and stash,
// and each gets a tree of its files. Ignored files are kept like any others.

// savedSubmodulesFile, among the kept repositories, lists them, each after the one that holds it.
const savedSubmodulesFile = "drover-submodules.json"

type savedSubmodule struct {
	// Path is from the top of the worktree, and GitDir from its entry's modules folder.
	Path   string `json:"path"`
	GitDir string `json:"git_dir"`
	Tree   string `json:"tree"`
}

func (s worktreeState) modules() string { return filepath.Join(s.gitDir, "modules") }

// allSubmodules lists the submodules at every depth that have a folder, each after the one that holds it.
func (r *Repo) allSubmodules(ctx context.Context, s worktreeState) ([]string, error) {
	all, err := r.submodules(ctx, s)
	for i := 0; i < len(all) && err == nil; i++ {
		if !filled(s, all[i]) {
			continue
		}
		// One that Git cannot read counts as edited, which keeps the worktree.
		nested, _ := gitlinks(ctx, r.innerAt(s, all[i]).git)
		for _, name := range nested {
			all = append(all, path.Join(all[i], name))
		}
		err = ctx.Err()
	}
	return all, err
}

// ignoredInSubmodules is Ignored for what lies in the folders of submodules.
func (r *Repo) ignoredInSubmodules(ctx context.Context, s worktreeState) (paths []string, err error) {
	all, err := r.allSubmodules(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, submodule := range all {
		dir := filepath.Join(s.path, submodule)
		if realPath(dir) != dir {
			continue // What a link leads to is not the worktree's.
		}
		if !filled(s, submodule) {
			// Git overlooks what is written into a submodule that was never filled.
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				paths = append(paths, path.Join(submodule, entry.Name()))
			}
			continue
		}
		git := r.innerAt(s, submodule).git
		ignored, unread := listIgnored(ctx, git)
		files, unlisted := listFiles(ctx, git, "--others")
		if err := errors.Join(unread, unlisted); err != nil {
			return nil, explain(err, "Git could not read the submodule "+submodule+":")
		}
		for _, name := range slices.Concat(ignored, reposAmong(files.untracked)) {
			paths = append(paths, submodule+"/"+name)
		}
	}
	return paths, nil
}

// absorbSubmodules returns the submodules whose repository is in the worktree's entry.
// It first moves there any that the agent cloned in place, and then added.
func (r *Repo) absorbSubmodules(ctx context.Context, s worktreeState) (found []savedSubmodule, err error) {
	all, err := r.allSubmodules(ctx, s)
	for _, submodule := range all {
		if !filled(s, submodule) {
			continue
		}
		link := filepath.Join(s.path, submodule, ".git")
		if readLine(link) == "" {
			// It fails for one that .gitmodules does not name, which checkNested then looks at.
			_ = r.inFolderOf(s, filepath.Join(s.path, path.Dir(submodule))).withoutHooks().run(ctx, "submodule", "--quiet", "absorbgitdirs", "--", ":(literal)"+path.Base(submodule))
		}
		gitDir := realPath(relativeTo(filepath.Dir(link), strings.TrimPrefix(readLine(link), "gitdir: ")))
		if name := slashed(s.modules(), gitDir); filepath.IsLocal(name) {
			found = append(found, savedSubmodule{Path: submodule, GitDir: name})
		}
	}
	return found, err
}

// saveSubmodules notes the files of the submodules, if any of them holds work
// that no remote has. It reports whether their repositories must be kept.
func (r *Repo) saveSubmodules(ctx context.Context, s worktreeState, submodules []savedSubmodule) (keep bool, err error) {
	if err := forgetSavedSubmodules(s); err != nil {
		return false, err
	}
	if keep, err = r.holdsUnpushed(ctx, s); err != nil {
		return false, err
	}
	for _, submodule := range submodules {
		edited, err := r.innerAt(s, submodule.Path).edited(ctx)
		if err != nil {
			return false, err
		}
		keep = keep || edited
	}
	if !keep {
		return false, nil
	}
	for i, submodule := range submodules {
		if submodules[i].Tree, err = r.writeSubmoduleFiles(ctx, s, submodule); err != nil {
			return false, explain(err, "Git could not save the files of the submodule "+submodule.Path+":")
		}
	}
	list, err := json.Marshal(submodules)
	if err != nil {
		return false, err
	}
	return true, replace(filepath.Join(s.modules(), savedSubmodulesFile), list)
}

// holdsUnpushed reports whether any repository in the worktree's entry has commits that no
// remote has. That includes a stash, and the repository of a submodule that was removed.
func (r *Repo) holdsUnpushed(ctx context.Context, s worktreeState) (found bool, err error) {
	err = filepath.WalkDir(s.modules(), func(dir string, entry fs.DirEntry, _ error) (err error) {
		if entry == nil || !entry.IsDir() {
			return nil
		}
		if entry.Name() != "modules" && isGitDir(filepath.Dir(dir)) {
			return filepath.SkipDir
		}
		if !isGitDir(dir) {
			return nil
		}
		found, err = r.innerWith(s, s.path, dir).unpushed(ctx, "--exclude=refs/tags/*", "--all")
		if found {
			return filepath.SkipAll
		}
		return err
	})
	return found, err
}

func isGitDir(dir string) bool {
	return exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects"))
}

// withOtherIndex runs work in a submodule, with a throwaway copy of an index. Objects go to the submodule's own repository.
func (r *Repo) withOtherIndex(s worktreeState, submodule, source string, work func(caller) error) error {
	return r.withIndex(r.innerAt(s, submodule).git.withConfig("core.safecrlf=false", "advice.addEmbeddedRepo=false"), source, work)
}

func (r *Repo) writeSubmoduleFiles(ctx context.Context, s worktreeState, submodule savedSubmodule) (tree string, err error) {
	err = r.withOtherIndex(s, submodule.Path, filepath.Join(s.modules(), submodule.GitDir, "index"), func(git caller) error {
		files, err := listFiles(ctx, git, "--cached")
		if err != nil {
			return err
		}
		if _, err := unhideEdits(ctx, worktreeState{path: git.dir}, git, files); err != nil {
			return err
		}
		said, err := addAll(ctx, git)
		if err != nil {
			return err
		}
		if lacksFiles(said) {
			return unreadableFiles(git.dir)
		}
		tree, err = git.text(ctx, "write-tree")
		return err
	})
	return tree, err
}

func unreadableFiles(folder string) error {
	return task.Refuse(task.CodeWrongState, "Git cannot read some files in %s, so they are in no checkpoint. Make them readable or delete them, then try again.", folder)
}

// restoreSubmodules puts back what saveSubmodules noted, and needs no remote.
// A confined agent can write that note, so nothing in it may lead out of the worktree.
func (r *Repo) restoreSubmodules(ctx context.Context, s worktreeState) error {
	list := readSmall(s.modules(), savedSubmodulesFile)
	if list == nil {
		return nil
	}
	var submodules []savedSubmodule
	if err := json.Unmarshal(list, &submodules); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, submodule := range submodules {
		if err := errors.Join(CheckPath(submodule.Path), CheckPath(submodule.GitDir), checkIDs(submodule.Tree)); err != nil {
			return err
		}
		if err := root.MkdirAll(submodule.Path, 0o777); err != nil {
			return err
		}
		link := "gitdir: " + filepath.ToSlash(filepath.Join(s.modules(), submodule.GitDir)) + "\n"
		if err := root.WriteFile(path.Join(submodule.Path, ".git"), []byte(link), 0o644); err != nil {
			return err
		}
		err := r.withOtherIndex(s, submodule.Path, "", func(git caller) error {
			// The repository may have been moved meanwhile.
			if err := git.run(ctx, "config", "core.worktree", git.dir); err != nil {
				return err
			}
			return checkOut(ctx, git, submodule.Tree)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// forgetSavedSubmodules drops the note, which is out of date as soon as a worktree is in use.
func forgetSavedSubmodules(s worktreeState) error {
	return os.RemoveAll(filepath.Join(s.modules(), savedSubmodulesFile))
}
