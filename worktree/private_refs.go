package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Git cannot move one ref without the right to move them all: it locks packed-refs beside
// them, or keeps them in one reftable. So an agent and a project's commands get a copy of the
// refs, in a folder that the sandbox shows in place of the common Git directory. They can
// stash, branch and tag there. Only the task's own branch is brought back.

// privateFolder holds a confined worktree's copy of the refs.
func privateFolder(gitDir string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(gitDir)), "drover", "private", filepath.Base(gitDir), "common")
}

// givenNote lists the repository's refs as the copy last got them. No confined process can write it.
func givenNote(gitDir string) string {
	return filepath.Join(filepath.Dir(privateFolder(gitDir)), "refs")
}

// asideNote lists the stash and the other branches that a confined process has made or moved in the copy.
func asideNote(gitDir string) string {
	return filepath.Join(filepath.Dir(privateFolder(gitDir)), "aside")
}

const stashRef = "refs/stash"

// refList maps the full name of each ref to its object, or to the ref that it is an alias of.
type refList map[string]string

var copiedRefs = []string{heads, remotes, "refs/tags/", "refs/notes/", "refs/replace/"}

const refFormat = "--format=%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)"

func parseRefList(listing string) refList {
	refs := refList{}
	for line := range strings.Lines(listing) {
		if fields := strings.Fields(line); len(fields) >= 2 {
			refs[fields[0]] = fields[1]
		}
	}
	return refs
}

func (l refList) String() string {
	var listing strings.Builder
	for _, name := range slices.Sorted(maps.Keys(l)) {
		listing.WriteString(name + " " + l[name] + "\n")
	}
	return listing.String()
}

func isAlias(value string) bool { return strings.HasPrefix(value, "refs/") }

// inPrivate runs git on a worktree's copy of the refs. The worktree's folder may be gone.
func (r *Repo) inPrivate(s worktreeState) caller {
	git := r.git.in(s.gitDir).withoutHooks()
	git.options = append(git.options, "--git-dir="+s.gitDir)
	git.reach = func(ctx context.Context) (Reach, error) {
		_ = r.reseal(s) // The sandbox is the guard.
		return r.privateReach(ctx, s)
	}
	return git
}

// collectCommits moves the task's branch to where a confined process has left it in its copy. If
// that process has gone to another branch, and moved it, the result is that branch's commit.
func (r *Repo) collectCommits(ctx context.Context, gitDir string) (elsewhere string, err error) {
	if gitDir == "" || !exists(givenNote(gitDir)) {
		return "", nil
	}
	s := worktreeState{gitDir: gitDir, confined: confinementOf(gitDir)}
	if s.confined == nil || !r.git.canMount() {
		return "", nil
	}
	s.path = s.confined.Worktree
	if elsewhere, known := r.lastCollected(s, refsStamp(s)); known {
		return elsewhere, nil
	}
	return r.exchangeRefs(ctx, s)
}

// exchangeRefs brings the copy up to date, making it if need be, and then does what collectCommits says.
func (r *Repo) exchangeRefs(ctx context.Context, s worktreeState) (elsewhere string, err error) {
	err = r.locks.private.do(ctx, func() error {
		// A step that stopped halfway would leave the note wrong.
		ctx := context.WithoutCancel(ctx)
		stamp := refsStamp(s)
		listing, err := r.main.withoutStore().text(ctx, append([]string{"for-each-ref", refFormat}, copiedRefs...)...)
		if err != nil {
			return err
		}
		refs := parseRefList(listing)
		var unchanged bool
		elsewhere, unchanged = r.lastCollected(s, stamp)
		noted, missing := os.ReadFile(givenNote(s.gitDir))
		if missing != nil {
			elsewhere = ""
			err := r.copyRefs(ctx, s, refs)
			r.noteCollected(s, refsStamp(s), "")
			return err
		}
		given := parseRefList(string(noted))
		if !unchanged {
			elsewhere, err = r.takeBranch(ctx, s, given, refs)
		}
		if err == nil {
			err = r.giveRefs(ctx, s, given, refs)
		}
		if errors.Is(err, errDamagedCopy) {
			elsewhere = ""
			return r.copyRefs(ctx, s, refs)
		}
		if err == nil {
			r.noteCollected(s, stamp, elsewhere)
		}
		return err
	})
	return elsewhere, err
}

// errDamagedCopy is a copy that Git cannot read or change. It is made anew, and HEAD's log keeps its commits.
var errDamagedCopy = errors.New("the sandbox's copy of the refs is damaged")

// damaged tells Git's failure on the copy from a failure to start Git.
func damaged(err error) error {
	const cannotStart = 126
	if code := exitCode(err); code != 0 && code != cannotStart {
		return errDamagedCopy
	}
	return err
}

// takeBranch moves the task's branch in the repository, in given and in refs. If it has moved
// in the repository too, that holds: the files and the index have the work of both.
func (r *Repo) takeBranch(ctx context.Context, s worktreeState, given, refs refList) (elsewhere string, err error) {
	listing, err := r.inPrivate(s).text(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(HEAD)", heads, stashRef)
	if err != nil {
		return "", damaged(err)
	}
	own := heads + s.confined.Branch
	copied := parseRefList(listing)
	for line := range strings.Lines(listing) {
		name, _, _ := strings.Cut(line, " ")
		if current := strings.HasSuffix(strings.TrimSpace(line), "*"); current && name != own && copied[name] != given[name] && refs[name] == given[name] {
			elsewhere = copied[name]
		}
	}
	aside := maps.Clone(copied)
	maps.DeleteFunc(aside, func(name, commit string) bool { return name == own || commit == given[name] })
	if err := writeNote(asideNote(s.gitDir), aside.String()); err != nil {
		return "", err
	}
	switch commit := copied[own]; {
	case refs[own] == "" || refs[own] != given[own] || commit == given[own]:
	case commit == "":
		// It was deleted or renamed in the copy, and is given again.
		delete(given, own)
	default:
		if err := r.main.withoutHooks().run(ctx, "update-ref", "--no-deref", "-m", "drover: committed in the sandbox", "--", own, commit, given[own]); err != nil {
			return "", err
		}
		given[own] = commit
		refs[own] = commit
		err = writeNote(givenNote(s.gitDir), given.String())
	}
	return elsewhere, err
}

// giveRefs makes in the copy the changes that the repository's refs have had.
func (r *Repo) giveRefs(ctx context.Context, s worktreeState, given, refs refList) error {
	if maps.Equal(given, refs) {
		return nil
	}
	var changes strings.Builder
	for name := range given {
		if refs[name] == "" {
			changes.WriteString("delete " + name + "\n")
		}
	}
	for name, value := range refs {
		switch {
		case value == given[name]:
		case !isAlias(value):
			changes.WriteString("update " + name + " " + value + "\n")
		case r.usesReftable():
			changes.WriteString("symref-update " + name + " " + value + "\n")
		default:
			if err := writePrivate(s.gitDir, name, "ref: "+value+"\n"); err != nil {
				return errDamagedCopy
			}
		}
	}
	if changes.Len() > 0 {
		if err := r.inPrivate(s).withInput(changes.String()).run(ctx, "update-ref", "--no-deref", "--stdin"); err != nil {
			return damaged(err)
		}
	}
	return writeNote(givenNote(s.gitDir), refs.String())
}

// copyRefs makes the copy, in place of any earlier one.
func (r *Repo) copyRefs(ctx context.Context, s worktreeState, refs refList) error {
	folder := privateFolder(s.gitDir)
	for _, path := range []string{givenNote(s.gitDir), configNote(s.gitDir), folder + "/refs", folder + "/logs", folder + "/reftable", folder + "/packed-refs.lock"} {
		if err := RemoveAll(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(folder, "refs"), 0o755); err != nil {
		return err
	}
	if r.usesReftable() {
		if err := writePrivate(s.gitDir, "reftable/tables.list", ""); err != nil {
			return err
		}
		return r.giveRefs(ctx, s, refList{}, refs)
	}
	// One file is far quicker than one for each ref.
	packed := maps.Clone(refs)
	maps.DeleteFunc(packed, func(_, value string) bool { return isAlias(value) })
	var listing strings.Builder
	for _, name := range slices.Sorted(maps.Keys(packed)) {
		listing.WriteString(packed[name] + " " + name + "\n")
	}
	if err := errors.Join(writePrivate(s.gitDir, "packed-refs", listing.String()), writeNote(givenNote(s.gitDir), packed.String())); err != nil {
		return err
	}
	return r.giveRefs(ctx, s, packed, refs)
}

// refsStamp changes when HEAD moves, or in the copy the stash or the task's branch.
func refsStamp(s worktreeState) string {
	head := readLine(s.gitDir, "HEAD")
	folder := privateFolder(s.gitDir)
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", head, readSmall(s.gitDir, "reftable/tables.list"))
	for _, name := range []string{heads + s.confined.Branch, strings.TrimPrefix(head, "ref: "), stashRef, "reftable/tables.list"} {
		fmt.Fprintf(sum, "%q\n", readSmall(folder, name))
	}
	for _, path := range []string{filepath.Join(folder, "packed-refs"), filepath.Join(s.gitDir, "logs", "HEAD")} {
		if info, err := os.Lstat(path); err == nil {
			fmt.Fprintln(sum, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x ", sum.Sum(nil))
}

func (r *Repo) noteCollected(s worktreeState, stamp, elsewhere string) {
	r.remember("collected from "+s.gitDir, stamp+elsewhere)
}

// lastCollected returns the last answer of collectCommits, if the copy still has that stamp.
func (r *Repo) lastCollected(s worktreeState, stamp string) (elsewhere string, known bool) {
	last, _ := r.remembered("collected from " + s.gitDir)
	if elsewhere, known = strings.CutPrefix(last, stamp); !known {
		return "", false
	}
	return elsewhere, true
}

// leavePrivateBranch detaches a HEAD that names a branch which only the copy has moved, so that Git outside the sandbox agrees with it.
func (r *Repo) leavePrivateBranch(ctx context.Context, s worktreeState) (warnings []string, err error) {
	commit, err := r.collectCommits(ctx, s.gitDir)
	if err != nil || commit == "" {
		return nil, err
	}
	const warning = "The agent went to another branch, which stays inside its sandbox. The worktree is now on a detached HEAD with that branch's commits."
	return []string{warning}, r.inPrivate(s).run(ctx, "update-ref", "--no-deref", "HEAD", commit)
}

// savePrivateWork is leavePrivateBranch that also keeps what was put aside in the copy, which goes with the worktree.
func (r *Repo) savePrivateWork(ctx context.Context, id task.ID, s worktreeState) (warnings []string, err error) {
	if warnings, err = r.leavePrivateBranch(ctx, s); err != nil || s.confined == nil {
		return nil, err
	}
	noted, _ := os.ReadFile(asideNote(s.gitDir))
	for name, commit := range parseRefList(string(noted)) {
		if kept, err := r.tip(ctx, taskRef(id, "kept/"+commit)); err != nil || kept != "" {
			continue
		}
		// A ref of the copy may name anything, and must not stop the checkpoint.
		if r.keep(ctx, id, commit) == nil && name == stashRef {
			warnings = append(warnings, "The agent left changes in its stash, which are no part of the task's work. `git stash apply "+commit+"` in the worktree brings them back.")
		}
	}
	return warnings, nil
}

func (r *Repo) usesReftable() bool { return exists(filepath.Join(r.common, "reftable")) }

// resetMixed is `git reset --mixed` for a worktree whose HEAD is at from. Drover's own
// confined calls cannot write to a reftable, so there the branch is moved from outside.
func (r *Repo) resetMixed(ctx context.Context, s worktreeState, from, to string) error {
	git := r.at(s).withEnv("GIT_REFLOG_ACTION=drover")
	branch := ""
	if s.confined != nil && r.usesReftable() {
		var err error
		if branch, err = git.lookup(ctx, "symbolic-ref", "--quiet", "HEAD"); err != nil {
			return err
		}
	}
	if branch == "" || branch != heads+s.confined.Branch {
		return git.run(ctx, "reset", "--quiet", "--mixed", to, "--")
	}
	if err := r.main.withoutHooks().run(ctx, "update-ref", "--no-deref", "-m", "drover", branch, to, from); err != nil {
		return err
	}
	if err := git.run(ctx, "reset", "--quiet", to, "--", "."); err != nil {
		return err
	}
	return git.run(ctx, "merge", "--quit")
}
