package worktree

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/natefinch/atomic"
)

// admit copies into the repository whatever it lacks of some commits or trees. Empty ids are skipped.
func (r *Repo) admit(ctx context.Context, ids ...string) error {
	if r.store == nil {
		return nil
	}
	if r.plainRefs {
		// Most tasks start from the user's own commit. Without this shortcut Git reads every ref.
		head, _ := r.head(ctx, r.gitDir)
		ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == head })
	}
	objects, err := r.objectsBeyond(ctx, ids, "--branches", "--remotes", "--glob=refs/drover/*")
	if err != nil || len(objects) == 0 {
		return err
	}
	if err := r.admitLFS(ctx, objects); err != nil {
		return err
	}
	// With --local, the pack has only what is in the store and not in the repository.
	packing := r.stored().looking().withInput(strings.Join(objects, "\n") + "\n")
	return packing.read(ctx, func(pack *bufio.Reader) error {
		return r.main.withReader(pack).run(ctx, "unpack-objects", "-q")
	}, "pack-objects", "--quiet", "--stdout", "--local", "--window=0")
}

// objectsBeyond lists the objects of some commits or trees that none of some refs leads to.
func (r *Repo) objectsBeyond(ctx context.Context, ids []string, refs ...string) ([]string, error) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" })
	if len(ids) == 0 {
		return nil, nil
	}
	// The last option comes after --stdin, so it excuses a broken ref and no missing id.
	args := []string{"rev-list", "--objects", "--no-object-names", "--missing=allow-promisor", "--stdin", "--ignore-missing", "--not"}
	out, err := r.stored().withInput(strings.Join(ids, "\n")+"\n").text(ctx, append(args, refs...)...)
	return strings.Fields(out), err
}

// admitLFS copies the files that a look gave to Git LFS.
func (r *Repo) admitLFS(ctx context.Context, objects []string) error {
	if !exists(filepath.Join(r.store.lfs(), "objects")) {
		return nil
	}
	storage, err := r.lfsStorage(ctx)
	if err != nil {
		return err
	}
	return r.copyLFS(ctx, objects, r.store.lfs(), storage)
}

// copyLFS copies, from one storage of Git LFS to another, the files that some objects point to.
func (r *Repo) copyLFS(ctx context.Context, objects []string, from, to string) error {
	if len(objects) == 0 {
		return nil
	}
	out, err := r.stored().withInput(strings.Join(objects, "\n")+"\n").text(ctx, "cat-file", "--batch-check", "--buffer")
	if err != nil {
		return err
	}
	var small []string
	for line := range strings.Lines(out) {
		facts := strings.Fields(line)
		if size, _ := strconv.Atoi(facts[len(facts)-1]); facts[1] == "blob" && size <= longestPointer {
			small = append(small, facts[0])
		}
	}
	return r.readObjects(ctx, "blob", small, func(_ string, contents io.Reader) error {
		text, err := io.ReadAll(contents)
		pointer := lfsPointer().FindSubmatch(text)
		if err != nil || pointer == nil {
			return err
		}
		return copyIfMissing(lfsFile(from, string(pointer[1])), lfsFile(to, string(pointer[1])))
	})
}

// copyIfMissing makes a whole and durable copy, unless there is one already or nothing to copy.
func copyIfMissing(from, to string) error {
	if exists(to) || !exists(from) {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return atomic.WriteFile(to, source)
}
