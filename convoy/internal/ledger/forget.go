package ledger

import (
	"fmt"

	"drover/convoy/task"
)

// Forget deletes a task's records, and announces that to the feed with the tasks that referred to it.
func (l *Ledger) Forget(id task.ID) error {
	changed, err := l.Store.Forget(id)
	if err != nil {
		return fmt.Errorf("forget task %s: %w", id, err)
	}
	Log(id).Info("forgotten")
	for _, other := range append(changed, id) {
		l.Feed.TaskChanged(other)
	}
	return nil
}
