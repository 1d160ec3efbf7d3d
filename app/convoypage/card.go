package convoypage

import (
	"strings"
	"time"

	"drover/app/kit"
	"drover/app/taskpane/words"
	"drover/convoy/api"
	"drover/convoy/task"
)

// card is one convoy in the list. It outlasts a reading, and so keeps the keyboard.
type card struct {
	kit.Card
	title, facts *kit.Label
	meter        *kit.Meter
	status       *kit.Status
}

func newCard(open func()) *card {
	c := &card{title: kit.NewLabel("", kit.Subtitle), facts: kit.NewLabel("", kit.Secondary), meter: kit.NewMeter(0), status: kit.NewStatus(kit.MarkIdle, "")}
	c.Card = kit.NewCard(kit.Row(16,
		kit.Grow(kit.Column(2, c.title, c.facts)), kit.Width(120, c.meter), kit.Width(152, c.status), kit.NewButton("Open", kit.Plain, open)))
	return c
}

func (c *card) show(convoy api.Convoy, now time.Time) {
	c.title.Text = convoy.Title
	c.facts.Text = strings.Join([]string{kind(convoy), convoy.Progress.String(), words.Moment(convoy.Created, now)}, " · ")
	c.status.Set(standing(convoy))
	showProgress(c.meter, convoy)
}

// showProgress fills a meter as tasks finish, and puts it away once all have.
func showProgress(meter *kit.Meter, c api.Convoy) {
	meter.Share = float32(c.Progress.Finished()) / float32(max(1, len(c.Members)))
	meter.Hidden = c.Progress.Working+c.Progress.Queued == 0
}

func kind(c api.Convoy) string {
	if c.Race {
		return "Race of " + task.Count(len(c.Members), "agent")
	}
	return "Convoy of " + task.Count(len(c.Members), "task")
}

func standing(c api.Convoy) (kit.Mark, string) {
	switch p := c.Progress; {
	case p.Working > 0:
		return kit.MarkWorking, "Working"
	case c.Held() && p.Queued > 0 && p.Finished() > 0:
		return kit.MarkCaution, "Canary to approve"
	case p.Queued > 0:
		return kit.MarkIdle, "Queued"
	case p.Failed > 0:
		return kit.MarkCaution, "Needs attention"
	case p.Ready > 0:
		return kit.StateMark(task.Ready), "Ready for review"
	}
	return kit.StateMark(task.Merged), "Done"
}
