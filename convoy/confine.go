package convoy

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/task"
	"drover/worktree"
)

// setConfinement marks a task's worktrees for the mode of the attempt that is starting.
func (e *Engine) setConfinement(t task.Task) (task.Task, error) {
	was := t.Workspaces[0].Confined
	confined := t.Last().Mode.Confines(was)
	if confined == was {
		return t, nil
	}
	if confined {
		// A server that reloads its files would run the agent's code outside the sandbox.
		e.shells.stop(t.ID)
	}
	return e.update(t.ID, func(t *task.Task) error {
		for i := range t.Workspaces {
			t.Workspaces[i].Confined = confined
		}
		return nil
	})
}

// policyOf returns the sandbox of a confined task: its agent's, and that of its project's commands.
func (e *Engine) policyOf(ctx context.Context, t task.Task) (*sandbox.Policy, error) {
	policy := sandbox.Policy{Helper: e.self, Read: []string{t.Folder()}}
	err := e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		b, sound, err := e.benchOf(ctx, repo, t, *part.Workspace())
		if err != nil || !sound {
			return err
		}
		own, err := b.policy(ctx)
		policy = policy.With(own)
		return err
	})
	return &policy, err
}

// policy returns the sandbox for this worktree alone.
func (b bench) policy(ctx context.Context) (sandbox.Policy, error) {
	if err := b.e.requireAnswer(b.w.Project, b.recipe, task.ForCache, task.ForReading); err != nil {
		return sandbox.Policy{}, err
	}
	reach, err := b.place.Reach(ctx)
	if err != nil {
		return sandbox.Policy{}, err
	}
	listed, err := b.e.listedFolders(b.e.knownEnv(b.e.asTask(ctx, b.id)), b.repo.Path(), b.ProjectSettings)
	if err != nil {
		return listed, err
	}
	for _, cache := range listed.Write {
		if _, err := os.Lstat(cache); err != nil {
			_ = os.MkdirAll(cache, 0o700) // The tool that misses it says so.
		}
	}
	return b.e.policyFor(reach).With(listed), nil
}

// commandPolicy returns the sandbox of a project's command, or nil if the task is not confined.
func (b bench) commandPolicy(ctx context.Context) (*sandbox.Policy, error) {
	switch {
	case !b.w.Confined && !b.place.Confined():
		return nil, nil
	case b.scratch:
		return b.trialPolicy(ctx)
	}
	t, err := b.e.store.FindTask(b.id)
	if err != nil {
		return nil, err
	}
	if !t.Linked() {
		policy, err := b.policy(ctx)
		return &policy, err
	}
	return b.e.policyOf(ctx, t)
}

// trialPolicy opens the worktrees of a trial, as policyOf does the task's own.
func (b bench) trialPolicy(ctx context.Context) (*sandbox.Policy, error) {
	policy, err := b.policy(ctx)
	for _, other := range b.beside {
		own, failure := other.policy(ctx)
		policy, err = policy.With(own), cmp.Or(err, failure)
	}
	return &policy, err
}

func (e *Engine) policyFor(reach worktree.Reach) sandbox.Policy {
	return sandbox.Policy{Helper: e.self, Read: sandbox.Expand(e.env, reach.Read...), Write: reach.Write, Records: reach.Records, Hidden: append(e.ownFolders(), sandbox.Expand(e.env, "~")...)}
}

// ownFolders hold the engine's token, the accounts and other tasks' work.
func (e *Engine) ownFolders() []string {
	disk, _ := e.diskSettings() // It has the usual folder even then.
	return []string{string(e.home), e.home.Private(), disk.Folder}
}

// gitPolicy returns the sandbox of one of Drover's own Git calls. The user's
// hooks may need the project's folders, as its agent does.
func (e *Engine) gitPolicy(env proc.Env, reach worktree.Reach) sandbox.Policy {
	policy := e.policyFor(reach)
	projects, _ := e.store.Projects()
	if at := slices.IndexFunc(projects, func(p task.Project) bool { return p.Path == reach.Repo }); at >= 0 {
		choices, _ := e.store.ProjectChoices(projects[at].ID)
		// A list that is refused adds nothing.
		listed, _ := e.listedFolders(env, reach.Repo, choices.Settings.Over(task.FoldersOf(choices.Approved)))
		policy = policy.With(listed)
	}
	return policy
}

// listedFolders returns a project's caches and readable folders, or refuses one that would undo the sandbox.
func (e *Engine) listedFolders(env proc.Env, repo string, s task.ProjectSettings) (sandbox.Policy, error) {
	listed := sandbox.Policy{Write: sandbox.Expand(env, s.Caches...), Read: sandbox.Expand(env, s.Reads...)}
	for i, folder := range slices.Concat(listed.Write, listed.Read) {
		holds := func(other string) bool { return sandbox.Holds(folder, other) }
		overlaps := func(other string) bool { return holds(other) || sandbox.Holds(other, folder) }
		var harm string
		switch written := i < len(listed.Write); {
		case slices.ContainsFunc(append(sandbox.Expand(e.env, "~"), os.TempDir()), holds):
			harm = "all of your home or temp folder"
		case slices.ContainsFunc(append(sandbox.Secrets(e.env), sandbox.Secrets(env)...), overlaps):
			harm = "your keys"
		case written && overlaps(repo):
			harm = "your checkout"
		case slices.ContainsFunc(e.ownFolders(), overlaps), written && holds(e.self):
			harm = "Drover's own files"
		default:
			continue
		}
		return sandbox.Policy{}, task.Refuse(task.CodeInvalid, "The project cannot list %s for the sandbox, since that would open %s; list a narrower folder.", folder, harm)
	}
	return listed, nil
}

// sandboxOf returns the sandbox of a task's attempt, or nil in a mode that has none.
func (e *Engine) sandboxOf(ctx context.Context, t task.Task) (*sandbox.Policy, error) {
	if t.Last().Mode != task.ModeFull {
		return nil, nil
	}
	return e.policyOf(ctx, t)
}

// opinionSandbox is sandboxOf for a reviewer in its throwaway worktree.
func (e *Engine) opinionSandbox(ctx context.Context, s sitting) (*sandbox.Policy, error) {
	if s.Mode != task.ModeFull {
		return nil, nil
	}
	w := s.Workspaces[0]
	w.Worktree = s.dir
	repo, err := e.git.Open(ctx, w.Repo)
	if err != nil {
		return nil, err
	}
	b, _, err := e.benchOf(ctx, repo, s.Task, w)
	if err == nil {
		err = b.place.ConfineScratch()
	}
	if err != nil {
		return nil, err
	}
	policy, err := b.policy(ctx)
	return &policy, err
}

// watchSandbox returns what to call once a turn is over. In the mode full, that
// notes what the sandbox left open, and explains a sign-in that it shut out.
func (e *Engine) watchSandbox(t task.Task, job agents.Job) (after func(task.Verdict) task.Verdict) {
	if job.Sandbox == nil {
		return func(v task.Verdict) task.Verdict { return v }
	}
	changed := agents.WatchSettings(job.Adapter, job.Turn.Env)
	return func(v task.Verdict) task.Verdict {
		warnings := slices.DeleteFunc([]string{sandbox.Caveat()}, func(caveat string) bool { return caveat == "" })
		if files := changed(); files != nil {
			warnings = append(warnings, fmt.Sprintf("Settings of %s changed during this turn, and can start programs outside the sandbox next time. Read %s.", job.Adapter.Info().Name, strings.Join(files, ", ")))
		}
		e.warn(t.ID, warnings)
		if v.Reason == task.Auth && job.Turn.Account == "" {
			v.Advice += " A sign-in that is kept in the keychain is out of reach in the mode full; use an account with an API key."
		}
		return v
	}
}
