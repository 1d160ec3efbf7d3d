package webhooks

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/convoy/webhook"
	"drover/store"
)

const (
	// Gather lets needs that come together share a message, and one that passes at once go untold.
	Gather = 5 * time.Second
	// Quiet is the least time between two messages while the night goes on.
	Quiet = time.Minute
)

// retryWaits holds the waits after each failure. After the last, the message is given up.
var retryWaits = []time.Duration{10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute}

// hooked is a project that has a webhook.
type hooked struct {
	task.Project
	hook store.Webhook
}

// hookedProjects passes over what cannot be read, which the status reports.
func (s *Service) hookedProjects() (found []hooked) {
	projects, _ := s.Store.Projects()
	for _, project := range projects {
		if choices, _ := s.Store.ProjectChoices(project.ID); choices.Webhook != nil {
			found = append(found, hooked{Project: project, hook: *choices.Webhook})
		}
	}
	return found
}

// Owes reports whether a message has yet to be sent or given up. An idle engine stays for it.
func (s *Service) Owes(ctx context.Context) bool {
	for _, p := range s.hookedProjects() {
		if now, err := s.Night.Read(ctx); err == nil && findNews(now, p.ID, p.hook).any() {
			return true
		}
	}
	return false
}

// Deliver sends the messages that are due. The engine calls it every few seconds.
func (s *Service) Deliver(ctx context.Context) {
	release, err := s.using.Take(ctx)
	if err != nil {
		return
	}
	defer release()
	if s.owedSince == nil {
		s.owedSince = map[task.ProjectID]time.Time{}
	}
	for _, p := range s.hookedProjects() {
		// An engine that quits interrupts its tasks, which is no news. A store that cannot
		// be written to would not remember a message, and so would send it again and again.
		if s.Queue.Closing() || s.Store.Trouble() != nil {
			return
		}
		if s.isDue(p) {
			ledger.LogFailure(s.deliverTo(ctx, p))
		}
	}
}

// AwaitIdle returns once no message is on its way. After the queue has closed, no other is sent.
func (s *Service) AwaitIdle() {
	if release, err := s.using.Take(context.Background()); err == nil {
		release()
	}
}

func (s *Service) isDue(p hooked) bool {
	now := s.Queue.Now()
	owed := findNews(s.Night.Latest(), p.ID, p.hook)
	if !owed.any() {
		delete(s.owedSince, p.ID)
		return false
	}
	if s.owedSince[p.ID].IsZero() {
		s.owedSince[p.ID] = now
	}
	gathered := now.Sub(s.owedSince[p.ID]) >= Gather
	quietOver := owed.night.Done || now.Sub(p.hook.Sent) >= Quiet
	return gathered && quietOver && !now.Before(p.hook.RetryAt)
}

func (s *Service) deliverTo(ctx context.Context, p hooked) error {
	now, err := s.Night.Read(ctx)
	if err != nil {
		return err
	}
	owed := findNews(now, p.ID, p.hook)
	if len(owed.needy) > 0 {
		message := webhook.Message{ID: messageID(p.ID, webhook.NeedsYou, fmt.Sprint(owed.told)), Event: webhook.NeedsYou, Project: p.Name, Night: owed.night}
		for _, t := range owed.needy[:min(len(owed.needy), webhook.MostTasks)] {
			message.Tasks = append(message.Tasks, webhook.Task{ID: t.ID, Title: s.maskedTitle(ctx, t), Needs: needs(t)})
		}
		message.More = len(owed.needy) - len(message.Tasks)
		over := s.try(ctx, &p, message)
		if over {
			p.hook.Told = owed.told
		}
		if err := s.save(p.ID, &p.hook); err != nil || !over {
			return err
		}
	}
	delete(s.owedSince, p.ID)
	if !owed.done {
		return nil
	}
	message := webhook.Message{ID: messageID(p.ID, webhook.NightDone, owed.lastEnded.String()), Event: webhook.NightDone, Project: p.Name, Night: owed.night}
	if s.try(ctx, &p, message) {
		p.hook.Reported = owed.lastEnded
	}
	return s.save(p.ID, &p.hook)
}

// try posts a message, and reports whether that was its last try: it arrived, or is given up.
func (s *Service) try(ctx context.Context, p *hooked, message webhook.Message) (over bool) {
	failure := s.post(ctx, p.ID, &p.hook, message)
	if failure != nil && !failure.Final && p.hook.Failures < len(retryWaits) {
		p.hook.RetryAt = s.Queue.Now().Add(retryWaits[p.hook.Failures]).UTC()
		p.hook.Failures++
		return false
	}
	if failure != nil {
		slog.Warn("a message to a webhook is given up", "project", p.ID, "event", message.Event)
	}
	p.hook.Failures = 0
	p.hook.RetryAt = time.Time{}
	return true
}

// maskedTitle hides what a commit message would. A title that cannot be searched for secrets is not sent.
func (s *Service) maskedTitle(ctx context.Context, t task.Task) string {
	scanner, err := s.Workspace.Scanner(s.TaskEnv.ForTask(ctx, t.ID), t)
	prompt, unread := s.Store.Prompt(t.ID, 1)
	if err != nil || unread != nil {
		return "Task " + string(t.ID)
	}
	return scanner.MaskTitle(t.Title, prompt)
}
