package workspace

import (
	"context"
	"path"
	"slices"
	"strings"

	"drover/convoy/task"
	"drover/worktree"
)

// namedFiles is how many of the files that a check changed are named.
const namedFiles = 10

// Check runs every check, each on the files as the one before left them, and
// returns the tree that the last one left.
func (b PreparedWorktree) Check(ctx context.Context) (results []task.Check, tree string, err error) {
	if tree, err = b.Place.Tree(context.WithoutCancel(ctx)); err != nil {
		return nil, "", err
	}
	return b.CheckFrom(ctx, tree)
}

// CheckFrom is check for a worktree whose tree is known.
func (b PreparedWorktree) CheckFrom(ctx context.Context, tree string) (results []task.Check, _ string, err error) {
	calm := context.WithoutCancel(ctx)
	for _, command := range b.Checks {
		if ctx.Err() != nil {
			break
		}
		err = b.execute(ctx, task.ForCheck, command, func(ended task.Execution) (err error) {
			result := task.Check{Execution: ended, Tree: tree}
			if tree, err = b.Place.Tree(calm); err != nil {
				return err
			}
			altered, added, err := b.repo.Compare(calm, result.Tree, tree)
			if err != nil {
				return err
			}
			result.Altered = altered[:min(len(altered), namedFiles)]
			result.Added = added[:min(len(added), namedFiles)]
			if altered != nil && result.Outcome == task.OutcomePassed {
				result.Outcome = task.OutcomeAltered
			}
			results = append(results, result)
			return b.note("Check "+result.Name()+" "+result.Ending()+".", func(a *task.Attempt) {
				a.Checks = append(slices.DeleteFunc(a.Checks, func(c task.Check) bool { return c.Workspace == b.W.Name }), results...)
			})
		})
		if err != nil {
			break
		}
	}
	return results, tree, err
}

// CheckStanding says what the checks show about a tree of the task's chosen worktree.
func (s *Service) CheckStanding(ctx context.Context, t task.Task, tree string) (own task.Standing, err error) {
	all := task.StandingNone
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		r, err := s.Projects.SettingsOf(ctx, repo, t, *part.Workspace())
		now := tree
		if part.Index() == t.Index() {
			own = part.StandingFor(r.Checks, tree)
		} else if err == nil && len(r.Checks) > 0 {
			_, now, err = repo.Current(ctx, *part.Workspace())
		}
		all = all.And(part.StandingFor(r.Checks, now))
		return err
	})
	if err != nil {
		return "", err
	}
	return own, s.NoteStanding(t, all)
}

// NoteStanding brings the standing that lists show up to date.
func (s *Service) NoteStanding(t task.Task, standing task.Standing) (err error) {
	if t.State.Settled() && standing != t.CheckStanding() {
		_, err = s.Ledger.Update(t.ID, func(now *task.Task) error {
			if now.Updated.Equal(t.Updated) {
				now.Standing = standing
			}
			return nil
		})
	}
	return err
}

// dependencyFiles tell a package manager what to install.
var dependencyFiles = []string{
	"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "*.lock", "*.lockb",
	"pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "Pipfile", "environment.yml",
	"Gemfile", "*.gemspec", "composer.json", "mix.exs", "pubspec.yaml", "Podfile", "*.csproj",
}

// SetUpOutdated reports whether the work has changed a file that the set-up is
// likely to read. What the set-up made earlier may then no longer be what it would make.
func (b PreparedWorktree) SetUpOutdated(ctx context.Context, tree string) (bool, error) {
	if b.Setup == "" {
		return false, nil
	}
	_, changed, err := b.repo.Differences(ctx, b.W.BaseCommit, tree)
	return slices.ContainsFunc(changed, func(file string) bool {
		name := path.Base(file)
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, name)
			return matched
		}
		return strings.Contains(b.Setup, name) || slices.ContainsFunc(dependencyFiles, matches)
	}), err
}
