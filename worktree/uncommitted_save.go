package worktree

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Limits of a saved copy. A file past them is listed, so that a change to it is noticed, but not copied.
const (
	largestSavedFile = 32 << 20
	mostSavedBytes   = 128 << 20
	mostSavedFiles   = 20_000
	// Of ignored files only a few small ones are copied. That takes in .env, and leaves out a build.
	largestIgnoredFile = 256 << 10
	mostIgnoredFiles   = 200
)

// The entries of a saved copy, which is a zip file.
const (
	surveyEntry  = "survey"
	objectsEntry = "objects.pack"
	filesFolder  = "files/"
)

// lastSave is the newest saved copy of a repository's checkout.
type lastSave struct {
	checkout, file string
	began          time.Time
	sum            [sha256.Size]byte
}

// SaveUncommitted writes the checkout's uncommitted work and the stash to a zip
// file, leaving out the folder skip. It changes nothing in the repository.
//
// Callers that come together share one survey, and all copies of the same state
// are links to one file.
func (r *Repo) SaveUncommitted(ctx context.Context, to, skip string) error {
	asked := time.Now()
	return r.locks.save.do(ctx, func() error {
		last := &r.locks.lastSave
		if last.checkout == r.path && last.began.After(asked) && linkOver(last.file, to) == nil {
			last.file = to
			return nil
		}
		save := lastSave{checkout: r.path, file: to, began: time.Now()}
		found, err := r.readUncommitted(ctx, realPath(skip))
		if err != nil {
			return err
		}
		// Unlike JSON, gob keeps a file name that is not UTF-8.
		var survey bytes.Buffer
		if err := gob.NewEncoder(&survey).Encode(found); err != nil {
			return err
		}
		save.sum = sha256.Sum256(survey.Bytes())
		if last.checkout != r.path || last.sum != save.sum || linkOver(last.file, to) != nil {
			err = r.writeSaved(ctx, to, found, survey.Bytes())
		}
		if err == nil {
			*last = save
		}
		return err
	})
}

func linkOver(from, to string) error {
	if from != to {
		_ = os.Remove(to)
		return os.Link(from, to)
	}
	_, err := os.Stat(to)
	return err
}

func (r *Repo) writeSaved(ctx context.Context, to string, found uncommitted, survey []byte) error {
	file, err := os.CreateTemp(filepath.Dir(to), "saving-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	buffered := bufio.NewWriterSize(file, 256<<10)
	archive := zip.NewWriter(buffered)
	err = r.fillSaved(ctx, archive, found, survey)
	if err := errors.Join(err, archive.Close(), buffered.Flush(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), to)
}

func (r *Repo) fillSaved(ctx context.Context, archive *zip.Writer, found uncommitted, survey []byte) error {
	if err := addEntry(archive, surveyEntry, 0o600, survey); err != nil {
		return err
	}
	for _, file := range filesToSave(found.Files) {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A file that has just gone, or cannot be read, has no copy.
		data, err := readContents(filepath.Join(r.path, file.Path))
		if err != nil {
			continue
		}
		if err := addEntry(archive, filesFolder+file.Path, file.Disk.Mode, data); err != nil {
			return err
		}
	}
	// Without the pack, the objects can still be had from the repository until Git prunes them.
	if pack, err := r.packUnreachable(ctx, found); err == nil && pack != nil {
		return addEntry(archive, objectsEntry, 0o600, pack)
	}
	return ctx.Err()
}

// addEntry does not compress, since a turn waits for the copy.
func addEntry(archive *zip.Writer, name string, mode fs.FileMode, data []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Store}
	header.SetMode(mode)
	entry, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = entry.Write(data)
	return err
}

// filesToSave applies the limits. Edits to tracked files come first, then untracked files, and the smallest of each.
func filesToSave(all []userFile) (chosen []userFile) {
	rank := func(file userFile) int {
		switch {
		case file.Tracked:
			return 0
		case file.Ignored:
			return 2
		}
		return 1
	}
	sorted := slices.SortedStableFunc(slices.Values(all), func(a, b userFile) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Disk.Size, b.Disk.Size))
	})
	var total int64
	ignored := 0
	for _, file := range sorted {
		size := file.Disk.Size
		if !file.Disk.Exists || size > largestSavedFile || total+size > mostSavedBytes || len(chosen) == mostSavedFiles {
			continue
		}
		if file.Ignored {
			ignored++
			if size > largestIgnoredFile || ignored > mostIgnoredFiles {
				continue
			}
		}
		total += size
		chosen = append(chosen, file)
	}
	return chosen
}

// readContents returns a file's bytes, or where a link leads.
func readContents(file string) ([]byte, error) {
	switch state := diskStateOf(file); {
	case !state.Exists:
		return nil, fs.ErrNotExist
	case state.Size > largestSavedFile:
		return nil, fmt.Errorf("%s is too large to copy", file)
	case state.Mode.Type() == fs.ModeSymlink:
		target, err := os.Readlink(file)
		return []byte(target), err
	}
	return os.ReadFile(file)
}

// packUnreachable packs the objects that only the stash and the index keep from `git gc`. It returns nil if there are none.
func (r *Repo) packUnreachable(ctx context.Context, found uncommitted) ([]byte, error) {
	git := r.inModule("")
	var stashes, objects strings.Builder
	for _, stash := range found.Stashes {
		stashes.WriteString(stash.Commit + "\n")
	}
	if stashes.Len() > 0 {
		_, err := git.withInput(stashes.String()).stream(ctx, &objects, "rev-list", "--objects", "--no-object-names", "--missing=allow-any",
			fmt.Sprintf("--filter=blob:limit=%d", largestSavedFile), "--stdin", "--not", "--branches", "--remotes")
		if err != nil {
			return nil, err
		}
	}
	for _, file := range filesToSave(found.Files) {
		if _, blob, ok := strings.Cut(file.Staged, " "); ok && file.Module == "" && file.Staged != file.Committed {
			objects.WriteString(blob + "\n")
		}
	}
	if objects.Len() == 0 {
		return nil, nil
	}
	var pack boundedBuffer
	_, err := git.withInput(objects.String()).stream(ctx, &pack, "pack-objects", "--quiet", "--stdout", "--window=0")
	return pack.data, err
}

// boundedBuffer fails once it would hold more than a saved copy may.
type boundedBuffer struct{ data []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > mostSavedBytes {
		return 0, io.ErrShortBuffer
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// savedCopy is an open zip file of [Repo.SaveUncommitted].
type savedCopy struct {
	uncommitted
	io.Closer
	entries map[string]*zip.File
}

func openSaved(file string) (*savedCopy, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	saved := &savedCopy{Closer: archive, entries: map[string]*zip.File{}}
	for _, entry := range archive.File {
		saved.entries[entry.Name] = entry
	}
	survey, err := saved.read(surveyEntry)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(survey)).Decode(&saved.uncommitted)
	}
	if err != nil {
		return nil, errors.Join(err, archive.Close())
	}
	return saved, nil
}

func (s *savedCopy) read(name string) ([]byte, error) {
	if s.entries[name] == nil {
		return nil, fs.ErrNotExist
	}
	entry, err := s.entries[name].Open()
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	return io.ReadAll(entry)
}
