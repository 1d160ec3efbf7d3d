package worktree

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"drover/convoy/task"
)

// Branches returns the branches whose names contain search, in any letter case:
// an exact match, then local branches, then remote ones (as origin/x), then the
// branches of tasks. A limit of 0 means all.
func (r *Repo) Branches(ctx context.Context, search string, limit int) ([]string, error) {
	refs, err := r.branchRefs(ctx)
	if err != nil {
		return nil, err
	}
	search = strings.ToLower(strings.TrimSpace(search))
	var exact, others, tasks []string
	for _, ref := range refs {
		name := strings.SplitN(ref, "/", 3)[2]
		switch lower := strings.ToLower(name); {
		case !strings.Contains(lower, search):
		case lower == search:
			exact = append(exact, name)
		case strings.HasPrefix(name, "drover/"):
			tasks = append(tasks, name)
		default:
			others = append(others, name)
		}
	}
	found := slices.Concat(exact, others, tasks)
	if limit > 0 && len(found) > limit {
		found = found[:limit]
	}
	return found, nil
}

// BranchNames are the branches that some repositories had when they were read.
type BranchNames struct{ refs []string }

// BranchNamesIn reads the branches of some repositories.
func BranchNamesIn(ctx context.Context, repos ...*Repo) (names BranchNames, err error) {
	for _, repo := range repos {
		own, err := repo.branchRefs(ctx)
		if err != nil {
			return names, err
		}
		names.refs = append(names.refs, own...)
	}
	return names, nil
}

// Free returns a name for a task's branch that clashes with none of them.
func (b BranchNames) Free(prefix string, id task.ID, title string) string {
	name := cmp.Or(prefix, task.DefaultBranchPrefix) + "/" + string(id) + "/" + slug(title)
	first, rest, _ := strings.Cut(name, "/")
	for n := 2; slices.ContainsFunc(b.refs, func(ref string) bool { return clash(ref, heads+name) }); n++ {
		name = fmt.Sprintf("%s-%d/%s", first, n, rest)
	}
	return name
}

// BranchNamedAfter returns a task's branch as it would be called with another title.
func BranchNamedAfter(branch, title string) string { return withoutTitle(branch) + "/" + slug(title) }

// withoutTitle returns <prefix>/<id> of a task's branch. Commit messages use
// that, since a word of the title may later turn out to be a secret.
func withoutTitle(branch string) string { return path.Dir(branch) }

// clash reports whether two refs cannot both be files, on a file system that
// may ignore letter case.
func clash(a, b string) bool {
	for a != "" && b != "" {
		var x, y string
		x, a, _ = strings.Cut(a, "/")
		y, b, _ = strings.Cut(b, "/")
		if x != y {
			return strings.EqualFold(x, y)
		}
	}
	return true
}

// slug reduces a title to ASCII words, which every file system and host accepts.
func slug(title string) string {
	const limit = 40
	plain := strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
			return r
		case unicode.Is(unicode.Mn, r):
			return -1
		}
		return ' '
	}, strings.ToLower(norm.NFKD.String(title)))
	words := strings.Join(strings.Fields(plain), "-")
	if len(words) > limit {
		words = words[:limit+1]
		if gap := strings.LastIndexByte(words, '-'); gap > 0 {
			words = words[:gap]
		}
	}
	// Windows keeps these names for devices.
	if slices.Contains([]string{"con", "prn", "aux", "nul", "com", "lpt"}, strings.TrimRight(words, "0123456789")) {
		return words + "-task"
	}
	return cmp.Or(words, "task")
}

// madeRef records that Drover made a branch. It is written in one transaction
// with the branch, and also keeps the base commit from garbage collection.
func madeRef(id task.ID, branch string) string { return taskRef(id, "made/"+branch) }

// ownBranch returns the tip of the task's branch. It is "" if the branch is
// missing, or is foreign: there, but not made by Drover.
func (r *Repo) ownBranch(ctx context.Context, id task.ID, name string) (tip string, foreign bool, err error) {
	if tip, err = r.tip(ctx, heads+name); err != nil || tip == "" {
		return "", false, err
	}
	made, err := r.tip(ctx, madeRef(id, name))
	if err != nil || made == "" {
		return "", true, err
	}
	return tip, false, nil
}

func (r *Repo) createBranch(ctx context.Context, id task.ID, w task.Workspace, commit string) error {
	return r.updateRefs(ctx, "create "+heads+w.Branch, commit, "update "+madeRef(id, w.Branch), w.BaseCommit, "")
}

// deleteBranch deletes the branch if it is still at tip.
func (r *Repo) deleteBranch(ctx context.Context, id task.ID, name, tip string) error {
	// An agent may have made its branch an alias of one of the user's.
	return r.updateRefs(ctx, "option no-deref", "delete "+heads+name, tip, "delete "+madeRef(id, name), "")
}

// updateRefs runs one transaction, given as the fields of `update-ref -z --stdin`.
func (r *Repo) updateRefs(ctx context.Context, fields ...string) error {
	return r.main.withInput(strings.Join(fields, "\x00")+"\x00").run(ctx, "update-ref", "-m", "drover", "-z", "--stdin")
}
