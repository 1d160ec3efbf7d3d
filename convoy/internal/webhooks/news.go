package webhooks

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/night"
	"drover/convoy/task"
	"drover/convoy/webhook"
	"drover/store"
)

// news is what a webhook has yet to be told. It is worked out from the tasks and from what
// was told before, so there is no list of messages for a restart to lose or to send again.
type news struct {
	night api.Night
	// needy are the tasks with a need that is new, and told is the webhook's record once it has them.
	needy []task.Task
	told  map[task.ID]string
	// lastEnded is the end of the newest turn. done says that the night of that turn is done, and that this is new.
	lastEnded time.Time
	done      bool
}

func (n news) any() bool { return n.done || len(n.needy) > 0 }

func findNews(r *night.Reading, project task.ProjectID, hook store.Webhook) news {
	n := news{night: r.Of(project), told: map[task.ID]string{}}
	for _, t := range r.Tasks {
		if ledger.WorkspaceIn(t.Task, project) == nil {
			continue
		}
		if told := hook.Told[t.ID]; told != "" {
			n.told[t.ID] = told
		}
		// A subtask's failure is its parent's to deal with.
		forUser := t.Standing == night.NeedsYou && (t.Parent == "" || t.State == task.Waiting)
		if key := needKey(t.Task); forUser && key != n.told[t.ID] {
			n.needy = append(n.needy, t.Task)
			n.told[t.ID] = key
		}
		// Whoever stopped a turn knows that it has ended.
		if ended := t.Last().Ended; t.State != task.Stopped && ended.After(n.lastEnded) {
			n.lastEnded = ended
		}
	}
	n.done = n.night.Done && n.lastEnded.After(hook.Reported)
	return n
}

// needKey changes when a task comes to need something else. A question that outlasts its turn is the same need.
func needKey(t task.Task) string {
	verdict := t.Last().Verdict
	asks := t.State == task.Waiting || verdict != nil && verdict.Reason == task.Unanswered
	return fmt.Sprint(len(t.Attempts), t.Asked, asks)
}

// needs says what a task needs, in words that are Drover's own.
func needs(t task.Task) string {
	verdict := t.Last().Verdict
	switch {
	case t.State == task.Waiting || verdict == nil:
		return t.State.Label()
	case t.State == task.Ready:
		return "Cannot land as it is"
	}
	return cmp.Or(verdict.Reason.Label(), t.State.Label())
}

// messageID lets a receiver tell a second try of a message from a new one.
func messageID(project task.ProjectID, event webhook.Event, about string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, project, event, about)))
}
