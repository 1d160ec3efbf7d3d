package workspace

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

// policyOf returns the sandbox of a confined task: its agent's, and that of its project's commands.
func (s *Service) policyOf(ctx context.Context, t task.Task) (*sandbox.Policy, error) {
	policy := sandbox.Policy{Helper: s.Self, Read: []string{t.Folder()}}
	err := s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		b, sound, err := s.WorktreeOf(ctx, repo, t, *part.Workspace())
		if err != nil || !sound {
			return err
		}
		own, err := b.Policy(ctx)
		policy = policy.With(own)
		return err
	})
	return &policy, err
}

// Policy returns the sandbox for this worktree alone.
func (b PreparedWorktree) Policy(ctx context.Context) (sandbox.Policy, error) {
	if err := b.service.Projects.RequireAnswer(b.W.Project, b.Settings, task.ForCache, task.ForReading, task.ForHost); err != nil {
		return sandbox.Policy{}, err
	}
	reach, err := b.Place.Reach(ctx)
	if err != nil {
		return sandbox.Policy{}, err
	}
	listed, err := b.service.Projects.ListedFolders(b.service.TaskEnv.KnownEnv(b.service.TaskEnv.AsTask(ctx, b.id)), b.repo.Path(), b.ProjectSettings)
	if err != nil {
		return listed, err
	}
	t, err := b.service.Store.FindTask(b.id)
	if err != nil {
		return listed, err
	}
	listed.Network.Hosts = slices.Concat(listed.Network.Hosts, t.GrantedHosts())
	for _, cache := range listed.Write {
		if _, err := os.Lstat(cache); err != nil {
			_ = os.MkdirAll(cache, 0o700) // The tool that misses it says so.
		}
	}
	listed.Cache = b.service.buildCacheOf(b.W.Project)
	unlinkUnlisted(listed.Cache, listed)
	return b.service.policyFor(reach).With(listed), nil
}

// ConfinesCommands reports whether the project's commands run in a sandbox in this worktree.
func (b PreparedWorktree) ConfinesCommands() bool {
	return (b.W.Confined || b.Place.Confined()) && !b.Unconfined
}

// commandPolicy returns the sandbox of a project's command, or nil if the task is not confined.
func (b PreparedWorktree) commandPolicy(ctx context.Context) (*sandbox.Policy, error) {
	if !b.ConfinesCommands() {
		return nil, nil
	}
	return b.taskPolicy(ctx)
}

// taskPolicy returns the sandbox for this worktree, and for the others of its task or its trial.
func (b PreparedWorktree) taskPolicy(ctx context.Context) (*sandbox.Policy, error) {
	if b.Scratch {
		return b.trialPolicy(ctx)
	}
	t, err := b.service.Store.FindTask(b.id)
	if err != nil {
		return nil, err
	}
	if !t.Linked() {
		policy, err := b.Policy(ctx)
		return &policy, err
	}
	return b.service.policyOf(ctx, t)
}

// trialPolicy opens the worktrees of a trial, as policyOf does the task's own.
func (b PreparedWorktree) trialPolicy(ctx context.Context) (*sandbox.Policy, error) {
	policy, err := b.Policy(ctx)
	for _, other := range b.Beside {
		own, failure := other.Policy(ctx)
		policy = policy.With(own)
		err = cmp.Or(err, failure)
	}
	return &policy, err
}

func (s *Service) policyFor(reach worktree.Reach) sandbox.Policy {
	policy := sandbox.Policy{
		Helper: s.Self, Read: sandbox.Expand(s.Env, reach.Read...), Write: reach.Write, Records: reach.Records, Sealed: reach.Sealed,
		Hidden: append(s.Projects.OwnFolders(), sandbox.Expand(s.Env, "~")...),
	}
	for _, substitute := range reach.Substitutes {
		policy.Substitutes = append(policy.Substitutes, sandbox.Substitute(substitute))
	}
	return policy
}

// GitPolicy returns the sandbox of one of Drover's own Git calls. The user's
// hooks may need the project's folders, as its agent does.
func (s *Service) GitPolicy(env proc.Env, reach worktree.Reach) sandbox.Policy {
	policy := s.policyFor(reach)
	projects, _ := s.Store.Projects()
	if at := slices.IndexFunc(projects, func(p task.Project) bool { return p.Path == reach.Repo }); at >= 0 {
		choices, _ := s.Store.ProjectChoices(projects[at].ID)
		// A list that is refused adds nothing.
		listed, _ := s.Projects.ListedFolders(env, reach.Repo, choices.Settings.Over(task.SandboxListsOf(choices.Approved)))
		if reach.Hooks {
			listed.Cache = s.buildCacheOf(projects[at].ID)
		}
		policy = policy.With(listed)
	}
	return policy
}

// SandboxOf returns the sandbox of a task's attempt, or nil in a mode that has none.
func (s *Service) SandboxOf(ctx context.Context, t task.Task) (*sandbox.Policy, error) {
	if t.Last().Mode != task.ModeFull {
		return nil, nil
	}
	return s.policyOf(ctx, t)
}

// ReviewSandbox is for a turn that is over. In the mode full, it notes what the sandbox left
// open and which of the agent's settings changed, and explains a sign-in that the sandbox shut out.
func (s *Service) ReviewSandbox(t task.Task, agent agents.Info, v task.Verdict, settings agents.SettingsReport) task.Verdict {
	if t.Last().Mode != task.ModeFull {
		return v
	}
	warnings := slices.DeleteFunc([]string{sandbox.Caveat()}, func(caveat string) bool { return caveat == "" })
	if settings.UndoneSettings != nil {
		warnings = append(warnings, fmt.Sprintf("A sign-in that starts a program was added to %s during this turn, and Drover took it out. If it was yours, add it again.", strings.Join(settings.UndoneSettings, ", ")))
	}
	if settings.ChangedSettings != nil {
		warnings = append(warnings, fmt.Sprintf("Settings of %s changed during this turn, and can start programs outside the sandbox next time. Read %s.", agent.Name, strings.Join(settings.ChangedSettings, ", ")))
	}
	// A turn is judged again if the engine dies during its checks.
	s.Ledger.Warn(t.ID, slices.DeleteFunc(warnings, func(w string) bool { return slices.Contains(t.Last().Warnings, w) }))
	if v.Reason == task.Auth && t.Last().Account == "" {
		v.Advice += " A sign-in that is kept in the keychain is out of reach in the mode full; use an account with an API key."
	}
	return v
}
