package tools

import (
	"context"
	"time"

	"drover/convoy/task"
)

// Messages returns those to and from a task, oldest first.
func (s *Service) Messages(_ context.Context, ref task.Ref) ([]task.Message, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return nil, err
	}
	return s.Store.Messages(t.ID)
}

// PostMessage leaves a message from the user in a task's inbox.
func (s *Service) PostMessage(_ context.Context, ref task.Ref, text string) (task.Message, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return task.Message{}, err
	}
	if t.State.Closed() {
		return task.Message{}, task.Refuse(task.CodeWrongState, "Task %s is %s, so no agent would read the message; start a new task instead.", t.ID, t.State)
	}
	return s.mail(task.Message{From: task.User, To: t.ID, ToTitle: t.Title, Text: text})
}

// Acknowledge marks a task's messages to the user as read: the given ones, or else all.
func (s *Service) Acknowledge(_ context.Context, ref task.Ref, ids []int) ([]task.Message, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return nil, err
	}
	return s.Ledger.Acknowledge(t.ID, task.User, ids)
}

func (s *Service) mail(m task.Message) (_ task.Message, err error) {
	if m.Text, err = task.CleanNote("message", m.Text); err != nil {
		return task.Message{}, err
	}
	m.Sent = time.Now().UTC()
	return s.Ledger.AddMessage(m)
}
