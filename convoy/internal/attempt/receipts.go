package attempt

import (
	"slices"

	"drover/convoy/task"
)

// receiptKeeper returns a function that marks as delivered what the events of
// a task's last attempt prove to have arrived.
func (s *Service) receiptKeeper(t task.Task) func([]task.Event) error {
	awaited := slices.ContainsFunc(t.Receipts, func(r task.Receipt) bool { return r.Attempt == t.Last().Number && r.Steer == "" })
	return func(events []task.Event) error {
		for _, event := range events {
			steer := ""
			switch {
			case event.Kind == task.EventDelivered && event.Key != "":
				steer = event.Key
			case awaited && answers(event):
				awaited = false
			default:
				continue
			}
			if _, err := s.Ledger.Update(t.ID, func(t *task.Task) error { t.Deliver(steer); return nil }); err != nil {
				return err
			}
		}
		return nil
	}
}

// answers reports whether an event is the model's own work, which only a prompt that arrived can cause.
func answers(event task.Event) bool {
	return slices.Contains([]task.EventKind{task.EventText, task.EventThinking, task.EventTool, task.EventFinal}, event.Kind)
}
