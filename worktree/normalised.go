package worktree

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"drover/convoy/task"
)

// A file that was committed before .gitattributes named it can differ from what
// `git add` would now store: by its line endings, its encoding, `ident` or a
// filter. Git then takes it for edited whenever it reads it. This file tells
// such a file, which is still as Git checked it out, from one that was edited.

// hasAttributes reports whether attributes can apply, given whether the worktree has a file of them.
func (r *Repo) hasAttributes(inWorktree bool) bool {
	return inWorktree || exists(filepath.Join(r.common, "info", "attributes"))
}

// trustCheckout makes Git take the files that it has just checked out for unedited,
// as it does in an older checkout. Otherwise the agent's `git add -A` would store them anew.
func (r *Repo) trustCheckout(ctx context.Context, git caller) error {
	attributes, err := git.list(ctx, "ls-files", "-z", "--", ":(glob)**/.gitattributes")
	if err != nil || !r.hasAttributes(len(attributes) > 0) {
		return err
	}
	seeming, err := git.text(ctx, "diff-files", "-z", "--name-only", "--diff-filter=M", "--ignore-submodules")
	if err != nil || seeming == "" {
		return err
	}
	if err := git.withInput(seeming).run(ctx, "checkout-index", "--force", "--index", "-z", "--stdin"); err != nil {
		return err
	}
	index, err := git.text(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return err
	}
	// Git reads a file anew unless its index is of a later second. Nobody else has these files yet.
	const clockSlack = 20 * time.Millisecond
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second + clockSlack))):
	}
	return os.Chtimes(index, time.Now(), time.Now())
}

// modified reads a raw diff's modified plain files. Each entry has the old blob and the new mode.
func modified(ctx context.Context, git caller, command string, args ...string) (files []Entry, err error) {
	fields, err := git.list(ctx, slices.Concat([]string{command, "-z", "--raw", "--no-abbrev", "--diff-filter=M", "--ignore-submodules"}, args)...)
	for ; len(fields) >= 2; fields = fields[2:] {
		// :old-mode new-mode old-id new-id status
		if raw := strings.Fields(fields[0]); len(raw) == 5 && strings.HasPrefix(raw[1], "100") {
			files = append(files, Entry{Path: fields[1], Mode: raw[1], Blob: raw[2]})
		}
	}
	return files, err
}

// touchedButUnedited lists the files that an index takes for edited, though they are as it would check them out.
func (r *Repo) touchedButUnedited(ctx context.Context, s worktreeState, git caller) ([]Entry, error) {
	touched, err := modified(ctx, git, "diff-files")
	if err != nil {
		return nil, err
	}
	if touched, err = converted(ctx, git, touched); err != nil {
		return nil, err
	}
	return r.asCheckedOut(ctx, s, touched)
}

// leaveOutNormalising gives each unedited file its old blob again, in a snapshot's index.
// A file that someone has staged in its new form stays so, as after `git add --renormalize`.
func (r *Repo) leaveOutNormalising(ctx context.Context, s worktreeState, snapshot caller, base, head string) error {
	touched, err := modified(ctx, r.at(s), "diff-files")
	if err != nil {
		return err
	}
	if touched, err = converted(ctx, r.at(s), touched); err != nil {
		return err
	}
	unedited, err := r.asCheckedOut(ctx, s, touched)
	if err != nil {
		return err
	}
	if head != base && len(unedited) < len(touched) {
		reverted, err := r.asAtBase(ctx, s, snapshot, base, touched)
		if err != nil {
			return err
		}
		// Of two entries for one path, the later counts.
		unedited = append(reverted, unedited...)
	}
	return setEntries(ctx, snapshot, unedited)
}

// asAtBase finds the touched files that are back as the base had them, after an edit was committed.
func (r *Repo) asAtBase(ctx context.Context, s worktreeState, snapshot caller, base string, touched []Entry) ([]Entry, error) {
	sinceBase, err := modified(ctx, snapshot, "diff-index", "--cached", base, "--")
	if err != nil {
		return nil, err
	}
	entries, err := snapshot.list(ctx, "ls-files", "-z", "--format=%(objectname) %(path)")
	if err != nil {
		return nil, err
	}
	inSnapshot := setOf(entries)
	unstaged := map[string]bool{}
	for _, file := range touched {
		unstaged[file.Path] = !inSnapshot[file.Blob+" "+file.Path]
	}
	return r.asCheckedOut(ctx, s, slices.DeleteFunc(sinceBase, func(file Entry) bool { return !unstaged[file.Path] }))
}

// converted keeps the files whose attributes can make Git store them anew. With text=auto, it never does.
func converted(ctx context.Context, git caller, files []Entry) ([]Entry, error) {
	if len(files) == 0 {
		return nil, nil
	}
	var paths strings.Builder
	for _, file := range files {
		paths.WriteString(file.Path + "\x00")
	}
	// text comes last, since "auto" there overrules the two before it.
	out, err := git.withInput(paths.String()).text(ctx, "check-attr", "-z", "--stdin", "ident", "filter", "working-tree-encoding", "eol", "crlf", "text")
	contents := map[string]bool{}
	endings := map[string]bool{}
	// Path, attribute, value.
	for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[3:] {
		name := fields[0]
		attribute := fields[1]
		value := fields[2]
		switch {
		case value == "unspecified" || value == "unset":
		case attribute == "eol" || attribute == "crlf" || attribute == "text":
			endings[name] = value != "auto"
		default:
			contents[name] = true
		}
	}
	return slices.DeleteFunc(files, func(file Entry) bool { return !contents[file.Path] && !endings[file.Path] }), err
}

// asCheckedOut keeps the entries whose file in the worktree is just what checking their blob out would write.
func (r *Repo) asCheckedOut(ctx context.Context, s worktreeState, files []Entry) ([]Entry, error) {
	if len(files) == 0 {
		return nil, nil
	}
	scratch, err := r.git.scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	git := r.at(s).alsoWriting(scratch).withEnv("GIT_INDEX_FILE=" + filepath.Join(scratch, "index")).withConfig("core.splitIndex=false")
	if err := setEntries(ctx, git, files); err != nil {
		return nil, err
	}
	written := filepath.Join(scratch, "files")
	// A file that a filter cannot write is missing there, and so counts as edited.
	if err := git.endingOnSilence().run(ctx, "checkout-index", "--all", "--prefix="+filepath.ToSlash(written)+"/"); exitCode(err) == 0 && err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(files), func(file Entry) bool {
		fresh := digestOf(written, file.Path)
		return fresh == nil || !bytes.Equal(fresh, digestOf(s.path, file.Path))
	}), nil
}

// digestOf returns the hash of a plain file inside dir, or nil.
func digestOf(dir, name string) []byte {
	if info, err := os.Lstat(filepath.Join(dir, name)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenInRoot(dir, path.Clean(name))
	if err != nil {
		return nil
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return nil
	}
	return sum.Sum(nil)
}

func setEntries(ctx context.Context, git caller, files []Entry) error {
	if len(files) == 0 {
		return nil
	}
	var lines strings.Builder
	for _, file := range files {
		lines.WriteString(file.Mode + " " + file.Blob + "\t" + file.Path + "\x00")
	}
	return git.withInput(lines.String()).run(ctx, "update-index", "-z", "--index-info")
}

func pathsOf(files []Entry) map[string]bool {
	paths := map[string]bool{}
	for _, file := range files {
		paths[file.Path] = true
	}
	return paths
}

// asGitSeesIt stages the unedited files in a throwaway index that holds tree, and returns its
// tree then. Git would otherwise refuse to replace them, for the sake of an edit that is none.
func (r *Repo) asGitSeesIt(ctx context.Context, s worktreeState, git caller, tree string) (string, error) {
	unedited, err := r.touchedButUnedited(ctx, s, git)
	if err != nil || len(unedited) == 0 {
		return tree, err
	}
	var paths strings.Builder
	for _, file := range unedited {
		paths.WriteString(file.Path + "\x00")
	}
	if err := git.withConfig("core.safecrlf=false").withInput(paths.String()).run(ctx, "update-index", "-z", "--stdin"); err != nil {
		return "", err
	}
	return git.text(ctx, "write-tree")
}

// unstageNormalising follows a rollback between two trees. A file that is back as the base had it
// gets its old blob in the worktree's index, or the form that was staged would remain a change.
func (r *Repo) unstageNormalising(ctx context.Context, w task.Workspace, from, to string) error {
	git := r.at(r.locate(w.Worktree))
	staged, err := modified(ctx, git, "diff-index", "--cached", to, "--")
	if err != nil {
		return err
	}
	if staged, err = converted(ctx, git, staged); err != nil || len(staged) == 0 {
		return err
	}
	rolledBack, err := r.changedPaths(ctx, from, to)
	if err != nil {
		return err
	}
	changed, err := r.changedPaths(ctx, w.BaseCommit, to)
	if err != nil {
		return err
	}
	asAtBase := setOf(pathsWhere(rolledBack, setOf(changed), false))
	return setEntries(ctx, git, slices.DeleteFunc(staged, func(file Entry) bool { return !asAtBase[file.Path] }))
}
