package ledger

import (
	"context"
	"fmt"

	"drover/convoy/task"
)

// Change changes a task. If it adds or edits a turn, it returns that turn's prompt, which is stored in the same step.
type Change func(*task.Task) (prompt string, err error)

// NextTurn stores a change that may give a task a further turn, and hands that turn to the queue.
// So a crash can neither lose the turn nor send it twice.
func (l *Ledger) NextTurn(id task.ID, change Change) (task.Task, error) {
	return l.write(id, change, func(change Change) (task.Task, error) { return l.Store.Advance(id, change) })
}

// Update stores any other change to a task.
func (l *Ledger) Update(id task.ID, change func(*task.Task) error) (task.Task, error) {
	return l.NextTurn(id, func(t *task.Task) (string, error) { return "", change(t) })
}

// UpdateRef is Update for a task that is narrowed to the workspace that ref names.
func (l *Ledger) UpdateRef(ref task.Ref, change func(*task.Task) error) (task.Task, error) {
	return l.Update(ref.ID, func(t *task.Task) error {
		if err := t.Choose(ref.Workspace); err != nil {
			return err
		}
		return change(t)
	})
}

// Add stores a new task with its first prompt, and queues it unless it is a draft.
func (l *Ledger) Add(t task.Task, prompt string) (task.Task, error) {
	t, err := l.Store.AddTask(t, prompt)
	if err == nil {
		l.announce(standing{}, t, true)
	}
	return t, err
}

// AddSubtasks stores new tasks in one step with a change to their parent, and queues them.
func (l *Ledger) AddSubtasks(parent task.ID, children []task.Task, prompts []string, change Change) (task.Task, error) {
	return l.write(parent, change, func(change Change) (task.Task, error) {
		t, err := l.Store.AddSubtasks(parent, children, prompts, change)
		for i := 0; err == nil && i < len(children); i++ {
			l.admit(children[i].ID)
		}
		return t, err
	})
}

// AddConvoy stores a convoy in one step with its tasks and their prompts, and queues them.
func (l *Ledger) AddConvoy(c task.Convoy, members []task.Task, prompts []string) error {
	if err := l.Store.AddConvoy(c, members, prompts); err != nil {
		return err
	}
	for _, t := range members {
		l.admit(t.ID)
	}
	return nil
}

// AddBatch stores a batch in one step with its tasks and their prompts. It hands them to the
// queue together, because the queue looks at all that waits each time that it is given more.
func (l *Ledger) AddBatch(b task.Batch, members []task.Task, prompts []string) error {
	// No command gets to a task between its storing and its queueing.
	for _, t := range members {
		release, err := l.Locks.Take(context.Background(), t.ID)
		if err != nil {
			return err
		}
		defer release()
	}
	if err := l.Store.AddBatch(b, members, prompts); err != nil {
		return err
	}
	var queued []task.Task
	for _, t := range members {
		logState(t)
		l.showPrompt(t)
		if t.State == task.Queued {
			queued = append(queued, t)
		}
	}
	l.OnManyQueued(queued)
	for _, t := range members {
		l.Feed.TaskChanged(t.ID)
	}
	return nil
}

// admit queues a task that was stored together with others, unless a command has already got to it.
func (l *Ledger) admit(id task.ID) {
	t, release, err := l.Claim(context.Background(), id.Whole())
	if err != nil {
		return
	}
	defer release()
	if t.State == task.Queued && len(t.Attempts) == 1 {
		l.announce(standing{}, t, true)
	}
}

// standing is where a task stood before a change.
type standing struct {
	state    task.State
	attempts int
	// opinion is the state of the newest second opinion, or "".
	opinion task.State
}

func standingOf(t *task.Task) standing {
	now := standing{state: t.State, attempts: len(t.Attempts)}
	if o := t.LastOpinion(); o != nil {
		now.opinion = o.State()
	}
	return now
}

// write is the only code that changes a task's record. It has save store the change, and then announces it.
func (l *Ledger) write(id task.ID, change Change, save func(Change) (task.Task, error)) (task.Task, error) {
	var before standing
	var prompt string
	var refused error
	t, err := save(func(t *task.Task) (string, error) {
		before = standingOf(t)
		prompt, refused = change(t)
		return prompt, refused
	})
	switch {
	case refused != nil:
		return t, refused
	case err != nil:
		return t, fmt.Errorf("store task %s: %w", id, err)
	}
	l.announce(before, t, prompt != "")
	return t, nil
}

// announce tells the log, the queue and the feed of a change that is stored.
func (l *Ledger) announce(before standing, t task.Task, newPrompt bool) {
	newTurn := len(t.Attempts) > before.attempts
	if t.State != before.state || newTurn {
		logState(t)
	}
	if standingOf(&t).opinion != before.opinion {
		logOpinion(t)
	}
	if newPrompt {
		l.showPrompt(t)
	}
	queued := t.State == task.Queued && (newTurn || before.state != task.Queued)
	toCheck := t.State == task.Checking && before.state.Settled()
	if queued || toCheck {
		l.OnWaiting(t.ID)
	}
	l.Feed.TaskChanged(t.ID)
}

// showPrompt puts a waiting turn's prompt in the conversation. If that fails, it
// fails again when the attempt starts, and is reported then.
func (l *Ledger) showPrompt(t task.Task) {
	if transcript, err := l.OpenTranscript(t); err == nil {
		_ = transcript.Close()
	}
}

// Touch stores a task unchanged, so that readers take their next copy for the later one.
func (l *Ledger) Touch(id task.ID) { _, _ = l.Update(id, func(*task.Task) error { return nil }) }

// Warn adds warnings to a task's last attempt. A store that cannot be written is
// reported when the attempt settles.
func (l *Ledger) Warn(id task.ID, warnings []string) {
	if len(warnings) == 0 {
		return
	}
	_, _ = l.Update(id, func(t *task.Task) error {
		t.Last().Warnings = append(t.Last().Warnings, warnings...)
		return nil
	})
}
