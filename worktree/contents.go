package worktree

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/lazy"
)

// This file reads what commits and trees hold, object by object. Unlike a patch,
// that does not depend on attributes, encodings or the length of a line.

// BlobChange is a file that a commit or a tree adds, changes or deletes.
type BlobChange struct {
	// Commit is empty for a change between two trees.
	Commit string
	Path   string
	// Blob is empty if the file is deleted.
	Blob string
	// Before has the file's blob in each parent that holds the file.
	Before []string
}

// ObjectVisitor is given an object's full id and its contents, which it need not read to the end.
type ObjectVisitor func(id string, contents io.Reader) error

// stored runs git on the objects that a push would send, whatever `git replace` shows instead.
func (r *Repo) stored() caller {
	return r.main.withoutHooks().withEnv("GIT_NO_REPLACE_OBJECTS=1")
}

// read passes a command's output to parse. The command ends early if parse fails.
func (c caller) read(ctx context.Context, parse func(*bufio.Reader) error, args ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pipe, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		_, err := c.stream(ctx, out, args...)
		out.CloseWithError(err)
		ended <- err
	}()
	err := parse(bufio.NewReaderSize(pipe, 64<<10))
	if err != nil {
		cancel()
	}
	_, _ = io.Copy(io.Discard, pipe)
	return cmp.Or(err, <-ended)
}

// readObjects visits objects of one type in order, in one run of Git.
func (r *Repo) readObjects(ctx context.Context, kind string, ids []string, visit ObjectVisitor) error {
	if err := checkIDs(ids...); err != nil || len(ids) == 0 {
		return err
	}
	return r.stored().withInput(strings.Join(ids, "\n")+"\n").read(ctx, func(in *bufio.Reader) error {
		for _, id := range ids {
			header, err := in.ReadString('\n')
			if err != nil {
				return fmt.Errorf("reading the %s %s: %w", kind, id, err)
			}
			fields := strings.Fields(header)
			if len(fields) != 3 || fields[1] != kind {
				return fmt.Errorf("the repository at %s has no %s %s; run `git fsck` there", r.path, kind, id)
			}
			size, err := strconv.ParseInt(fields[2], 10, 64)
			if err != nil {
				return err
			}
			contents := &io.LimitedReader{R: in, N: size}
			if err := visit(fields[0], contents); err != nil {
				return err
			}
			// A line break follows each object.
			if _, err := io.CopyN(io.Discard, in, contents.N+1); err != nil {
				return fmt.Errorf("reading the %s %s: %w", kind, id, err)
			}
		}
		return nil
	}, "cat-file", "--batch", "--buffer")
}

// ReadMessages visits the message of each commit.
func (r *Repo) ReadMessages(ctx context.Context, commits []string, visit ObjectVisitor) error {
	in := bufio.NewReader(nil)
	return r.readObjects(ctx, "commit", commits, func(id string, contents io.Reader) error {
		in.Reset(contents)
		for {
			header, err := in.ReadString('\n')
			if header == "\n" || errors.Is(err, io.EOF) {
				return visit(id, in)
			}
			if err != nil {
				return err
			}
		}
	})
}

const longestPointer = 1024

var lfsPointer = lazy.Regexp(`\Aversion https://\S+\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\n`)

// ReadBlobs visits each blob. A Git LFS pointer is followed by the file that it
// stands for, if this repository has that file and so could upload it.
func (r *Repo) ReadBlobs(ctx context.Context, blobs []string, visit ObjectVisitor) error {
	in := bufio.NewReaderSize(nil, longestPointer)
	storage := ""
	return r.readObjects(ctx, "blob", blobs, func(id string, contents io.Reader) error {
		in.Reset(contents)
		start, _ := in.Peek(longestPointer)
		pointer := lfsPointer().FindSubmatch(start)
		if pointer == nil {
			return visit(id, in)
		}
		var err error
		if storage == "" {
			if storage, err = r.lfsStorage(ctx); err != nil {
				return err
			}
		}
		path := lfsFile(storage, string(pointer[1]))
		if r.store != nil && !exists(path) {
			path = lfsFile(r.store.lfs(), string(pointer[1]))
		}
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return visit(id, in)
		}
		if err != nil {
			return err
		}
		defer file.Close()
		// The file comes first, so that its lines keep their numbers.
		return visit(id, io.MultiReader(file, bytes.NewReader([]byte{'\n'}), in))
	})
}

func lfsFile(storage, name string) string {
	return filepath.Join(storage, "objects", name[:2], name[2:4], name)
}

func (r *Repo) lfsStorage(ctx context.Context) (string, error) {
	folder, err := r.main.lookup(ctx, "config", "--get", "lfs.storage")
	if filepath.IsAbs(folder) {
		return folder, err
	}
	return filepath.Join(r.common, cmp.Or(folder, "lfs")), err
}

// ReadTree visits each distinct blob of a tree or a commit, as Git stores it.
func (r *Repo) ReadTree(ctx context.Context, tree string, visit ObjectVisitor) error {
	if err := checkIDs(tree); err != nil {
		return err
	}
	entries, err := r.stored().list(ctx, "ls-tree", "-r", "-z", "--full-tree", "--format=%(objecttype) %(objectname)", tree)
	if err != nil {
		return err
	}
	var blobs []string
	for _, entry := range entries {
		if blob, ok := strings.CutPrefix(entry, "blob "); ok {
			blobs = append(blobs, blob)
		}
	}
	slices.Sort(blobs)
	return r.readObjects(ctx, "blob", slices.Compact(blobs), visit)
}

var blobListing = []string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames"}

// BlobsOfCommits lists what each commit changes. For a merge, that is the files
// that differ from every parent. The ids must be whole, as ReadMessages gives them.
func (r *Repo) BlobsOfCommits(ctx context.Context, commits []string) ([]BlobChange, error) {
	if err := checkIDs(commits...); err != nil || len(commits) == 0 {
		return nil, err
	}
	return listBlobs(ctx, r.stored().withInput(strings.Join(commits, "\n")+"\n"), "--stdin", "--root", "-c")
}

// BlobsBetween lists the files that differ between two trees or commits.
func (r *Repo) BlobsBetween(ctx context.Context, from, to string) ([]BlobChange, error) {
	if err := checkIDs(from, to); err != nil {
		return nil, err
	}
	return listBlobs(ctx, r.stored(), from, to, "--")
}

func listBlobs(ctx context.Context, git caller, args ...string) (changes []BlobChange, err error) {
	err = git.read(ctx, func(in *bufio.Reader) error {
		commit := ""
		for field := readField(in); field != ""; field = readField(in) {
			if objectID().MatchString(field) {
				commit = field
				continue
			}
			change, err := parseBlobRecord(field)
			if err != nil {
				return err
			}
			change.Commit = commit
			change.Path = readField(in)
			changes = append(changes, change)
		}
		return nil
	}, slices.Concat(blobListing, args)...)
	return changes, err
}

// parseBlobRecord reads a colon for each parent, the modes, the ids and a status.
// The last mode and the last id are the result's.
func parseBlobRecord(record string) (change BlobChange, err error) {
	rest := strings.TrimLeft(record, ":")
	parents := len(record) - len(rest)
	fields := strings.Fields(rest)
	if parents == 0 || len(fields) != 2*parents+3 {
		return change, fmt.Errorf("git diff-tree printed an unknown record %q", record)
	}
	for side, mode := range fields[:parents+1] {
		const absent, submodule = "000000", "160000"
		id := fields[parents+1+side]
		switch {
		case mode == absent || mode == submodule:
		case side == parents:
			change.Blob = id
		default:
			change.Before = append(change.Before, id)
		}
	}
	return change, nil
}
