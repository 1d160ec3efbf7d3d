package agentspage

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// lowQuota is the percentage left under which a meter warns.
const lowQuota = 15

// quota shows the allowances of an agent's own sign-in. A named account has no plan, and so none.
type quota struct {
	*fyne.Container
	frame
	id      task.AgentID
	loading session.Latest
	// current says that the CLI was asked since the page came into view, and since its last check.
	current bool
	// asked says that it ever was.
	asked bool
	known api.Quota
	// again outlasts each showing, and so keeps the keyboard.
	again *kit.Button
}

func newQuota(f frame, id task.AgentID) *quota {
	q := &quota{Container: kit.Column(0), frame: f, id: id}
	q.again = kit.NewButton("", kit.Link, func() {
		q.load(true)
		q.refresh()
	})
	q.Hide()
	return q
}

// follow asks only while someone looks, since asking may start the CLI.
func (q *quota) follow(agent api.Agent, inView bool) {
	switch usable := agent.Status == task.AgentAvailable && !agent.Scripted; {
	case !usable || !inView:
		q.loading.Cancel()
		q.current = false
		q.Hidden = q.Hidden || !usable
	case agent.Notice != "" && !q.asked:
		// Until the user knows the terms of this sign-in, only a click uses it.
		q.show()
	case !q.current:
		q.load(false)
	}
}

func (q *quota) load(anew bool) {
	q.current = true
	q.asked = true
	session.Call(q.session, &q.loading, func(ctx context.Context, c *api.Client) (api.Quota, error) {
		return c.Quota(ctx, q.id, api.Inquiry{Refresh: anew})
	}, func(known api.Quota, err error) {
		q.known = known
		if err != nil {
			q.known.Note = err.Error()
		}
		q.show()
		q.refresh()
	})
	q.show()
}

func (q *quota) show() {
	asks := q.session.Agent(q.id).Abilities.Quota
	now := q.session.Now()
	meters := kit.Flow(4)
	for _, limit := range q.known.Limits {
		meters.Add(kit.Pad(newMeter(limit, now), 0, 20, 0, 0))
	}
	q.again.Text = "Refresh"
	q.again.Hidden = !asks
	q.again.SetDisabled("")
	state := "Quota unknown"
	switch {
	case asks && q.loading.Busy():
		state = "Asking for the quota…"
		q.again.SetDisabled(state)
	case !q.asked:
		state = "CLI sign-in ·"
		q.again.Text = "Ask for its quota"
	case len(q.known.Limits) > 0 && q.known.Source == api.QuotaTurn:
		state = "CLI sign-in, as a turn reported " + moment(q.known.Seen, now)
	case len(q.known.Limits) > 0:
		state = "CLI sign-in, asked " + moment(q.known.Seen, now)
	}
	meters.Add(onRow(kit.Row(4, kit.NewWord(state, kit.Secondary), q.again)))
	note := kit.NewParagraph(q.known.Note, kit.Secondary)
	note.MaxLines = 3
	note.Hidden = q.known.Note == "" || q.loading.Busy()
	q.Objects = []fyne.CanvasObject{meters, note}
	q.Hidden = !asks && len(q.known.Limits) == 0
}

// newMeter draws no bar for a share that is unknown, which an empty one would show as 0.
func newMeter(limit task.Limit, now time.Time) fyne.CanvasObject {
	name := slices.DeleteFunc([]string{limit.Group, limit.Window}, func(part string) bool { return part == "" })
	row := kit.Row(8, kit.NewWord(strings.Join(name, ", "), kit.Secondary.In(theme.Text)))
	left := "unknown"
	over := !limit.ResetsAt.IsZero() && limit.ResetsAt.Before(now)
	if percent := limit.LeftPercent; percent != nil && !over {
		bar := kit.NewMeter(float32(*percent / 100))
		left = fmt.Sprintf("%.0f%% left", math.Floor(*percent))
		if *percent < lowQuota {
			bar.Color = theme.Warning
		}
		if *percent > 0 && *percent < 1 {
			left = "under 1% left"
		}
		row.Add(kit.Width(120, bar))
	}
	switch {
	case over:
		left += " · was reset " + moment(limit.ResetsAt, now)
	case !limit.ResetsAt.IsZero():
		left += " · resets " + moment(limit.ResetsAt, now)
	}
	row.Add(kit.NewWord(left, kit.Secondary))
	return onRow(row)
}

// moment returns a local time as "at 14:00", "Monday 14:00" or "3 Feb".
func moment(t, now time.Time) string {
	t = t.Local()
	now = now.Local()
	switch {
	case t.Format(time.DateOnly) == now.Format(time.DateOnly):
		return t.Format("at 15:04")
	case t.Sub(now).Abs() < 6*24*time.Hour:
		return t.Format("Monday 15:04")
	}
	return t.Format("2 Jan")
}
