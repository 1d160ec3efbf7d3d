package worktree

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// An extra is something in a worktree that its tree lacks, and that therefore
// will not land: an ignored or a copied file, a nested repository's, or an empty folder.
type extra struct {
	// stamp changes whenever the file does.
	stamp string
	// top is the highest folder above it that the tree lacks too, or else its own path.
	top string
}

// emptyFolder is the stamp of a folder that holds nothing.
const emptyFolder = "empty"

// extras compares the files on disk with a tree, and returns the extras by path.
// It asks Git nothing about what is ignored, so no rule can hide a file from it.
func (p Place) extras(ctx context.Context, tree string) (map[string]extra, error) {
	search := extraSearch{Place: p, inTree: map[string]bool{}, found: map[string]extra{}}
	search.gitmodules = readSmall(p.site.path, ".gitmodules")
	if err := search.readTree(ctx, p.repo.main, tree, ""); err != nil {
		return nil, err
	}
	return search.found, search.walk(ctx, "", "")
}

type extraSearch struct {
	Place
	gitmodules []byte
	// inTree holds the tree's files and folders, and those of its submodules.
	inTree map[string]bool
	found  map[string]extra
}

// readTree adds the paths of a tree that is checked out at prefix.
func (s *extraSearch) readTree(ctx context.Context, git caller, tree, prefix string) error {
	entries, err := git.list(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", tree)
	if err != nil {
		return err
	}
	s.inTree[prefix+".git"] = true
	for _, entry := range entries {
		facts, name, _ := strings.Cut(entry, "\t")
		path := prefix + name
		commit, isSubmodule := strings.CutPrefix(facts, "160000 commit ")
		if isSubmodule && exists(filepath.Join(s.site.path, path, ".git")) {
			// A repository that was staged but never declared cannot be fetched by anyone else.
			if prefix == "" && !bytes.Contains(s.gitmodules, []byte(name)) {
				continue
			}
			// If the submodule cannot be read, its files count as extras.
			_ = s.readTree(ctx, s.repo.innerAt(s.site, path).git, commit, path+"/")
		}
		s.inTree[path] = true
	}
	return ctx.Err()
}

// walk searches the folder at prefix. top is "" while the tree has that folder.
func (s *extraSearch) walk(ctx context.Context, prefix, top string) error {
	// A folder that cannot be read counts as empty, which is an extra too.
	entries, _ := os.ReadDir(filepath.Join(s.site.path, prefix))
	if len(entries) == 0 && top != "" {
		s.found[prefix] = extra{stamp: emptyFolder, top: top}
	}
	for _, entry := range entries {
		path := prefix + entry.Name()
		entryTop := top
		if entryTop == "" && !s.inTree[path] {
			entryTop = path
		}
		switch {
		case entry.Name() == ".git" && entryTop != "":
			// Git rewrites its own files at a mere look, so only their presence counts.
			s.found[path] = extra{stamp: "repository", top: entryTop}
		case entry.Name() == ".git":
		case entry.IsDir():
			if err := s.walk(ctx, path+"/", entryTop); err != nil {
				return err
			}
		case entryTop != "":
			s.found[path] = extra{stamp: stampOf(entry), top: entryTop}
		}
	}
	return ctx.Err()
}

func stampOf(entry fs.DirEntry) string {
	info, err := entry.Info()
	if err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%x.%x.%x", info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
}
