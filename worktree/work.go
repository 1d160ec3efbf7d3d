package worktree

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"drover/convoy/task"
)

// work is everything that a task has done, committed or not.
type work struct {
	head string
	// tree holds the files. In saved work it may be a commit, standing for its tree.
	tree string
	// merging is the other side of a merge that is not committed yet.
	merging string
	// unreadable says that tree lacks files that Git could not open.
	unreadable bool
	// listsAttributes says that the worktree has a .gitattributes file.
	listsAttributes bool
	// large are the untracked files that tree lacks because of their size.
	large []string
	// inRepository says that all of it is in the repository, and none only in the store.
	inRepository bool
	warnings     []string
}

func (k *work) warn(format string, args ...any) {
	k.warnings = append(k.warnings, fmt.Sprintf(format, args...))
}

// workAt returns the work in the worktree, or what is saved of it if there is
// no sound one. tree is a tree id.
func (r *Repo) workAt(ctx context.Context, w task.Workspace, s worktreeState) (work, error) {
	if s.condition == sound {
		return r.snapshot(ctx, w, s)
	}
	var tip string
	var err error
	if w.Merged == "" {
		if tip, err = r.tip(ctx, heads+w.Branch); err != nil {
			return work{}, err
		}
	}
	saved, err := r.savedWork(ctx, w, tip)
	if err != nil {
		return work{}, err
	}
	if saved.tree == w.Checkpoint {
		if saved.merging, err = r.main.resolve(ctx, w.Checkpoint+"^2"); err != nil {
			return work{}, err
		}
	}
	saved.tree, err = r.treeOf(ctx, saved.tree)
	return saved, err
}

// savedWork puts together the last checkpoint and the tip of the task's branch,
// which is "" if there is none.
func (r *Repo) savedWork(ctx context.Context, w task.Workspace, tip string) (work, error) {
	if err := checkIDs(w.BaseCommit, cmp.Or(w.Head, w.BaseCommit), cmp.Or(w.Checkpoint, w.BaseCommit)); err != nil {
		return work{}, err
	}
	head := cmp.Or(w.Head, w.BaseCommit)
	saved := work{head: head, tree: cmp.Or(w.Checkpoint, head)}
	if w.Checkpoint == "" && tip != "" {
		return work{head: tip, tree: tip}, nil
	}
	if tip == "" || tip == head {
		return saved, nil
	}
	if newer, err := r.contains(ctx, tip, head); err != nil || !newer {
		return saved, err
	}
	tree, conflicts, err := r.mergeTree(ctx, tip, w.Checkpoint)
	saved = work{head: tip, tree: tree}
	if conflicts != nil {
		saved.tree = tip
		saved.warn("The branch has newer commits that conflict with the uncommitted work in %s. That work stays in checkpoint %s.", names(conflicts), w.Checkpoint)
	}
	return saved, err
}

// workToSave is workAt for work that will get a ref, which may as well go straight to the repository.
func (r *Repo) workToSave(ctx context.Context, w task.Workspace, s worktreeState, onStaged func()) (work, error) {
	if s.condition != sound {
		return r.workAt(ctx, w, s)
	}
	found, err := r.snapshotWith(ctx, r.at(s).withoutStore(), w, s, onStaged)
	found.inRepository = true
	return found, err
}

// snapshot writes the worktree's files as a tree in the store, through a copy of its index.
func (r *Repo) snapshot(ctx context.Context, w task.Workspace, s worktreeState) (work, error) {
	began := time.Now()
	found, err := r.snapshotWith(ctx, r.at(s).lookingAtFiles(), w, s, func() {})
	r.store.noteLook(s.path, began, found.large)
	return found, err
}

// snapshotWith calls onStaged once Git has read the files. What is left to do then needs only one core.
func (r *Repo) snapshotWith(ctx context.Context, git caller, w task.Workspace, s worktreeState, onStaged func()) (work, error) {
	scratch, err := r.git.scratch()
	if err != nil {
		return work{}, err
	}
	defer os.RemoveAll(scratch)
	head, err := r.head(ctx, s.gitDir)
	if err != nil {
		return work{}, err
	}
	found := work{head: cmp.Or(head, w.Head, w.BaseCommit)}
	if other := readLine(s.gitDir, "MERGE_HEAD"); checkIDs(other) == nil {
		found.merging = other
	}

	index := filepath.Join(scratch, "index")
	git = git.alsoWriting(scratch).withEnv("GIT_INDEX_FILE="+index).withConfig("core.safecrlf=false", "core.splitIndex=false", "advice.addEmbeddedRepo=false")
	err = copyIndex(filepath.Join(s.gitDir, "index"), index)
	if errors.Is(err, fs.ErrNotExist) {
		err = git.run(ctx, "read-tree", found.head)
	}
	if err != nil {
		return work{}, err
	}
	if err := stageWork(ctx, s, git, &found); err != nil {
		return work{}, explain(err, "Git could not read the task's worktree:")
	}
	onStaged()
	if r.hasAttributes(found.listsAttributes) {
		if err := r.leaveOutNormalising(ctx, s, git, w.BaseCommit, found.head); err != nil {
			return work{}, explain(err, "Git could not read the task's worktree:")
		}
	}
	if err := r.leaveOutCopies(ctx, w, s, git); err != nil {
		return work{}, err
	}
	if err := leaveOutAttachments(ctx, w, git); err != nil {
		return work{}, err
	}
	if err := r.leaveOutStandIn(ctx, s, git); err != nil {
		return work{}, err
	}
	if found.tree, err = r.writeTree(ctx, s, git, index); err == nil {
		r.remember(found.tree, found.tree)
	}
	return found, err
}

// writeTree spares a confined worktree the start of a sandbox, if the index is the same as at its last checkpoint.
func (r *Repo) writeTree(ctx context.Context, s worktreeState, git caller, index string) (string, error) {
	if info, err := os.Lstat(index); s.confined == nil || err != nil || !info.Mode().IsRegular() {
		return git.text(ctx, "write-tree")
	}
	content, err := os.ReadFile(index)
	if err != nil {
		return "", err
	}
	question := fmt.Sprintf("tree of %x in %s", sha256.Sum256(content), s.gitDir)
	if tree, known := r.remembered(question); known {
		return tree, nil
	}
	tree, err := git.text(ctx, "write-tree")
	// What is only in the store may be swept.
	if err == nil && git.store == nil {
		r.remember(question, tree)
	}
	return tree, err
}

// stageWork brings a snapshot's index up to date with the files, and notes what it leaves out.
func stageWork(ctx context.Context, s worktreeState, git caller, found *work) error {
	// Git reads the tracked files while it searches the folders for others.
	var files fileListing
	var listing errgroup.Group
	listing.Go(func() (err error) {
		files, err = listFiles(ctx, git, "--cached", "--others")
		return err
	})
	said, err := add(ctx, git, "--update")
	if err := cmp.Or(listing.Wait(), err); err != nil {
		return err
	}
	found.listsAttributes = files.attributes
	unhidden, err := unhideEdits(ctx, s, git, files)
	if err != nil {
		return err
	}
	if found.large, err = largeAmong(ctx, git, files.untracked); err != nil {
		return err
	}
	if len(found.large) > 0 {
		found.warn("%s", task.LargeFilesNote(found.large))
	}
	// Git would add each as a pointer to a commit that nobody else could ever fetch.
	nested := reposAmong(files.untracked)
	if len(nested) > 0 {
		found.warn("A Git repository inside the worktree is not checkpointed or merged: %s. To include its files, delete its .git folder.", names(nested))
	}
	more, err := addRest(ctx, git, files, unhidden, slices.Concat(nested, found.large))
	if !strings.Contains(more, said) {
		more = strings.TrimSpace(said + "\n" + more)
	}
	said = more
	if lacksFiles(said) {
		found.unreadable = true
		found.warn("Git could not read some files, so the checkpoint lacks their changes:\n%s", said)
	}
	return err
}

// mostNamed is how many new files Git is given by name. It compares each name with every entry of the index.
const mostNamed = 30

// addRest stages what `git add --update` has not: new files but for some, and edits that a mark hid.
func addRest(ctx context.Context, git caller, files fileListing, unhidden bool, except []string) (said string, err error) {
	added := pathsWhere(files.untracked, setOf(except), false)
	if !files.complete || unhidden || len(added) > mostNamed {
		return addAll(ctx, git, except...)
	}
	if len(added) == 0 {
		return "", nil
	}
	said, err = addPathspecs(ctx, git, ":(literal)", added)
	if exitCode(err) != 0 {
		// Git refuses a name whose file has gone since it was listed.
		return addAll(ctx, git, except...)
	}
	return said, err
}

// lacksFiles reports whether what `git add` said names a file that it could not read.
func lacksFiles(said string) bool {
	return strings.Contains(said, "error: open(") || strings.Contains(said, "could not open directory")
}

// addAll stages every file that Git can read, except some untracked paths, and returns what Git said of the others.
func addAll(ctx context.Context, git caller, except ...string) (said string, err error) {
	if len(except) == 0 {
		return add(ctx, git, "--all")
	}
	return addPathspecs(ctx, git, ":(exclude,literal)", except)
}

func addPathspecs(ctx context.Context, git caller, magic string, paths []string) (said string, err error) {
	var pathspecs strings.Builder
	for _, path := range paths {
		pathspecs.WriteString(magic + path + "\x00")
	}
	git = git.withInput(pathspecs.String()).withEnv("GIT_LITERAL_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0")
	return add(ctx, git, "--all", "--pathspec-from-file=-", "--pathspec-file-nul")
}

func add(ctx context.Context, git caller, options ...string) (said string, err error) {
	said, err = git.stream(ctx, io.Discard, append([]string{"add", "--sparse", "--ignore-errors"}, options...)...)
	// Status 1 means that files were left out. That is a failure if Git read one and could not
	// store it, as on a full disk or when `git gc` has just removed the object's folder.
	if exitCode(err) == 1 && !strings.Contains(said, "failed to insert into database") {
		return said, nil
	}
	return said, err
}

// fileListing is the files of a worktree that are not plainly tracked.
type fileListing struct {
	// marked are the tracked files that have a mark, each after its letter and a space.
	marked []string
	// untracked are the files that `git add` would take in, and nested repositories with a final slash.
	untracked []string
	// complete is false if Git could not read every folder.
	complete bool
	// attributes says that any listed file, even a plainly tracked one, is a .gitattributes.
	attributes bool
}

// listFiles takes the options --cached and --others.
func listFiles(ctx context.Context, git caller, kinds ...string) (fileListing, error) {
	var out bytes.Buffer
	said, err := git.stream(ctx, &out, append([]string{"ls-files", "-z", "-v", "--sparse", "--exclude-standard"}, kinds...)...)
	listing := out.String()
	files := fileListing{complete: said == "", attributes: strings.Contains(listing, ".gitattributes\x00")}
	for entry := range strings.SplitSeq(listing, "\x00") {
		if path, untracked := strings.CutPrefix(entry, "? "); untracked {
			files.untracked = append(files.untracked, path)
		} else if entry != "" && entry[0] != 'H' {
			files.marked = append(files.marked, entry)
		}
	}
	return files, err
}

// unhideEdits clears the marks that make Git overlook a tracked file, in a
// throwaway index. Checks run on such a file, and it goes with the worktree.
func unhideEdits(ctx context.Context, s worktreeState, snapshot caller, files fileListing) (unhidden bool, err error) {
	var assumed, skipped strings.Builder
	for _, entry := range files.marked {
		tag, path, _ := strings.Cut(entry, " ")
		if tag == "h" || tag == "s" {
			assumed.WriteString(path + "\x00")
		}
		if tag == "S" || tag == "s" {
			// One that is absent was left out by a sparse checkout, not deleted.
			if info, err := os.Lstat(filepath.Join(s.path, path)); err == nil && !info.IsDir() {
				skipped.WriteString(path + "\x00")
			}
		}
	}
	unmark := func(flag, paths string) error {
		if paths == "" {
			return nil
		}
		return snapshot.withInput(paths).run(ctx, "update-index", flag, "-z", "--stdin")
	}
	return assumed.Len()+skipped.Len() > 0, errors.Join(unmark("--no-assume-unchanged", assumed.String()), unmark("--no-skip-worktree", skipped.String()))
}

// reposAmong returns the nested repositories, each with a final slash.
func reposAmong(untracked []string) []string {
	return slices.DeleteFunc(slices.Clone(untracked), func(path string) bool { return !strings.HasSuffix(path, "/") })
}

// copyIndex keeps the time of the index. Git compares it with each file's to
// catch an edit made in the same second that left the size unchanged.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
