package worktree

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/task"
)

// UncountedChanges lists the files that differ between two commits or trees. It
// counts no lines, so it is much quicker than Changes.
func (r *Repo) UncountedChanges(ctx context.Context, from, to string) ([]task.FileChange, error) {
	// A checkpoint has just listed them.
	if listing, known := r.remembered(r.treeIfKnown(from) + ".." + r.treeIfKnown(to)); known {
		return readRecords(bufio.NewReader(strings.NewReader(listing)))
	}
	var out bytes.Buffer
	if err := r.diff(ctx, &out, from, to, []string{"-z", "--raw"}); err != nil {
		return nil, err
	}
	return readRecords(bufio.NewReader(&out))
}

// Entries lists every file of a commit or tree, without its size.
func (r *Repo) Entries(ctx context.Context, tree string) ([]Entry, error) {
	if err := checkIDs(tree); err != nil {
		return nil, err
	}
	records, err := r.listTree(ctx, tree)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(records))
	for i, record := range records {
		about, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		if len(fields) != 3 {
			return nil, fmt.Errorf("git ls-tree printed an unknown record %q", record)
		}
		entries[i] = Entry{Path: path, Mode: fields[0], Blob: fields[2]}
	}
	return entries, nil
}

// listTree returns the records that `git ls-tree -r` prints for a commit or a tree.
func (r *Repo) listTree(ctx context.Context, tree string, options ...string) ([]string, error) {
	tree = r.treeIfKnown(tree)
	out, err := r.askObjects(ctx, []string{tree}, slices.Concat([]string{"ls-tree", "-r", "-z", "--full-tree"}, options, []string{tree})...)
	return splitAtNUL(out), err
}

// BlobStart returns the first limit bytes of a blob. It remembers short answers.
func (r *Repo) BlobStart(ctx context.Context, blob string, limit int) (string, error) {
	return r.recall(fmt.Sprint(limit, " bytes of ", blob), func() (start string, err error) {
		err = r.EachBlobStart(ctx, []string{blob}, limit, func(text string) { start = text })
		return start, err
	})
}

// EachBlobStart gives visit the first limit bytes of each blob in turn, in one run of Git.
func (r *Repo) EachBlobStart(ctx context.Context, blobs []string, limit int, visit func(start string)) error {
	if err := checkIDs(blobs...); err != nil || len(blobs) == 0 {
		return err
	}
	pipe, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		_, err := r.main.withInput(strings.Join(blobs, "\n")+"\n").stream(ctx, out, "cat-file", "--batch", "--buffer")
		out.Close()
		ended <- err
	}()
	err := readBatch(bufio.NewReaderSize(pipe, 64<<10), len(blobs), limit, visit)
	_, _ = io.Copy(io.Discard, pipe)
	return cmp.Or(<-ended, err)
}

func readBatch(in *bufio.Reader, count, limit int, visit func(string)) error {
	for range count {
		header, _ := in.ReadString('\n')
		fields := strings.Fields(header)
		if len(fields) != 3 {
			return fmt.Errorf("git cat-file could not read a file: %q", header)
		}
		size, err := strconv.Atoi(fields[2])
		if err != nil {
			return err
		}
		start := make([]byte, min(size, limit))
		if _, err := io.ReadFull(in, start); err != nil {
			return err
		}
		// A line end follows each blob.
		if _, err := in.Discard(size - len(start) + 1); err != nil {
			return err
		}
		visit(string(start))
	}
	return nil
}
