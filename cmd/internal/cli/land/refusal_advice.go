package land

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// withNextCommand adds the command line's answer to a refusal.
func withNextCommand(err error, id string, source api.UpdateFromBase) error {
	if refusal, refused := errors.AsType[*task.Refusal](err); refused {
		refusal.Message += nextCommandAfter(*refusal, id, source)
	}
	return err
}

// withOntoAdvice says how to give another target to a task that has none.
func withOntoAdvice(err error, id string) error {
	if refusal, refused := errors.AsType[*task.Refusal](err); refused && refusal.Code == task.CodeNoTarget {
		refusal.Message += fmt.Sprintf(" Next: `drover update %s --onto BRANCH`.", id)
	}
	return err
}

func withNextCommandAfterPush(err error, id string, push api.Push) error {
	if push.PullRequest == nil {
		return withNextCommand(withOntoAdvice(err, id), id, api.UpdateFromBase{})
	}
	return withNextCommand(err, id, api.UpdateFromBase{Onto: push.PullRequest.Into})
}

// nextCommandAfter returns sentences to add to a refusal, each with a space before it.
func nextCommandAfter(refusal task.Refusal, id string, source api.UpdateFromBase) string {
	withSource := id
	if source.Pushed {
		withSource += " --pushed"
	} else if source.From != "" {
		withSource += " --from " + source.From
	} else if source.Onto != "" {
		withSource += " --onto " + source.Onto
	}
	if source.Fetch || refusal.Action == task.ActionCatchUp {
		withSource += " --fetch"
	}
	confirm := " To go ahead all the same, confirm with --" + strings.ReplaceAll(string(refusal.Confirm), "_", "-") + "."
	switch {
	case refusal.Code == task.CodeChanged && refusal.Confirm != "":
		return fmt.Sprintf(" `drover review %s` lists the changes, and --finish marks them as reviewed.", id) + confirm
	case refusal.Action == task.ActionFixMerge && refusal.Confirm != "":
		return fmt.Sprintf(" `drover resolve %s` sends that failure to the agent.", id) + confirm
	case refusal.Confirm != "":
		return confirm
	case refusal.Action == task.ActionCatchUp:
		return fmt.Sprintf(" Next: `drover update %s`.", withSource)
	case refusal.Code == task.CodeConflict:
		return fmt.Sprintf(" Next: `drover resolve %[1]s`, or `drover update %[1]s --by-hand`.", withSource)
	case refusal.Code == task.CodeDiverged:
		return fmt.Sprintf(" Next: `drover update --pushed %s`.", id)
	case refusal.Code == task.CodeHeld:
		return fmt.Sprintf(" Read it with `drover review %s FILE`. Then `drover review %[1]s --finish` releases the task, and so does %s here.", cmp.Or(string(refusal.Held[0].Task), id), acceptFlag(refusal))
	case refusal.Code == task.CodeSecret:
		return waysOutOfSecrets(refusal, id)
	}
	return ""
}

func waysOutOfSecrets(refusal task.Refusal, id string) (ways string) {
	if refusal.SquashHelps {
		ways = " To squash, merge with --method squash, or push with --squash."
	} else if slices.ContainsFunc(refusal.Secrets, task.Secret.Revertible) {
		ways = fmt.Sprintf(" `drover revert %s FILE` takes the changes to a file back.", id)
	}
	return ways + " If this is no secret, add " + acceptFlag(refusal) + "."
}

// acceptFlag returns the flag that accepts what a refusal has named.
func acceptFlag(refusal task.Refusal) string {
	var ids []string
	for _, held := range refusal.Held[:min(len(refusal.Held), task.NamedFindings)] {
		ids = append(ids, held.ID)
	}
	for _, secret := range refusal.Secrets[:min(len(refusal.Secrets), task.NamedFindings)] {
		ids = append(ids, secret.ID)
	}
	return "--accept " + strings.Join(slices.Compact(slices.Sorted(slices.Values(ids))), ",")
}
