// Package webhooks tells a project's webhook when tasks need the user, and when the night is done.
package webhooks

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"drover/convoy/api"
	"drover/convoy/claim"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/night"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/convoy/webhook"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Ledger    *ledger.Ledger
	Queue     *queue.Queue
	TaskEnv   *taskenv.Service
	Projects  *projects.Service
	Workspace *workspace.Service
	Night     *night.Service

	// using lets one caller at a time change a webhook or send to it. It guards owedSince too.
	using claim.One
	// owedSince is when each project came to be owed a message.
	owedSince map[task.ProjectID]time.Time
}

// Set gives a project a webhook, in place of any that it has. It is not told what has already happened.
func (s *Service) Set(ctx context.Context, id task.ProjectID, given api.NewWebhook) (api.ProjectDetail, error) {
	address, host, err := webhook.CleanURL(given.URL)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	return s.change(ctx, id, func(task.Project, *store.Webhook) error {
		now, err := s.Night.Read(ctx)
		if err != nil {
			return err
		}
		if err := s.TaskEnv.Keychain().SetWebhookURL(ctx, id, address); err != nil {
			return err
		}
		hook := store.Webhook{Host: host}
		news := findNews(now, id, hook)
		hook.Told = news.told
		if news.night.Done {
			hook.Reported = news.lastEnded
		}
		return s.save(id, &hook)
	})
}

// Remove takes a project's webhook away, if it has one.
func (s *Service) Remove(ctx context.Context, id task.ProjectID) (api.ProjectDetail, error) {
	return s.change(ctx, id, func(_ task.Project, hook *store.Webhook) error {
		if hook == nil {
			return nil
		}
		if err := s.save(id, nil); err != nil {
			return err
		}
		// A keychain that is locked must not keep the messages coming. Nothing reads the address again.
		ledger.LogFailure(s.TaskEnv.Keychain().DeleteWebhookURL(ctx, id))
		return nil
	})
}

// Test sends a project's webhook one message now, and refuses if that fails.
func (s *Service) Test(ctx context.Context, id task.ProjectID) (api.ProjectDetail, error) {
	return s.change(ctx, id, func(project task.Project, hook *store.Webhook) error {
		if hook == nil {
			return task.Refuse(task.CodeWrongState, "%s has no webhook; set one first.", project.Name)
		}
		message := webhook.Message{ID: messageID(id, webhook.Test, time.Now().String()), Event: webhook.Test, Project: project.Name, Night: s.Night.Latest().Of(id)}
		failure := s.post(ctx, id, hook, message)
		if err := s.save(id, hook); err != nil || failure == nil {
			return err
		}
		return task.Refuse(task.CodeRemote, "The test was not delivered. %s", failure.Why)
	})
}

// change calls apply with a project's webhook, which may be nil, and returns the project afterwards.
func (s *Service) change(ctx context.Context, id task.ProjectID, apply func(task.Project, *store.Webhook) error) (api.ProjectDetail, error) {
	release, err := s.using.Take(ctx)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	defer release()
	project, err := s.Store.Project(id)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	choices, err := s.Store.ProjectChoices(id)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	if err := apply(project, choices.Webhook); err != nil {
		return api.ProjectDetail{}, err
	}
	return s.Projects.Project(ctx, id)
}

func (s *Service) save(id task.ProjectID, hook *store.Webhook) error {
	defer s.Ledger.Feed.ProjectsChanged()
	return s.Store.UpdateProjectChoices(id, func(c *store.ProjectChoices) { c.Webhook = hook })
}

// post tries a message once, and notes the outcome in hook.
func (s *Service) post(ctx context.Context, id task.ProjectID, hook *store.Webhook, message webhook.Message) (failure *webhook.Failure) {
	switch address, err := s.TaskEnv.Keychain().WebhookURL(ctx, id); {
	case errors.Is(err, store.ErrNoKey):
		failure = &webhook.Failure{Why: "The keychain no longer has its address; set the webhook again.", Final: true}
	case err != nil:
		failure = &webhook.Failure{Why: err.Error()}
	default:
		// A message that was cut short might have arrived, and would then be sent twice.
		failure = webhook.Post(context.WithoutCancel(ctx), address, message)
	}
	if failure != nil {
		slog.Warn("a webhook was not told", "project", id, "event", message.Event, "why", failure.Why)
		hook.Problem = "The last message was not delivered. " + failure.Why
		return failure
	}
	slog.Info("a webhook was told", "project", id, "event", message.Event)
	hook.Problem = ""
	hook.Sent = s.Queue.Now().UTC()
	return nil
}
