package asking

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// maxReason is the length of the longest reason for a denial, in bytes.
const maxReason = 8 << 10

// decisionOf checks a ruling, all but its prefixes. The decision has no key yet.
func decisionOf(ruling api.Ruling) (task.Decision, error) {
	decision := task.Decision{
		Allow: ruling.Choice != task.Deny, By: task.ByUser, Reason: strings.TrimSpace(task.CleanText(ruling.Reason)),
		ForTask: ruling.Choice == task.AllowForTask, ForProject: ruling.Choice == task.AllowForProject,
	}
	var err error
	switch {
	case !slices.Contains([]task.Choice{task.AllowOnce, task.AllowForTask, task.AllowForProject, task.Deny}, ruling.Choice):
		err = task.Refuse(task.CodeInvalid, "The choice must be %s, %s, %s or %s.", task.AllowOnce, task.AllowForTask, task.AllowForProject, task.Deny)
	case decision.Allow && decision.Reason != "":
		err = task.Refuse(task.CodeInvalid, "Only a denial takes a reason. To tell the agent something else, send it a message.")
	case len(decision.Reason) > maxReason:
		err = task.Refuse(task.CodeInvalid, "A reason can be at most 8 KiB. Give a short one, and send the rest as a message.")
	case len(ruling.Prefixes) > 0 && !decision.Lasts():
		err = task.Refuse(task.CodeInvalid, "A prefix is for later commands, so allow it for the task or for the project.")
	}
	return decision, err
}

// checkPrefixes returns the prefixes that the user gave for the chosen requests, as they are stored.
func (s *Service) checkPrefixes(t task.Task, chosen []task.Petition, typed []string) ([]string, error) {
	if len(typed) == 0 {
		return nil, nil
	}
	if len(chosen) > 1 {
		return nil, task.Refuse(task.CodeInvalid, "Give a prefix for one request. The others that it covers are then allowed too.")
	}
	return s.allowance(t, chosen[0].Request).CheckPrefixes(chosen[0].Request, typed)
}

// sendReason sends the reason for a denial as a message, if the answer to some request cannot carry it.
// It goes before the denial, so that an agent which can be steered learns of both together.
func (s *Service) sendReason(ctx context.Context, ref task.Ref, numbers []int, reason string) error {
	if reason == "" {
		return nil
	}
	t, err := s.Store.FindTask(ref.ID)
	if err != nil {
		return err
	}
	chosen, err := choosePetitions(t, numbers)
	if err != nil || t.State.Settled() {
		return err
	}
	var message []string
	for _, p := range chosen {
		if !p.TakesReason {
			message = append(message, fmt.Sprintf("I denied your request to %s.", p.Summary(400)))
		}
	}
	if message == nil {
		return nil
	}
	_, err = s.Tasks.Send(ctx, t.ID.Whole(), strings.Join(append(message, "My reason: "+reason), "\n"))
	return err
}
