package worktree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"drover/convoy/task"
)

// A spare is a checkout made ahead of need: a folder that holds the files, their
// index and a note of how they were made. Git knows nothing of it until a new
// worktree takes the files, so that worktree is registered and hooked as any other.
const (
	spareFiles = "files"
	spareIndex = "index"
	spareNote  = "note"
	// unfinishedSpare starts the name of one that is being made or taken.
	unfinishedSpare = "busy-"

	// fewestSpareFiles is where a checkout starts to take noticeable time.
	fewestSpareFiles = 1000
)

// TakeSpares makes new worktrees look for a spare in the folder that at names.
// Call it before any other method.
func (g *Git) TakeSpares(at func(task.ProjectID) string) { g.spareAt = at }

// MakeSpare checks a commit out ahead of need, unless a spare is there already,
// the repository is small, or its files depend on where they are checked out.
func (r *Repo) MakeSpare(ctx context.Context, spare, commit string) error {
	if err := checkIDs(commit); err != nil || exists(spare) {
		return err
	}
	paths, err := r.main.list(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
	if err != nil || len(paths) < fewestSpareFiles {
		return err
	}
	rules, err := r.checkoutRules(ctx, r.main)
	if err != nil || rules == "" {
		return err
	}
	making, err := busyFolder(spare)
	if err != nil {
		return err
	}
	defer func() { _ = RemoveAll(making) }()
	files := filepath.Join(making, spareFiles)
	if err := os.Mkdir(files, 0o777); err != nil {
		return err
	}
	git := r.inSpare(making)
	if err := checkOut(ctx, git, commit); err != nil {
		return err
	}
	// Git reads a file anew, every time, unless its index is of a later second.
	select {
	case <-ctx.Done():
	case <-time.After(1100 * time.Millisecond):
	}
	if err := git.run(ctx, "update-index", "-q", "--refresh", "--force-write-index"); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(making, spareNote), []byte(commit+" "+rules), 0o644); err != nil {
		return err
	}
	return os.Rename(making, spare)
}

// inSpare runs git on a spare's files and index.
func (r *Repo) inSpare(spare string) caller {
	files := filepath.Join(spare, spareFiles)
	git := r.git.in(files).withoutHooks().withEnv("GIT_INDEX_FILE="+filepath.Join(spare, spareIndex)).
		withConfig("core.splitIndex=false", "core.untrackedCache=false")
	git.options = append(git.options, "--git-dir="+r.gitDir, "--work-tree="+files)
	return git
}

func busyFolder(spare string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(spare), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(filepath.Dir(spare), unfinishedSpare)
}

// DropSpare deletes a spare, in such a way that no task takes half of it.
func DropSpare(spare string) error {
	if !exists(spare) {
		return nil
	}
	taken, err := busyFolder(spare)
	if err != nil {
		return err
	}
	_ = os.Rename(spare, filepath.Join(taken, "spare")) // A task may have been quicker.
	return RemoveAll(taken)
}

// checkoutRules returns a digest of all that shapes a checked-out file apart from
// its tree, or "" if a sparse checkout or a filter other than LFS does.
func (r *Repo) checkoutRules(ctx context.Context, git caller) (string, error) {
	settings, err := git.lookup(ctx, "config", "-z", "--get-regexp",
		`^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode|protect.*|sparsecheckout)|filter\..*|lfs\.(fetch.*|skip.*))$`)
	if err != nil || slices.ContainsFunc(strings.Split(settings, "\x00"), dependsOnPlace) {
		return "", err
	}
	usual := "~/.config/git/attributes"
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		usual = filepath.Join(config, "git", "attributes")
	}
	attributes, err := git.text(ctx, "config", "--type=path", "--default="+usual, "core.attributesFile")
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, r.common, settings, readLine(attributes), readLine(r.common, "info", "attributes")))), err
}

func dependsOnPlace(setting string) bool {
	name, value, _ := strings.Cut(setting, "\n")
	return name == "core.sparsecheckout" && value != "false" || strings.HasPrefix(name, "filter.") && !strings.HasPrefix(name, "filter.lfs.")
}

// IsUnfinishedSpare reports whether a name among the spares is no spare to take.
func IsUnfinishedSpare(name string) bool { return strings.HasPrefix(name, unfinishedSpare) }
