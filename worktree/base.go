package worktree

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"drover/convoy/task"
)

// Base is where a task starts.
type Base struct {
	Name, Commit, Subject string
	// Target is the local branch to merge into, or "" if the base is not a branch.
	Target string
	// Local says that the base is a branch of this repository, which is used as it is.
	Local bool
	// FetchWarning says that a base on a remote could not be fetched.
	FetchWarning string
	// Note says, in a sentence, how the branch differs from its upstream.
	Note string
	// Behind counts the commits of its upstream that it lacks.
	Behind int
}

// ResolveBase finds a branch, remote branch, tag or commit. "" means HEAD. A
// branch that is only on a remote becomes a local one when a task merges into it.
// A name that means nothing comes back with its refusal, since a fetch may yet find it.
func (r *Repo) ResolveBase(ctx context.Context, name string) (Base, error) {
	name = strings.TrimSpace(name)
	var ref string
	var err error
	switch name {
	case "", "HEAD", "@":
		name = "HEAD"
		ref, err = r.headName(ctx)
	case "-", "@{-1}":
		name = "@{-1}"
		ref, err = r.fullName(ctx, name)
	}
	if err != nil {
		return Base{}, err
	}
	name = strings.TrimPrefix(cmp.Or(ref, name), heads)
	b, err := r.findBranch(ctx, name)
	if err != nil {
		return Base{}, err
	}
	base := Base{Name: name}
	// As in `git switch`, a tag or commit comes before a guess at a remote branch.
	if b.commit == "" || b.remoteRef != "" {
		if base.Commit, err = r.commitNamed(ctx, name); err != nil {
			return Base{}, err
		}
	}
	if base.Commit != "" && !objectID().MatchString(name) {
		// A remote branch has other spellings, such as origin and origin/HEAD. Any other name stays as it is.
		if ref, _ := r.main.text(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name); strings.HasPrefix(ref, remotes) {
			base.Name = strings.TrimPrefix(ref, remotes)
		}
	}
	var noting errgroup.Group
	if base.Commit == "" {
		if b.commit == "" {
			return base, task.Refuse(task.CodeInvalid, "There is no branch, tag or commit %q in %s. Check the name, or fetch it first.", name, r.path)
		}
		base.Commit = b.commit
		base.Target = name
		base.Local = b.remoteRef == ""
		noting.Go(func() (err error) {
			base.Note, base.Behind, err = r.upstreamNote(ctx, name)
			return err
		})
	}
	base.Subject, err = r.subjectOf(ctx, base.Commit)
	err = cmp.Or(noting.Wait(), err)
	return base, err
}

// subjectOf also remembers the commit's tree, which every task that starts there needs.
func (r *Repo) subjectOf(ctx context.Context, commit string) (string, error) {
	out, err := r.askObjects(ctx, []string{commit}, "rev-list", "--max-count=1", "--no-commit-header", "--encoding=UTF-8", "--format=%T %s", commit, "--")
	if err != nil {
		return "", err
	}
	tree, subject, _ := strings.Cut(out, " ")
	r.remember(commit, tree)
	r.remember(tree, tree)
	return subject, nil
}

func (r *Repo) commitNamed(ctx context.Context, name string) (string, error) {
	if strings.ContainsRune(name, 0) || strings.HasPrefix(name, "^") {
		return "", nil
	}
	commit, err := r.main.resolve(ctx, name+"^{commit}")
	if exitCode(err) != 0 {
		return "", nil // Git dies on some names that mean nothing, such as main@{9}.
	}
	return commit, err
}

func (r *Repo) upstreamNote(ctx context.Context, name string) (note string, behind int, err error) {
	out, err := r.main.text(ctx, "for-each-ref", "--count=1", "--format=%(upstream:short) %(upstream:track,nobracket)", heads+name)
	upstream, track, _ := strings.Cut(out, " ")
	var parts []string
	for part := range strings.SplitSeq(track, ", ") {
		var side string
		var count int
		if n, _ := fmt.Sscan(part, &side, &count); n == 2 {
			parts = append(parts, task.Count(count, "commit")+" "+strings.Replace(side, "ahead", "ahead of", 1))
		}
		if side == "behind" {
			behind = count
		}
	}
	if parts == nil {
		return "", 0, err
	}
	return fmt.Sprintf("%s is %s %s.", name, strings.Join(parts, " and "), upstream), behind, err
}
