package webhook

import (
	"fmt"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Event is what a message is about.
type Event string

// The events.
const (
	NeedsYou  Event = "needs_you"
	NightDone Event = "night_done"
	Test      Event = "test"
)

// MostTasks is how many tasks a message names. With it, the text fits the 2,000 characters that Discord takes.
const MostTasks = 8

// Message is all that a webhook is told.
type Message struct {
	// ID is the same each time that one message is tried.
	ID    string
	Event Event
	// Project is the project's name.
	Project string
	Night   api.Night
	// Tasks are the first of those that have come to need the user, and More counts the rest.
	Tasks []Task
	More  int
}

// Task is a task that needs the user.
type Task struct {
	ID task.ID `json:"id"`
	// Title has its secrets masked.
	Title string `json:"title"`
	// Needs is one of Drover's own labels, never an agent's words.
	Needs string `json:"needs"`
}

type payload struct {
	ID      string    `json:"id"`
	Event   Event     `json:"event"`
	Project string    `json:"project"`
	Night   api.Night `json:"night"`
	Tasks   []Task    `json:"tasks,omitempty"`
	// Slack and ntfy show Text, and Discord shows Content.
	Text    string `json:"text"`
	Content string `json:"content"`
	// The rest asks Slack and Discord to format nothing, mention nobody and fetch no link.
	Markup      bool `json:"mrkdwn"`
	UnfurlLinks bool `json:"unfurl_links"`
	Mentions    struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
}

func (m Message) payload() payload {
	p := payload{ID: m.ID, Event: m.Event, Project: inert(m.Project), Night: m.Night}
	p.Night.Project = ""
	lines := []string{"Drover, " + p.Project + ": " + m.headline()}
	for _, t := range m.Tasks {
		t.Title = inert(t.Title)
		p.Tasks = append(p.Tasks, t)
		lines = append(lines, "• "+t.Title+" · "+t.Needs)
	}
	if m.More > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", m.More))
	}
	p.Text = strings.Join(lines, "\n")
	p.Content = p.Text
	return p
}

func (m Message) headline() string {
	switch needy := len(m.Tasks) + m.More; {
	case m.Event == Test:
		return "this is a test of the webhook."
	case m.Event == NightDone:
		return "the night is done. " + m.Night.Tally() + "."
	case needy == 1:
		return "1 task needs you."
	default:
		return fmt.Sprintf("%d tasks need you.", needy)
	}
}

// lookalikes replaces each character that a chat service reads as markup, a mention or a link.
// Escapes would not do, since each service has its own.
var lookalikes = strings.NewReplacer(
	"@", "＠", "#", "＃", "&", "＆", "<", "‹", ">", "›", "[", "［", "]", "］", "*", "∗", "_", "＿",
	"~", "～", "|", "∣", "`", "'", `\`, "＼", "$", "＄", ":", "꞉",
)

// inert makes a user's text one short line that is shown as it is.
func inert(text string) string { return lookalikes.Replace(task.OneLine(text, 80)) }
