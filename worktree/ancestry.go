package worktree

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// commitFacts is a commit as listCommits gives it.
type commitFacts struct {
	id, tree string
	parents  []string
	// identity is what a rebase and an amend keep: the author, the date and the subject.
	identity string
	// boundary marks a commit that was left out, and is the parent of one that was not.
	boundary bool
}

// listCommits lists the history of some commits down to that of others, newest first.
// A commit that the repository no longer has is passed over.
func (r *Repo) listCommits(ctx context.Context, in, notIn []string) ([]commitFacts, error) {
	out, err := r.main.text(ctx, slices.Concat(commitListing, []string{"--ignore-missing"}, in, []string{"--not"}, notIn, []string{"--"})...)
	return parseCommits(out), err
}

// historyOf is listCommits for one commit. It remembers an answer for which no commit was missing.
func (r *Repo) historyOf(ctx context.Context, head string, notIn []string) ([]commitFacts, error) {
	out, err := r.askHistory(ctx, append([]string{head}, notIn...), slices.Concat(commitListing, []string{head, "--not"}, notIn, []string{"--"})...)
	if exitCode(err) != 0 {
		return r.listCommits(ctx, []string{head}, notIn)
	}
	return parseCommits(out), err
}

var commitListing = []string{"rev-list", "--topo-order", "--boundary", "--no-commit-header", "--format=%m %H %T %P%x00%ae %at %s"}

func parseCommits(out string) (commits []commitFacts) {
	for line := range strings.SplitSeq(out, "\n") {
		ids, identity, _ := strings.Cut(line, "\x00")
		if fields := strings.Fields(ids); len(fields) >= 3 {
			commits = append(commits, commitFacts{boundary: fields[0] == "-", id: fields[1], tree: fields[2], parents: fields[3:], identity: identity})
		}
	}
	return commits
}

// parentOf returns a commit's first parent, or an empty tree if it has none.
func (r *Repo) parentOf(ctx context.Context, c commitFacts) (string, error) {
	if len(c.parents) > 0 {
		return c.parents[0], nil
	}
	return r.main.text(ctx, "hash-object", "-t", "tree", "--stdin")
}

// mergeBases returns the newest commits that two histories share, if there are any.
func (r *Repo) mergeBases(ctx context.Context, a, b string) ([]string, error) {
	out, err := r.recallHistory([]string{a, b}, a+"..."+b, func() (string, error) { return r.main.lookup(ctx, "merge-base", "--all", a, b) })
	return strings.Fields(out), err
}

// countCommits counts the commits in the history of one commit that another lacks.
func (r *Repo) countCommits(ctx context.Context, in, notIn string) (int, error) {
	return r.countMissing(ctx, []string{in}, notIn)
}

// countMissing counts the commits in the history of some commits that none of the others has.
func (r *Repo) countMissing(ctx context.Context, in []string, notIn ...string) (int, error) {
	in = pathsWhere(in, setOf(notIn), false)
	if len(in) == 0 {
		return 0, nil
	}
	out, err := r.askHistory(ctx, slices.Concat(in, notIn), slices.Concat([]string{"rev-list", "--count"}, in, []string{"--not"}, notIn, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}
