package convoys

import (
	"context"
	"errors"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/fleet"
	"drover/convoy/task"
)

const retryPrompt = "The last attempt did not finish. Look at what is already done, and carry on with the task."

// convoyStep is one thing that can be done to several tasks.
type convoyStep struct {
	// suits picks the tasks when none are chosen. Without it, a choice is needed.
	suits func(task.State) bool
	// looks marks a step that acts on the tasks' patches.
	looks bool
	// leaves marks a step that takes the work out of its worktree.
	leaves bool
	take   func(context.Context, member, api.ConvoyStep) (notes []string, err error)
}

func failed(state task.State) bool { return state.Settled() && state != task.Ready }

func (s *Service) convoySteps() map[api.Step]convoyStep {
	return map[api.Step]convoyStep{
		api.StepRetry:       {suits: failed, take: s.retryMember},
		api.StepContinue:    {suits: func(state task.State) bool { return !state.Closed() }, take: s.continueMember},
		api.StepStop:        {suits: task.State.Active, take: plainStep(s.Tasks.Stop)},
		api.StepRestore:     {suits: func(state task.State) bool { return state == task.Discarded }, take: plainStep(s.Tasks.Restore)},
		api.StepReview:      {looks: true, take: s.reviewMember},
		api.StepMerge:       {looks: true, leaves: true, take: s.mergeMember},
		api.StepPullRequest: {looks: true, leaves: true, take: s.proposeMember},
		api.StepDiscard:     {take: s.discardMember},
		api.StepKeep:        {take: s.discardMember},
	}
}

func plainStep(do func(context.Context, task.Ref) (api.Task, error)) func(context.Context, member, api.ConvoyStep) ([]string, error) {
	return func(ctx context.Context, m member, _ api.ConvoyStep) ([]string, error) {
		_, err := do(ctx, m.ID.Whole())
		return nil, err
	}
}

// StepConvoy takes a step for each chosen task, through the same code as for a task alone.
func (s *Service) StepConvoy(ctx context.Context, prefix task.ConvoyID, name api.Step, choice api.ConvoyStep) ([]api.Outcome, error) {
	c, err := s.Store.FindConvoy(prefix)
	if err != nil {
		return nil, err
	}
	step, known := s.convoySteps()[name]
	switch {
	case !known:
		err = task.Refuse(task.CodeInvalid, "A convoy has no step %q; `drover convoy --help` lists them.", name)
	case name == api.StepContinue:
		err = task.CheckPrompt(choice.Prompt)
	case name == api.StepMerge:
		_, err = task.ReadMethod(choice.Method)
	}
	if err != nil {
		return nil, err
	}
	chosen, rest, err := s.choose(ctx, c, step, choice)
	if err != nil {
		return nil, err
	}
	if name == api.StepKeep {
		chosen, err = losers(c, chosen, rest)
		if err != nil {
			return nil, err
		}
	}
	if name == api.StepStop || name == api.StepDiscard || name == api.StepKeep {
		// Queued ones first, or each would start as the one before it stops.
		for _, m := range slices.Backward(chosen) {
			if m.State == task.Queued {
				_, _ = s.Tasks.Stop(ctx, m.ID.Whole()) // A failure is met again below.
			}
		}
	}
	outcomes := make([]api.Outcome, len(chosen))
	tasks := make([]task.Task, len(chosen))
	for i, m := range chosen {
		tasks[i] = m.Task
	}
	for i, m := range chosen {
		o := &outcomes[i]
		if err = ctx.Err(); err == nil && step.looks {
			err = m.checkSeen(choice.Seen)
		}
		if refusal := s.Land.LeaveOut(m.Task, tasks); err == nil && step.leaves && refusal != nil {
			err = refusal
		}
		if err == nil {
			o.Notes, err = step.take(ctx, m, choice)
		}
		o.Refusal, _ = errors.AsType[*task.Refusal](err)
		if err != nil && o.Refusal == nil {
			o.Refusal = &task.Refusal{Message: err.Error()}
		}
		if now, err := s.Store.FindTask(m.ID); err == nil {
			m.Task = now
		}
		o.Task = s.Ledger.Summarize(m.Task)
	}
	return outcomes, nil
}

// choose parts a convoy's tasks into those that a choice names, and the rest.
func (s *Service) choose(ctx context.Context, c task.Convoy, step convoyStep, choice api.ConvoyStep) (chosen, rest []member, err error) {
	tasks, err := s.Store.Members(c)
	if err != nil {
		return nil, nil, err
	}
	var members []member
	if step.looks || choice.Ready || len(choice.Patches) > 0 {
		members = s.inspect(ctx, tasks, true)
	} else {
		for _, t := range tasks {
			members = append(members, member{Task: t})
		}
	}
	named := map[task.ID]bool{}
	for _, prefix := range choice.Tasks {
		t, err := s.Store.FindTask(task.ParseRef(prefix).ID)
		if err != nil {
			return nil, nil, err
		}
		named[t.ID] = true
		if t.Convoy != c.ID {
			return nil, nil, task.Refuse(task.CodeInvalid, "Task %s is not in convoy %s; `drover convoy show %[2]s` lists its tasks.", t.ID, c.ID)
		}
	}
	for _, prefix := range choice.Patches {
		if err := nameByPatch(members, strings.ToLower(strings.TrimSpace(prefix)), named); err != nil {
			return nil, nil, err
		}
	}
	open := len(named) == 0 && !choice.Ready
	if open && step.suits == nil {
		return nil, nil, task.Refuse(task.CodeInvalid, "Choose the tasks: by their ids, by a patch, or all that are ready.")
	}
	for _, m := range members {
		if named[m.ID] || open && step.suits(m.State) || choice.Ready && m.State == task.Ready && (m.patch.Name != "" || m.unread != nil) {
			chosen = append(chosen, m)
		} else {
			rest = append(rest, m)
		}
	}
	if len(chosen) == 0 {
		err = task.Refuse(task.CodeWrongState, "No task of convoy %s is in a state for that; `drover convoy show %[1]s` says where they stand.", c.ID)
	}
	return chosen, rest, err
}

// nameByPatch names the open tasks that have the one patch which starts with prefix.
func nameByPatch(members []member, prefix string, named map[task.ID]bool) error {
	found := ""
	for _, m := range members {
		if prefix == "" || m.State.Closed() || !strings.HasPrefix(m.patch.Name, prefix) {
			continue
		}
		if found != "" && found != m.patch.Name {
			return task.Refuse(task.CodeInvalid, "More than one patch starts with %q; give more of its name.", prefix)
		}
		found = m.patch.Name
		named[m.ID] = true
	}
	if found == "" {
		return task.Refuse(task.CodeChanged, "No open task has the patch %q now; look at the convoy again.", task.Clip(prefix, 40))
	}
	return nil
}

// losers returns the open tasks of a race that the one kept has beaten.
func losers(c task.Convoy, kept, rest []member) ([]member, error) {
	switch {
	case !c.Race:
		return nil, task.Refuse(task.CodeInvalid, "Convoy %s is not a race; discard the tasks that you do not want.", c.ID)
	case len(kept) != 1:
		return nil, task.Refuse(task.CodeInvalid, "Choose the one task to keep.")
	case kept[0].State == task.Discarded:
		return nil, task.Refuse(task.CodeWrongState, "Task %s was discarded; restore it first.", kept[0].ID)
	}
	return slices.DeleteFunc(rest, func(m member) bool { return m.State.Closed() }), nil
}

func (m member) checkSeen(seen map[task.ID]string) error {
	if patch, shown := seen[m.ID]; m.unread == nil && shown && patch != m.patch.Name {
		return task.Refuse(task.CodeChanged, "Its changes are no longer those that you saw; look at them again.")
	}
	return m.unread
}

// vouched returns the tree that a merge or a push must find, if the user has seen its patch.
func (m member) vouched() string {
	if m.reviewed {
		return m.patch.To
	}
	return ""
}

func (s *Service) retryMember(ctx context.Context, m member, choice api.ConvoyStep) (_ []string, err error) {
	if !failed(m.State) {
		return nil, task.Refuse(task.CodeWrongState, "Task %s has not failed, so there is nothing to retry.", m.ID)
	}
	if m.HeldPlan() != nil {
		return nil, task.Refuse(task.CodeWrongState, "Task %s has a plan waiting; approve it, or send it back.", m.ID)
	}
	last := m.Last()
	next := api.Continuation{Prompt: retryPrompt, Mode: choice.Mode, NewConversation: last.Verdict.Action == task.ActionNewConversation}
	switch {
	case last.Verdict.Action == task.ActionRunChecks:
		_, err = s.Checks.RunChecks(ctx, m.ID.Whole())
		return nil, err
	case last.Verdict.AwaitsChecks():
		_, err = s.Land.FixChecks(ctx, m.ID.Whole())
		return nil, err
	case last.Missed():
		next.Prompt, err = s.Store.Prompt(m.ID, last.Number)
	}
	if err == nil {
		_, err = s.Tasks.Continue(ctx, m.ID.Whole(), next)
	}
	return nil, err
}

func (s *Service) continueMember(ctx context.Context, m member, choice api.ConvoyStep) ([]string, error) {
	w := m.Workspaces[0]
	prompt := fleet.Variables{Project: task.ProjectName(w.Repo), Base: w.Base, Agent: m.Last().Agent}.Fill(choice.Prompt)
	if m.State.Active() {
		_, err := s.Tasks.FollowUp(ctx, m.ID.Whole(), prompt)
		return []string{"The follow-up is sent when its turn has ended well."}, err
	}
	_, err := s.Tasks.Continue(ctx, m.ID.Whole(), api.Continuation{Prompt: prompt, Mode: choice.Mode})
	return nil, err
}

func (s *Service) reviewMember(ctx context.Context, m member, _ api.ConvoyStep) ([]string, error) {
	if m.patch.Name == "" {
		return nil, task.Refuse(task.CodeWrongState, "Task %s has no finished changes to review.", m.ID)
	}
	return nil, s.Reviews.FinishReview(ctx, m.ID.Whole(), task.View{Scope: task.ScopeAll, From: m.patch.From, To: m.patch.To, Base: m.patch.From})
}

func (s *Service) mergeMember(ctx context.Context, m member, choice api.ConvoyStep) ([]string, error) {
	closed, err := s.Land.Merge(ctx, m.ID.Whole(), api.Merge{Unproven: choice.Unproven, Reviewed: m.vouched(), Method: choice.Method})
	return closed.Notes, err
}

func (s *Service) proposeMember(ctx context.Context, m member, choice api.ConvoyStep) ([]string, error) {
	published, err := s.Land.Push(ctx, m.ID.Whole(), api.Push{
		Confirmation: api.Confirmation{Unproven: choice.Unproven, Reviewed: m.vouched()}, PullRequest: &api.NewPullRequest{Draft: choice.Draft},
	})
	if published.ComparePage != "" {
		published.Notes = append(published.Notes, published.ComparePage)
	}
	return published.Notes, err
}

func (s *Service) discardMember(ctx context.Context, m member, _ api.ConvoyStep) ([]string, error) {
	if _, err := s.Tasks.Stop(ctx, m.ID.Whole()); err != nil {
		return nil, err
	}
	closed, err := s.Tasks.Discard(ctx, m.ID.Whole())
	return closed.Notes, err
}
