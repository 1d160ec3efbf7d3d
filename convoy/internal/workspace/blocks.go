package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"drover/agents/sandbox"
	"drover/convoy/blocked"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// NoteBlocks stores what the sandbox kept from the newest run of something. None forgets what an earlier run met.
func (s *Service) NoteBlocks(id task.ID, source task.BlockSource, met []task.Blocked) {
	t, err := s.Store.FindTask(id)
	if err != nil || slices.Equal(t.Last().Blocks, t.Last().WithBlocks(source, met)) {
		return
	}
	ledger.Log(id).Info("what the sandbox blocked has changed", "during", source.During, "blocks", len(met))
	_, err = s.Ledger.Update(id, func(t *task.Task) error {
		t.Last().Blocks = t.Last().WithBlocks(source, met)
		return nil
	})
	ledger.LogFailure(err)
}

// RunCheckoutHook runs the user's post-checkout hook again, in the worktree of a settled task.
func (s *Service) RunCheckoutHook(ctx context.Context, ref task.Ref) error {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpCheck)
	if err != nil {
		return err
	}
	defer release()
	w := *t.Workspace()
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return err
	}
	place, sound := repo.Place(w)
	if !sound {
		return nil // The hook runs when the worktree is rebuilt.
	}
	return place.RunCheckoutHook(ctx, w.Head)
}

// blocksNamedIn returns what a failed command's output names, and the sandbox of this worktree's commands keeps closed.
func (b PreparedWorktree) blocksNamedIn(ctx context.Context, output string) []task.Blocked {
	if output == "" {
		return nil
	}
	policy, err := b.taskPolicy(ctx)
	if err != nil {
		return nil // The next run says why.
	}
	env := b.env.Env
	if env == nil {
		env = b.service.TaskEnv.ProgramEnv(b.service.TaskEnv.AsTask(ctx, b.id))
	}
	home, err := filepath.EvalSymlinks(env.Home())
	if err != nil {
		return nil
	}
	finder := blocked.Finder{
		View: b.env.AllowIn(policy).View(env), Home: home, Listed: sandbox.Expand(env, b.Reads...),
		MayList: func(block task.Blocked) bool {
			settings, err := task.ProjectSettings{}.Allowing(block).Clean()
			if err == nil {
				_, err = b.service.Projects.ListedFolders(env, b.repo.Path(), settings)
			}
			return err == nil
		},
	}
	return append(blocked.Services(output, policy.Network.ClosedPorts), finder.In(output)...)
}

// noteCommand stores what the sandbox kept from a project's command that has ended.
func (b PreparedWorktree) noteCommand(ctx context.Context, purpose task.Purpose, ended task.Execution) {
	// The run after the turn decides, and nothing can be done about a teardown.
	if !b.ConfinesCommands() || b.Requested || purpose == task.ForTeardown || ended.Outcome == task.OutcomeStopped {
		return
	}
	var met []task.Blocked
	if ended.Outcome == task.OutcomeFailed || ended.Outcome == task.OutcomeTimedOut {
		met = append(blockedHosts(ctx), b.blocksNamedIn(ctx, ended.Output)...)
	}
	b.service.NoteBlocks(b.id, b.blockSource(purpose, ended.Command), met)
}

func (b PreparedWorktree) blockSource(purpose task.Purpose, command string) task.BlockSource {
	return task.BlockSource{During: purpose, Command: task.OneLine(command, 200), Project: b.W.Project}
}

// NoteFailure stores and returns what the sandbox kept from a turn or a hook, in the
// task's chosen project. The output is that of what failed there, or "" if nothing did.
// The hosts are those in the context's log of refusals.
func (s *Service) NoteFailure(ctx context.Context, t task.Task, during task.Purpose, output string) []task.Blocked {
	w := *t.Workspace()
	if !w.Confined {
		return nil
	}
	source := task.BlockSource{During: during, Project: w.Project}
	met := blockedHosts(ctx)
	if output != "" {
		// A worktree that cannot be opened is reported by the step that needs it.
		_ = s.Ledger.EachRepo(ctx, []task.Task{t}, func(_ task.Task, repo *worktree.Repo) error {
			b, sound, err := s.WorktreeOf(ctx, repo, t, w)
			if err == nil && sound {
				met = append(met, b.blocksNamedIn(ctx, output)...)
			}
			return err
		})
	}
	s.NoteBlocks(t.ID, source, met)
	return new(task.Attempt).WithBlocks(source, met)
}
