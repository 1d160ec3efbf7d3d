package asking

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// quotedTarget is how much of a request a prompt repeats.
const quotedTarget = 4 << 10

// Answer stores the answer to a question. If the turn has ended, the last answer
// continues the task in the same stored step: so it is neither lost nor sent twice.
func (s *Service) Answer(ctx context.Context, ref task.Ref, a api.Answer) (api.Task, error) {
	text, err := task.ReadAnswer(a.Text)
	if err != nil {
		return api.Task{}, err
	}
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	q, err := chooseQuestion(t, a.Number)
	if err != nil {
		return api.Task{}, err
	}
	if t.State.Settled() {
		err = s.mayGoOn(&t)
		if err != nil {
			return api.Task{}, err
		}
	}
	q.Answer = text
	t, err = s.Ledger.NextTurn(t.ID, func(t *task.Task) (string, error) {
		if _, err := chooseQuestion(*t, q.Number); err != nil {
			return "", err
		}
		t.Question(q.Number).Answer = text
		if t.State.Settled() && t.OwesAnswers() {
			return t.ContinueWithAnswers()
		}
		return "", t.SyncWaiting()
	})
	if err != nil {
		return api.Task{}, err
	}
	ledger.Log(t.ID).Info("question answered", "number", q.Number)
	if t.State == task.Queued {
		return s.Ledger.Summarize(t), nil
	}
	if d, err := s.awaitRequests(ctx, t.ID); err == nil {
		d.live.Show(task.Event{Kind: task.EventAnswer, Key: strconv.Itoa(q.Number), Text: text})
		d.catchUp(ctx)
	}
	s.Ledger.Feed.TaskChanged(t.ID)
	return s.Ledger.Summarize(t), nil
}

// mayGoOn refuses a further turn of a settled task, if something stands in its way.
func (s *Service) mayGoOn(t *task.Task) error {
	if s.Ledger.Lent(t.ID) {
		return task.Refuse(task.CodeWrongState, "Task %s is open in a terminal; tell the agent there, or leave it first.", t.ID)
	}
	return s.Queue.WithinBudget(t)
}

func chooseQuestion(t task.Task, number int) (task.Question, error) {
	open := t.OpenQuestions()
	switch at := slices.IndexFunc(open, func(q task.Question) bool { return q.Number == number }); {
	case at >= 0:
		return open[at], nil
	case number != 0:
		return task.Question{}, task.Refuse(task.CodeWrongState, "Task %s has no open question %d; it may have been answered already.", t.ID, number)
	case len(open) == 1:
		return open[0], nil
	case len(open) > 1:
		return task.Question{}, task.Refuse(task.CodeInvalid, "Task %s has %d open questions; `drover show %[1]s` lists them, and --question names one.", t.ID, len(open))
	case len(t.CurrentPetitions()) > 0:
		return task.Question{}, task.Refuse(task.CodeWrongState, "Task %s has no open question, but asked for permission; use `drover allow %[1]s` or `drover deny %[1]s`.", t.ID)
	}
	return task.Question{}, task.Refuse(task.CodeWrongState, "Task %s has no open question; it may have been answered already. `drover send` gives it a message.", t.ID)
}

// Decide answers permission requests. On a settled task it allows those that nobody answered, and continues.
func (s *Service) Decide(ctx context.Context, ref task.Ref, ruling api.Ruling) (api.Task, error) {
	decision, err := decisionOf(ruling)
	if err != nil {
		return api.Task{}, err
	}
	err = s.sendReason(ctx, ref, ruling.Numbers, decision.Reason)
	if err != nil {
		return api.Task{}, err
	}
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	chosen, err := choosePetitions(t, ruling.Numbers)
	if err != nil {
		return api.Task{}, err
	}
	decision.Prefixes, err = s.checkPrefixes(t, chosen, ruling.Prefixes)
	if err != nil {
		return api.Task{}, err
	}
	if t.State.Settled() {
		return s.allowAndContinue(t, chosen, decision)
	}
	d, err := s.awaitRequests(ctx, t.ID)
	if err != nil {
		return api.Task{}, tooLate(t, chosen[0])
	}
	if err := s.grantAllToProjects(t, chosen, decision); err != nil {
		return api.Task{}, err
	}
	if err := d.resolve(chosen, decision); err != nil {
		return api.Task{}, err
	}
	if decision.Lasts() {
		s.allowCovered()
	}
	d.catchUp(ctx)
	detail, err := s.Tasks.Task(ctx, t.ID.Whole())
	return detail.Task, err
}

func tooLate(t task.Task, p task.Petition) error {
	return task.Refuse(task.CodeWrongState, "Request %d of task %s was denied, because no answer came in time. When the turn has ended, you can allow it and continue.", p.Number, t.ID)
}

// choosePetitions takes no numbers to mean the only one that can be decided.
func choosePetitions(t task.Task, numbers []int) (chosen []task.Petition, err error) {
	all := t.CurrentPetitions()
	if len(numbers) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(all), func(p task.Petition) bool { return !p.Open() && !t.State.Settled() })
		switch {
		case len(chosen) > 1:
			err = task.Refuse(task.CodeInvalid, "Task %s has %d permission requests; `drover show %[1]s` lists them. Give the numbers of those you mean.", t.ID, len(chosen))
		case len(chosen) == 0 && len(all) > 0:
			err = tooLate(t, all[len(all)-1])
		case len(chosen) == 0:
			err = task.Refuse(task.CodeWrongState, "Task %s has no permission request; it may have been decided already.", t.ID)
		}
		return chosen, err
	}
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		switch at := slices.IndexFunc(all, func(p task.Petition) bool { return p.Number == number }); {
		case at < 0:
			return nil, task.Refuse(task.CodeWrongState, "Task %s has no permission request %d; it may have been decided already.", t.ID, number)
		case !all[at].Open() && !t.State.Settled():
			return nil, tooLate(t, all[at])
		default:
			chosen = append(chosen, all[at])
		}
	}
	return chosen, nil
}

func (s *Service) allowAndContinue(t task.Task, chosen []task.Petition, decision task.Decision) (api.Task, error) {
	if !decision.Allow {
		return api.Task{}, task.Refuse(task.CodeWrongState, "The turn of task %s has ended, and the request was not carried out. Continue the task, and say what to do instead.", t.ID)
	}
	if err := s.mayGoOn(&t); err != nil {
		return api.Task{}, err
	}
	if err := s.grantAllToProjects(t, chosen, decision); err != nil {
		return api.Task{}, err
	}
	t, err := s.Ledger.NextTurn(t.ID, func(t *task.Task) (string, error) {
		for i, p := range chosen {
			grantToTask(t, p.Request, decision)
			chosen[i].Decision = &decision
		}
		return continueAllowing(t, chosen)
	})
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

func (s *Service) grantAllToProjects(t task.Task, chosen []task.Petition, decision task.Decision) error {
	for _, p := range chosen {
		if err := s.grantToProjects(t, p.Request, decision); err != nil {
			return err
		}
	}
	return nil
}

// continueAllowing queues a turn that may do what the user allowed too late for the last, and returns its prompt.
func continueAllowing(t *task.Task, allowed []task.Petition) (string, error) {
	if err := t.Again(""); err != nil {
		return "", err
	}
	prompt := []string{"Nobody answered when you asked for permission. I now allow exactly this:"}
	for _, p := range allowed {
		if !p.Decision.Lasts() || len(p.Decision.Prefixes) > 0 {
			t.Grants = task.WithGrant(t.Grants, string(t.ID), task.Grant{Request: p.Subject(), Attempt: t.Last().Number})
		}
		prompt = append(prompt, fmt.Sprintf("%s: %s", p.Permission, task.Clip(p.Target, quotedTarget)))
	}
	return strings.Join(append(prompt, "Try it again unchanged, and go on with the task."), "\n\n"), nil
}

// ContinueIfAnswered is for a task that has just settled. If its turn ended for want of an answer or
// a permission that the user had given by then, it queues the next turn and returns its prompt.
func ContinueIfAnswered(t *task.Task) (prompt string, err error) {
	allowed := slices.DeleteFunc(slices.Clone(t.CurrentPetitions()), func(p task.Petition) bool { return p.Decision == nil || !p.Decision.Allow })
	switch reason := t.Last().Verdict.Reason; {
	case reason == task.Unanswered && t.OwesAnswers():
		return t.ContinueWithAnswers()
	case reason == task.PermissionDenied && len(allowed) > 0 && len(t.OpenQuestions()) == 0:
		return continueAllowing(t, allowed)
	}
	return "", nil
}

// RevokeGrants has a task's agent ask again for all that it was allowed.
func (s *Service) RevokeGrants(_ context.Context, ref task.Ref) (api.Task, error) {
	t, err := s.Ledger.UpdateRef(ref, func(t *task.Task) error {
		t.Grants = nil
		return nil
	})
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// DescribeAsking adds to a task's summary what its agent has asked.
func DescribeAsking(t task.Task, summary *api.Task) {
	summary.Questions = t.OpenQuestions()
	summary.Requests = t.CurrentPetitions()
	summary.Grants = ownGrants(t)
	if t.State != task.Waiting {
		return
	}
	if open := openPetitions(t); len(open) > 0 {
		summary.Activity = "Asks to " + open[0].Summary(72)
	} else if len(summary.Questions) > 0 {
		summary.Activity = task.OneLine("Asks: "+summary.Questions[0].Text, 80)
	}
}
