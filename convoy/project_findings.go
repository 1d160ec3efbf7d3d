package convoy

import (
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"drover/convoy/task"
	"drover/worktree"
)

// workFindings are what the user should know of a workspace's files before they land.
type workFindings struct {
	leftOut  task.LeftOut
	weakened []task.Weakening
}

func (f workFindings) record(w *task.Workspace) {
	w.LeftOut = f.leftOut
	w.Weakened = f.weakened
}

// findingsOf looks at the work between two trees. It is only for showing: the gate
// looks again, and reports a failure, so what cannot be read now stays as it was.
func (e *Engine) findingsOf(ctx context.Context, repo *worktree.Repo, t task.Task, base, tree string) workFindings {
	w := *t.Workspace()
	found := workFindings{leftOut: w.LeftOut, weakened: w.Weakened}
	var looking errgroup.Group
	if place, sound := repo.Place(w); sound {
		looking.Go(func() error {
			inventory, err := place.Inventory(ctx, tree)
			if err == nil {
				found.leftOut = inventory.LeftOut()
			}
			return err
		})
	}
	looking.Go(func() error {
		r, err := e.recipeOf(ctx, repo, t, w)
		if err != nil {
			return err
		}
		weakened, err := e.weakenings(ctx, repo, r.Checks, base, tree)
		if err == nil {
			found.weakened = weakened
		}
		return err
	})
	_ = looking.Wait()
	return found
}

// findingsAt returns the findings of each workspace at its checkpoint.
func (e *Engine) findingsAt(ctx context.Context, t task.Task, checkpoints []worktree.Checkpoint) (all []workFindings) {
	if checkpoints == nil {
		return nil
	}
	_ = e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		checkpoint := checkpoints[part.Index()]
		all = append(all, e.findingsOf(ctx, repo, part, checkpoint.Fork, checkpoint.Tree))
		return nil
	})
	return all
}

func recordFindings(t *task.Task, all []workFindings) {
	for i, found := range all {
		found.record(&t.Workspaces[i])
	}
}

// acceptLookedAt releases the holds on what the user has just looked at: one file of a view, or for "" all of it.
func (e *Engine) acceptLookedAt(ctx context.Context, repo *worktree.Repo, t task.Task, v task.View, file string) error {
	r, err := e.recipeOf(ctx, repo, t, *t.Workspace())
	if err != nil {
		// The hold stays, and a merge says what is wrong with the settings.
		return ctx.Err()
	}
	shown, err := e.weakenings(ctx, repo, r.Checks, v.Base, v.To)
	if err != nil {
		return err
	}
	if v.From != v.Base {
		// A narrower view does not show what earlier turns did.
		narrow, err := e.weakenings(ctx, repo, r.Checks, v.From, v.To)
		if err != nil {
			return err
		}
		shown = slices.DeleteFunc(slices.Clone(shown), func(all task.Weakening) bool {
			return !slices.ContainsFunc(narrow, func(seen task.Weakening) bool { return seen.ID == all.ID })
		})
	}
	if len(shown) == 0 {
		return nil
	}
	_, err = e.update(t.Ref(), func(t *task.Task) error {
		for _, found := range shown {
			if file == "" || found.Path == file {
				t.Workspace().Accept(found.ID)
			}
		}
		return nil
	})
	return err
}

// dependencyFiles tell a package manager what to install.
var dependencyFiles = []string{
	"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "*.lock", "*.lockb",
	"pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "Pipfile", "environment.yml",
	"Gemfile", "*.gemspec", "composer.json", "mix.exs", "pubspec.yaml", "Podfile", "*.csproj",
}

// setUpOutdated reports whether the work has changed a file that the set-up is
// likely to read. What the set-up made earlier may then no longer be what it would make.
func (b bench) setUpOutdated(ctx context.Context, tree string) (bool, error) {
	if b.Setup == "" {
		return false, nil
	}
	_, changed, err := b.repo.Differences(ctx, b.w.BaseCommit, tree)
	return slices.ContainsFunc(changed, func(file string) bool {
		name := path.Base(file)
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, name)
			return matched
		}
		return strings.Contains(b.Setup, name) || slices.ContainsFunc(dependencyFiles, matches)
	}), err
}
