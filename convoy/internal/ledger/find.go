package ledger

import (
	"crypto/rand"
	"encoding/hex"
	"slices"

	"drover/convoy/task"
	"drover/store"
)

func (l *Ledger) OpenTranscript(t task.Task) (*store.Transcript, error) {
	attempt := t.Last()
	prompt, err := l.Store.Prompt(t.ID, attempt.Number)
	if err != nil {
		return nil, err
	}
	return l.Store.OpenTranscript(t.ID, task.Event{Kind: task.EventPrompt, Attempt: attempt.Number, At: attempt.Queued, Text: prompt, Attachments: attempt.Attachments})
}

// OpenParts returns every open task, once for each of its workspaces.
func (l *Ledger) OpenParts() (parts []task.Task) {
	open, _ := l.Store.OpenTasks() // A store that fails is reported by whatever the user does next.
	for _, t := range open {
		parts = append(parts, t.Parts()...)
	}
	return parts
}

func WorkspaceIn(t task.Task, project task.ProjectID) *task.Workspace {
	if at := slices.IndexFunc(t.Workspaces, func(w task.Workspace) bool { return w.Project == project }); at >= 0 {
		return &t.Workspaces[at]
	}
	return nil
}

func (l *Ledger) NewID() task.ID {
	for {
		var random [4]byte
		_, _ = rand.Read(random[:])
		id := task.ID(hex.EncodeToString(random[:]))
		if _, err := l.Store.FindTask(id); err != nil {
			return id
		}
	}
}

// Ancestors returns a task's parent, that one's parent, and so on.
func (l *Ledger) Ancestors(t *task.Task) (line []task.Task, err error) {
	for id := t.Parent; id != ""; id = line[len(line)-1].Parent {
		parent, err := l.Store.FindTask(id)
		if err != nil {
			return nil, err
		}
		line = append(line, parent)
	}
	return line, nil
}

// RefuseIfUsed refuses to remove what an open task would need to continue.
func (l *Ledger) RefuseIfUsed(what string, uses func(task.Options) bool) error {
	var users []task.ID
	// One reading, or a task that changes its group meanwhile could be missed.
	open, err := l.Store.OpenTasks()
	for _, t := range open {
		if uses(t.Last().Options) {
			users = append(users, t.ID)
		}
	}
	switch len(users) {
	case 0:
		return err
	case 1:
		return task.Refuse(task.CodeWrongState, "%s is used by task %s; merge or discard it first.", what, users[0])
	}
	return task.Refuse(task.CodeWrongState, "%s is used by %d open tasks, such as %s; merge or discard them first.", what, len(users), users[0])
}

func (l *Ledger) FindAttempt(ref task.Ref, number int) (task.Task, error) {
	t, err := l.Store.FindRef(ref)
	if err == nil && (number < 1 || number > len(t.Attempts)) {
		err = task.Refuse(task.CodeNotFound, "Task %s has %s, so no attempt %d.", t.ID, task.Count(len(t.Attempts), "attempt"), number)
	}
	return t, err
}
