package worktree

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"drover/convoy/task"
)

// Fingerprint names the change between two trees by its content, or is "" if
// there is none. Line numbers do not count. Unlike with `git patch-id`, white
// space does, since it can change what a program means.
func (r *Repo) Fingerprint(ctx context.Context, from, to string) (string, error) {
	sum := sha256.New()
	files, err := r.Scan(ctx, Comparison{From: from, To: to}, func(file int, _ *task.FileChange, line Line) {
		if line.Kind == task.LineHunk {
			line.Text = nil
		}
		fmt.Fprintf(sum, "%d %s %s\n", file, line.Kind, line.Text)
	})
	if err != nil || len(files) == 0 {
		return "", err
	}
	for _, file := range files {
		fmt.Fprintf(sum, "%q %q %s %s\n", file.OldPath, file.Path, file.OldMode, file.Mode)
		if file.Binary {
			fmt.Fprintln(sum, file.OldBlob, file.Blob)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), nil
}

// Uncommitted lists the changed and untracked paths of the user's checkout.
func (r *Repo) Uncommitted(ctx context.Context) ([]string, error) {
	if r.bare {
		return nil, nil // A bare repository has no files.
	}
	paths, err := r.main.withoutHooks().list(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
	for i, entry := range paths {
		paths[i] = entry[min(len("XY "), len(entry)):]
	}
	return paths, err
}
