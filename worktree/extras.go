package worktree

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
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

// treePaths holds a tree's files and folders, and those of its submodules.
type treePaths map[string]bool

// folderListing holds the entries of each folder of a worktree, by its path with a final slash.
type folderListing map[string][]fs.DirEntry

// beginSearch starts to list the worktree's folders in the background.
func (p Place) beginSearch(ctx context.Context) *extraSearch {
	search := &extraSearch{Place: p, folders: folderListing{}, found: map[string]extra{}}
	search.listing.Go(func() error { return search.readFolder(ctx, "") })
	return search
}

// inventory compares the files on disk with a tree. It asks Git nothing about what is ignored, so no rule can hide a file from it.
func (s *extraSearch) inventory(ctx context.Context, tree string) (Inventory, error) {
	s.inTree = treePaths{}
	s.gitmodules = readSmall(s.worktreeState.path, ".gitmodules")
	entries, err := s.repo.listTree(ctx, tree, "-t")
	if err != nil {
		return Inventory{}, err
	}
	if err := s.addTree(ctx, entries, ""); err != nil {
		return Inventory{}, err
	}
	return s.inventoryBeside(tree, s.inTree)
}

// inventoryBeside is inventory for a tree that has been read already.
func (s *extraSearch) inventoryBeside(tree string, inTree treePaths) (Inventory, error) {
	if err := s.listing.Wait(); err != nil {
		return Inventory{}, err
	}
	s.inTree = inTree
	s.compare("", "")
	return Inventory{place: s.Place, tree: tree, inTree: inTree, extras: s.found, products: s.products()}, nil
}

type extraSearch struct {
	Place
	// listing fills in folders.
	listing    errgroup.Group
	gitmodules []byte
	inTree     treePaths
	folders    folderListing
	found      map[string]extra
}

// addTree adds the paths of a tree that is checked out at prefix, given its files and folders as `git ls-tree` lists them.
func (s *extraSearch) addTree(ctx context.Context, entries []string, prefix string) error {
	s.inTree[prefix+".git"] = true
	for _, entry := range entries {
		facts, name, _ := strings.Cut(entry, "\t")
		path := prefix + name
		commit, isSubmodule := strings.CutPrefix(facts, "160000 commit ")
		if isSubmodule && exists(filepath.Join(s.worktreeState.path, path, ".git")) {
			// A repository that was staged but never declared cannot be fetched by anyone else.
			if prefix == "" && !bytes.Contains(s.gitmodules, []byte(name)) {
				continue
			}
			// If the submodule cannot be read, its files count as extras.
			inside, err := s.repo.innerAt(s.worktreeState, path).git.list(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", commit)
			if err == nil {
				_ = s.addTree(ctx, inside, path+"/")
			}
		}
		s.inTree[path] = true
	}
	return ctx.Err()
}

// readFolder lists the folder at prefix, and all below it.
func (s *extraSearch) readFolder(ctx context.Context, prefix string) error {
	// A folder that cannot be read counts as empty, which is an extra too.
	entries, _ := os.ReadDir(filepath.Join(s.worktreeState.path, prefix))
	s.folders[prefix] = entries
	for _, entry := range entries {
		if !entry.IsDir() || entry.Name() == ".git" {
			continue
		}
		if err := s.readFolder(ctx, prefix+entry.Name()+"/"); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// compare finds the extras in the folder at prefix. top is "" while the tree has that folder.
func (s *extraSearch) compare(prefix, top string) {
	entries := s.folders[prefix]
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
			s.compare(path+"/", entryTop)
		case entryTop != "":
			s.found[path] = extra{stamp: stampOf(entry), top: entryTop}
		}
	}
}

func stampOf(entry fs.DirEntry) string {
	info, err := entry.Info()
	if err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%x.%x.%x", info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
}
