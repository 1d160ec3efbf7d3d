package rehearsals

import (
	"context"
	"errors"
	"slices"
	"strings"

	"drover/convoy/autopilot"
	"drover/convoy/internal/ledger"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
	"drover/worktree"
)

// errOvertaken refuses a step for a task that has changed since the step was planned.
var errOvertaken = errors.New("the task has changed")

// takeStep stores a step of the autopilot, with the turn that it begins.
func (s *Service) takeStep(ctx context.Context, job rehearsal.Job) error {
	ctx = s.TaskEnv.ForTask(ctx, job.Task.ID)
	if !autopilot.BeginsTurn(job.Step) {
		s.Ledger.NoteStep(job.Task.ID, job.Step)
		return nil
	}
	step, fallback := s.withFallback(ctx, job)
	sides, others, err := s.sidesOf(ctx, job)
	if err != nil {
		refusal := &task.Refusal{Code: task.CodeInvalid, Message: "The repair could not be prepared. " + err.Error()}
		return s.store(ctx, job, task.Rehearsal{Outcome: task.RehearsalRefused, Onto: job.Onto, Refusal: refusal})
	}
	step.Others = others
	prompt := autopilot.Prompt(job.Facts(job.Task.Rehearsal), step) + sides.String()

	_, release, err := s.Ledger.ClaimFor(ctx, job.Task.ID.Whole(), task.OpContinue)
	if err != nil {
		return err
	}
	defer release()
	// An agent's turn is dear, so the plan must still ask for it.
	plan, _, err := s.plan(ctx)
	if err != nil || s.Land.Unmerging() || !slices.ContainsFunc(plan.Jobs, func(now rehearsal.Job) bool { return sameJob(now, job) }) {
		return err
	}
	ledger.Log(job.Task.ID).Info("the next step", "step", step.Kind)
	_, err = s.Ledger.NextTurn(job.Task.ID, func(t *task.Task) (string, error) {
		if !t.Updated.Equal(job.Task.Updated) {
			return "", errOvertaken
		}
		if err := autopilot.Take(t, step, fallback); err != nil {
			return "", err
		}
		t.Last().TakesIn = job.Onto
		t.FittedTo = task.IDs(job.After)
		return prompt, nil
	})
	if errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

// withFallback returns the options of a last try. If the fallback cannot start, the task's own agent has that try.
func (s *Service) withFallback(ctx context.Context, job rehearsal.Job) (task.AutopilotStep, task.Options) {
	step := job.Step
	if step.Kind != task.StepFallback {
		return step, task.Options{}
	}
	options, err := s.Tasks.FallbackOptions(ctx, job.Task, job.Fallback)
	if err != nil {
		step.Why += " It cannot start, so the task's own agent has that try. " + err.Error()
		return step, job.Task.Last().Options
	}
	return step, options
}

// sidesOf says what each side of a conflict or a failure was meant to do, and names the tasks on the other side.
func (s *Service) sidesOf(ctx context.Context, job rehearsal.Job) (sides autopilot.Sides, others []task.ID, err error) {
	t := job.Task
	if sides.Own, err = s.intentOf(ctx, t); err != nil {
		return sides, nil, err
	}
	commits, err := s.commitsInTheWay(ctx, job)
	if err != nil {
		return sides, nil, err
	}
	for _, commit := range commits {
		at := slices.IndexFunc(job.After, func(before task.Task) bool { return slices.Contains(before.Rehearsal.Commits, commit.Commit) })
		if at < 0 {
			sides.Commits = append(sides.Commits, commit.Text)
		} else if before := job.After[at]; !slices.Contains(others, before.ID) {
			others = append(others, before.ID)
		}
	}
	if sides.Others, err = s.intentsOf(ctx, others); err != nil {
		return sides, nil, err
	}
	sides.LeftOut, err = s.intentsOf(ctx, s.leftOut(job))
	return sides, others, err
}

// commitsInTheWay returns the commits that changed the files in conflict or, after a failure, all that the task lacks.
func (s *Service) commitsInTheWay(ctx context.Context, job rehearsal.Job) (commits []worktree.Subject, err error) {
	err = s.Ledger.EachRepo(ctx, job.Task.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := part.Workspace()
		var files []string
		for _, file := range job.Step.Files {
			if inProject, found := strings.CutPrefix(file, w.Paths("")[0]); found {
				files = append(files, inProject)
			}
		}
		if len(job.Step.Files) > 0 && files == nil {
			return nil
		}
		found, err := repo.CommitsTouching(ctx, job.Onto[part.Index()], w.Checkpoint, files)
		commits = append(commits, found...)
		return err
	})
	return commits, err
}

// leftOut returns the tasks that the worktree took in for an earlier repair, and that neither have landed nor land before it.
func (s *Service) leftOut(job rehearsal.Job) []task.ID {
	after := task.IDs(job.After)
	return slices.DeleteFunc(slices.Clone(job.Task.FittedTo), func(id task.ID) bool {
		other, err := s.Store.FindTask(id)
		return err != nil || other.State == task.Merged || slices.Contains(after, id)
	})
}

func (s *Service) intentsOf(ctx context.Context, ids []task.ID) (intents []autopilot.Intent, err error) {
	for _, id := range ids {
		t, err := s.Store.FindTask(id)
		if err != nil {
			return nil, err
		}
		intent, err := s.intentOf(ctx, t)
		if err != nil {
			return nil, err
		}
		intents = append(intents, intent)
	}
	return intents, nil
}

// intentOf masks the task's secrets, since the words may go to another agent.
func (s *Service) intentOf(ctx context.Context, t task.Task) (autopilot.Intent, error) {
	request, err := s.Store.Prompt(t.ID, 1)
	if err != nil {
		return autopilot.Intent{}, err
	}
	scanner, err := s.Workspace.Scanner(s.TaskEnv.ForTask(ctx, t.ID), t)
	if err != nil {
		// Words that cannot be masked are not passed on.
		return autopilot.Intent{Request: "(task " + string(t.ID) + ")"}, ctx.Err()
	}
	intent := autopilot.Intent{Request: scanner.Mask(request)}
	if verdict := t.LastAsked().Verdict; verdict != nil {
		intent.Answer = scanner.Mask(verdict.Result)
	}
	return intent, nil
}
