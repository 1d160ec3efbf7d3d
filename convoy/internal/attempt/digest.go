package attempt

import (
	"context"
	"fmt"
	"strings"

	"drover/convoy/task"
)

// Bounds on a digest. The first request is always given whole.
const (
	digestAttempts = 10
	digestText     = 4 << 10
	digestFiles    = 200
)

// noticedPrompt returns the last attempt's prompt, after the notices that it now takes.
func (s *Service) noticedPrompt(id task.ID) (string, error) {
	t, err := s.Ledger.Update(id, func(t *task.Task) error {
		t.BeginAsking()
		t.TellNotices()
		return nil
	})
	if err != nil {
		return "", err
	}
	prompt, err := s.Store.Prompt(id, t.Last().Number)
	if notices := t.Last().Notices; len(notices) > 0 {
		prompt = "Before you go on, note:\n- " + strings.Join(notices, "\n- ") + "\n\n" + prompt
	}
	return prompt, err
}

// promptFor returns what to send for the last attempt. A later attempt with no
// conversation to resume is first told what came before.
func (s *Service) promptFor(ctx context.Context, t task.Task) (string, error) {
	attempt := t.Last()
	prompt, err := s.noticedPrompt(t.ID)
	if err != nil || attempt.Number == 1 {
		return prompt, err
	}
	if attempt.Resume != "" {
		return s.Agy.WithUntyped(t, prompt)
	}

	var digest strings.Builder
	digest.WriteString("This is a new conversation about a task that was begun earlier in this same worktree.\n")
	for _, earlier := range t.Attempts[:len(t.Attempts)-1] {
		if earlier.Number > 1 && earlier.Number < attempt.Number-digestAttempts {
			continue
		}
		asked, err := s.Store.Prompt(t.ID, earlier.Number)
		if err != nil {
			return "", err
		}
		if earlier.Number > 1 {
			asked = task.Clip(asked, digestText)
		}
		fmt.Fprintf(&digest, "\n## Request %d\n%s\n\n## Outcome %d (agent: %s)\n%s\n", earlier.Number, asked, earlier.Number, earlier.Agent, outcome(earlier.Verdict))
	}
	for _, part := range t.Parts() {
		// The agent can read the worktree, so the digest will do without this list.
		changes, err := s.Reviews.Changes(ctx, part.Ref(), 0)
		if err != nil || len(changes.Files) == 0 {
			continue
		}
		w := part.Workspace()
		fmt.Fprintf(&digest, "\n## Files changed since commit %s\n", w.BaseCommit)
		for _, file := range changes.Files[:min(len(changes.Files), digestFiles)] {
			fmt.Fprintf(&digest, "- %s (%s, +%d -%d)\n", w.Paths(file.Path)[0], file.Kind, file.Added, file.Removed)
		}
		if rest := len(changes.Files) - digestFiles; rest > 0 {
			fmt.Fprintf(&digest, "- and %d more\n", rest)
		}
	}
	return digest.String() + "\n## The request now\n" + prompt, nil
}

func outcome(verdict *task.Verdict) string {
	if verdict.State == task.Ready {
		return task.Clip(verdict.Result, digestText)
	}
	return "Not finished. " + verdict.Detail
}
