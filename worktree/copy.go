package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"drover/convoy/task"
)

// IncludeFile lists, as .gitignore does, ignored files that a worktree needs.
const IncludeFile = ".worktreeinclude"

const maxSmallFile = 1 << 20

// Includes returns the checkout's IncludeFile, or else the commit's, or nil.
func (r *Repo) Includes(ctx context.Context, commit string) ([]byte, error) {
	if data := readSmall(r.path, IncludeFile); data != nil {
		return data, nil
	}
	return r.ReadFile(ctx, commit, IncludeFile, maxSmallFile)
}

// readSmall returns a small plain file inside dir, or nil.
func readSmall(dir, name string) []byte {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSmallFile {
		return nil
	}
	data, _ := root.ReadFile(name)
	return data
}

// IgnoredFiles lists the ignored files of the user's checkout that match
// .gitignore patterns. An ignored folder is entered only if a pattern names it,
// so .env finds nothing in node_modules.
func (r *Repo) IgnoredFiles(ctx context.Context, patterns []string) (files []string, err error) {
	if len(patterns) == 0 || r.bare {
		return nil, nil
	}
	ignored, err := listIgnored(ctx, r.main)
	if err != nil {
		return nil, err
	}
	parsed := make([]gitignore.Pattern, len(patterns))
	for i, pattern := range patterns {
		parsed[i] = gitignore.ParsePattern(pattern, nil)
	}
	matcher := gitignore.NewMatcher(parsed)
	for _, top := range ignored {
		err := filepath.WalkDir(filepath.Join(r.path, top), func(name string, entry fs.DirEntry, _ error) error {
			if entry == nil {
				return nil
			}
			relative := slashed(r.path, name)
			parts := strings.Split(relative, "/")
			wanted := matcher.Match(parts, entry.IsDir()) && entry.Name() != ".git"
			if entry.IsDir() && !wanted && !slices.ContainsFunc(patterns, func(pattern string) bool { return leadsInto(pattern, parts) }) {
				return filepath.SkipDir
			}
			if wanted && (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink) {
				files = append(files, relative)
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// leadsInto reports whether a pattern spells out a path through a folder.
func leadsInto(pattern string, folder []string) bool {
	steps := strings.Split(strings.Trim(pattern, "/"), "/")
	for i, name := range folder {
		if steps[i] == "**" {
			return i > 0
		}
		if same, _ := path.Match(steps[i], name); !same || i == len(steps)-1 {
			return false
		}
	}
	return true
}

// CopyIn copies the checkout's ignored files that match patterns, with their
// modes. It overwrites nothing, and neither reads nor writes outside the two
// folders. No checkpoint will hold them, even if .gitignore changes.
func (p Place) CopyIn(ctx context.Context, patterns []string) (warnings []string, err error) {
	files, err := p.repo.IgnoredFiles(ctx, patterns)
	if err != nil || files == nil {
		return nil, err
	}
	if files, err = p.repo.untrackedIn(ctx, p.w.BaseCommit, files); err != nil {
		return nil, err
	}
	// Noted first, so that no crash leaves a copy that a checkpoint would take.
	copied := slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.repo.copies(p.worktreeState), files))))
	if err := writeList(p.repo.copiesNote(p.worktreeState), copied); err != nil {
		return nil, err
	}
	from, err := os.OpenRoot(p.repo.path)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	to, err := os.OpenRoot(p.worktreeState.path)
	if err != nil {
		return nil, err
	}
	defer to.Close()

	var outside []string
	for _, name := range files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if _, err := from.Stat(name); err != nil {
			outside = append(outside, name)
		} else if err := copyEntry(from, to, name, copied); err != nil {
			return nil, fmt.Errorf("%s could not be copied into the worktree: %w", name, err)
		}
	}
	if outside != nil {
		warnings = append(warnings, fmt.Sprintf("Links that do not lead to a file inside the repository were not copied: %s.", names(outside)))
	}
	return warnings, nil
}

// copyEntry keeps a link as a link if the worktree will have what it leads to.
func copyEntry(from, to *os.Root, name string, copied []string) error {
	if _, err := to.Lstat(name); err == nil {
		return nil
	}
	info, err := from.Stat(name)
	if err = errors.Join(err, to.MkdirAll(path.Dir(name), 0o755)); err != nil {
		return err
	}
	if link, err := from.Readlink(name); err == nil {
		target := path.Join(path.Dir(name), filepath.ToSlash(link))
		_, coming := slices.BinarySearch(copied, target)
		if _, err := to.Lstat(target); err == nil || coming || !info.Mode().IsRegular() {
			return to.Symlink(link, name)
		}
	}
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	made, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(made, source)
	if err = errors.Join(err, made.Chmod(info.Mode().Perm()), made.Close()); err != nil {
		_ = to.Remove(name)
	}
	return err
}

// copiesNote lists the files copied into a worktree. It outlives the worktree,
// because Restore brings the files back.
func (r *Repo) copiesNote(s worktreeState) string {
	return filepath.Join(r.common, "drover", "copied", filepath.Base(s.path))
}

func (r *Repo) copies(s worktreeState) []string { return readList(r.copiesNote(s)) }

// privateCopies returns the copied files among those that a Git command lists,
// less any that the target has since come to track.
func (r *Repo) privateCopies(ctx context.Context, w task.Workspace, s worktreeState, git caller, args ...string) ([]string, error) {
	copied := r.copies(s)
	if len(copied) == 0 {
		return nil, nil
	}
	listed, err := git.list(ctx, args...)
	copied = among(copied, listed, true)
	if err != nil || len(copied) == 0 {
		return nil, err
	}
	target, err := r.targetCommit(ctx, w)
	if err != nil {
		return nil, err
	}
	return r.untrackedIn(ctx, cmp.Or(target, w.BaseCommit), copied)
}

func (r *Repo) untrackedIn(ctx context.Context, commit string, files []string) ([]string, error) {
	tracked, err := r.listTree(ctx, commit, "--name-only")
	return among(files, tracked, false), err
}

// among keeps the files that are, or are not, in a list.
func among(files, list []string, wanted bool) []string {
	slices.Sort(list)
	return slices.DeleteFunc(files, func(name string) bool {
		_, found := slices.BinarySearch(list, name)
		return found != wanted
	})
}

// leaveOutCopies takes the copied files out of a snapshot's index.
func (r *Repo) leaveOutCopies(ctx context.Context, w task.Workspace, s worktreeState, snapshot caller) error {
	copied, err := r.privateCopies(ctx, w, s, snapshot, "ls-files", "-z")
	if err != nil || len(copied) == 0 {
		return err
	}
	return snapshot.withInput(strings.Join(copied, "\x00")+"\x00").run(ctx, "update-index", "--force-remove", "-z", "--stdin")
}

// checkCopiesUncommitted refuses to pass on the task's own commits if one of
// them holds a copied or an attached file.
func (r *Repo) checkCopiesUncommitted(ctx context.Context, w task.Workspace, checkpoint string) error {
	if err := r.checkAttachmentsUncommitted(ctx, w, checkpoint); err != nil {
		return err
	}
	committed, err := r.privateCopies(ctx, w, r.locate(w.Worktree), r.main,
		"log", "-m", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--diff-filter=A", checkpoint, "^"+w.BaseCommit, "--")
	if err == nil && len(committed) > 0 {
		err = refuseFiles(task.CodeWrongState, "A commit of the task holds a file that was copied from your checkout and may be secret: %s. Merge by squashing, which leaves it out, or have the agent take it out of its commits.", committed)
	}
	return err
}

// sameContent compares two plain files that are not huge.
func sameContent(a, b string) bool {
	var contents [2][]byte
	for i, name := range []string{a, b} {
		info, err := os.Stat(name)
		if err != nil || !info.Mode().IsRegular() || info.Size() > 64<<20 {
			return false
		}
		if contents[i], err = os.ReadFile(name); err != nil {
			return false
		}
	}
	return bytes.Equal(contents[0], contents[1])
}
