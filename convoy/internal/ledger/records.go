package ledger

import "drover/convoy/task"

// These store the records that are kept beside a task. Each also changes a count in the task, and announces that.

// AddOpinion stores a task's new second opinion, with what the reviewer should look at.
func (l *Ledger) AddOpinion(id task.ID, o task.Opinion, focus string) (task.Task, error) {
	t, err := l.Store.AddOpinion(id, o, focus)
	if err == nil {
		l.Feed.TaskChanged(t.ID)
	}
	return t, err
}

// AddEvidence stores a record of evidence, with its picture if it has one.
func (l *Ledger) AddEvidence(id task.ID, e task.Evidence, picture []byte) (task.Evidence, error) {
	defer l.Feed.OutputGrew(id)
	return l.Store.PutEvidence(id, e, picture)
}

// AddMessage stores a message for its sender and its reader.
func (l *Ledger) AddMessage(m task.Message) (task.Message, error) {
	m, err := l.Store.AddMessage(m)
	if err != nil {
		return task.Message{}, err
	}
	l.announceMail(m)
	return m, nil
}

// Acknowledge marks messages of a task as read by reader, and returns those that were not.
func (l *Ledger) Acknowledge(id, reader task.ID, messages []int) ([]task.Message, error) {
	changed, err := l.Store.Acknowledge(id, reader, messages)
	if err != nil {
		return nil, err
	}
	for _, m := range changed {
		l.announceMail(m)
	}
	return changed, nil
}

func (l *Ledger) announceMail(m task.Message) {
	for _, id := range []task.ID{m.From, m.To} {
		if id != task.User {
			l.Feed.OutputGrew(id)
		}
	}
}
