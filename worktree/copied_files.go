package worktree

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"
)

// mostOtherCopies bounds the reading where a pattern has copied a whole folder.
const mostOtherCopies = 200

// CopiedFile is one version of an ignored file that was copied into a worktree.
type CopiedFile struct {
	Path string
	Data []byte
	// Edited marks the worktree's version, where that differs from the checkout's.
	Edited bool
}

// IsEnv reports whether the file's name is that of a list of NAME=value lines.
func (f CopiedFile) IsEnv() bool {
	name := strings.ToLower(path.Base(f.Path))
	return strings.Contains(name, ".env") || strings.HasPrefix(name, ".dev.vars") || name == "env" || name == ".flaskenv" || name == ".secrets"
}

// CopiedFiles returns the small files that were copied in. It gives both the
// checkout's version and the worktree's, since the agent may edit or delete its
// own. It works even if the worktree is gone.
func (p Place) CopiedFiles() (files []CopiedFile) {
	for _, name := range copiesToRead(p.repo.copies(p.worktreeState)) {
		users := readSmall(p.repo.path, name)
		if len(users) > 0 {
			files = append(files, CopiedFile{Path: name, Data: users})
		}
		agents := readSmall(p.worktreeState.path, name)
		if len(agents) > 0 && !bytes.Equal(agents, users) {
			files = append(files, CopiedFile{Path: name, Data: agents, Edited: users != nil})
		}
	}
	return files
}

// FilesToCopy returns the small files of the checkout that patterns would copy into a worktree.
func (r *Repo) FilesToCopy(ctx context.Context, patterns []string) (files []CopiedFile, err error) {
	ignored, err := r.IgnoredFiles(ctx, patterns)
	for _, name := range copiesToRead(ignored) {
		files = append(files, CopiedFile{Path: name, Data: readSmall(r.path, name)})
	}
	return files, err
}

// copiesToRead returns every .env file, and the first of the others.
func copiesToRead(copies []string) (chosen []string) {
	others := 0
	for _, name := range copies {
		if !(CopiedFile{Path: name}).IsEnv() {
			others++
			if others > mostOtherCopies {
				continue
			}
		}
		chosen = append(chosen, name)
	}
	return chosen
}

// EnvFiles returns the .env files among the copied files.
func (p Place) EnvFiles() []CopiedFile {
	return slices.DeleteFunc(p.CopiedFiles(), func(f CopiedFile) bool { return !f.IsEnv() })
}
