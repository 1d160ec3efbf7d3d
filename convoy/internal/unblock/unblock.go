// Package unblock allows what the sandbox kept from a task, and runs again what failed.
package unblock

import (
	"context"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/checks"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tasks"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Ledger    *ledger.Ledger
	TaskEnv   *taskenv.Service
	Projects  *projects.Service
	Workspace *workspace.Service
	Checks    *checks.Service
	Tasks     *tasks.Service
}

// Unblock lists a task's blocked paths and hosts in its project's settings, and runs again what failed.
func (s *Service) Unblock(ctx context.Context, ref task.Ref, request api.Unblock) (api.Closed, error) {
	t, blocks, err := s.allow(ctx, ref, request.Targets)
	if err != nil {
		return api.Closed{}, err
	}
	allowed := strings.Join(task.BlockTargets(blocks), ", ")
	notes := []string{"The project's sandbox now allows " + allowed + "."}
	if task.BlockedDuring(blocks, task.ForCommitHook) {
		notes = append(notes, "The hook runs again with the next merge or push.")
	}
	if err := s.runAgain(ctx, t, blocks, allowed); err != nil {
		notes = append(notes, "What failed was not run again. "+err.Error())
	}
	t, err = s.Store.FindTask(t.ID)
	if err != nil {
		return api.Closed{}, err
	}
	return api.Closed{Task: s.Ledger.Summarize(t), Notes: notes}, nil
}

// allow changes the settings, and returns the blocks that this has ended.
func (s *Service) allow(ctx context.Context, ref task.Ref, targets []string) (task.Task, []task.Blocked, error) {
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return t, nil, err
	}
	defer release()
	if err := t.Allows(task.OpUnblock, s.Ledger.Lent(t.ID)); err != nil {
		return t, nil, err
	}
	blocks, err := chosen(t, targets)
	if err != nil {
		return t, nil, err
	}
	for _, block := range blocks {
		if err := s.Projects.Allow(s.TaskEnv.AsTask(ctx, t.ID), block); err != nil {
			return t, nil, err
		}
		ledger.Log(t.ID).Info("the user allows what the sandbox blocked", "need", block.Need, "during", block.During)
	}
	t, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		t.Last().Blocks = slices.DeleteFunc(t.Last().Blocks, func(b task.Blocked) bool { return slices.Contains(blocks, b) })
		return nil
	})
	return t, blocks, err
}

// chosen refuses a target that the task does not name, since the user then saw an earlier state of it.
func chosen(t task.Task, targets []string) ([]task.Blocked, error) {
	blocks := t.OpenBlocks()
	if len(targets) == 0 {
		return blocks, nil
	}
	named := task.BlockTargets(blocks)
	for _, target := range targets {
		if !slices.Contains(named, target) {
			return nil, task.Refuse(task.CodeChanged, "Task %s does not name %s as blocked; choose from %s.", t.ID, task.OneLine(target, 80), strings.Join(named, ", "))
		}
	}
	return slices.DeleteFunc(blocks, func(b task.Blocked) bool { return !slices.Contains(targets, b.Target) }), nil
}

func (s *Service) runAgain(ctx context.Context, t task.Task, blocks []task.Blocked, allowed string) error {
	for _, block := range blocks {
		if block.During != task.ForCheckoutHook {
			continue
		}
		if err := s.Workspace.RunCheckoutHook(ctx, partOf(t, block)); err != nil {
			return err
		}
		break
	}
	if at := slices.IndexFunc(blocks, func(b task.Blocked) bool { return b.During == task.ForRun }); at >= 0 {
		s.Workspace.Commands.Stop(t.ID)
		if _, err := s.Workspace.StartService(ctx, partOf(t, blocks[at])); err != nil {
			return err
		}
	}
	var err error
	switch t.RetryAfter(blocks) {
	case task.ForCheck:
		_, err = s.Checks.RunChecks(ctx, t.ID.Whole())
	case task.ForTurn:
		_, err = s.Tasks.Continue(ctx, t.ID.Whole(), api.Continuation{Prompt: "The sandbox now allows " + allowed + ". Carry on with the task."})
	case task.ForSetup:
		// Outside a turn and its checks, only the run command asks for a set-up.
		_, err = s.Workspace.StartService(ctx, partOf(t, blocks[0]))
	}
	return err
}

// partOf names the project of a linked task that met a block.
func partOf(t task.Task, block task.Blocked) task.Ref {
	for _, part := range t.Parts() {
		if part.Workspace().Project == block.Project {
			return part.Ref()
		}
	}
	return t.ID.Whole()
}
