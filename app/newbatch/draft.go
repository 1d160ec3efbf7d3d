package newbatch

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

const draftKey = "new-batch"

// draft is what the form holds, as it was typed.
type draft struct {
	Title string  `json:"title,omitempty"`
	Lines []*line `json:"lines,omitempty"`
	// Project is that of the lines which name none.
	Project task.ProjectID `json:"project,omitempty"`
	// Skipped are the parts of the lists that gave no line.
	Skipped  []api.SkippedItem `json:"skipped,omitempty"`
	Search   string            `json:"search,omitempty"`
	Start    string            `json:"start,omitempty"`
	Deadline string            `json:"deadline,omitempty"`
	Budget   task.Budget       `json:"budget,omitzero"`
	Base     string            `json:"base,omitempty"`
	Check    string            `json:"check,omitempty"`
	Attach   []string          `json:"attach,omitempty"`
	Plan     bool              `json:"plan,omitempty"`
	// Attended switches the autopilot off.
	Attended bool `json:"attended,omitempty"`
}

// line is a row of the table. The Problem of its item is what was wrong with it in its list.
type line struct {
	api.BatchItem
	Unticked bool `json:"unticked,omitempty"`
	// refusal is what the engine's last check said of it.
	refusal string
}

// wanted reports whether the line is to become a task.
func (l *line) wanted() bool { return !l.Unticked && strings.TrimSpace(l.Prompt) != "" }

func (l *line) problem() string {
	if l.Unticked {
		return ""
	}
	// No edit of the text mends this, or the task would go to the batch's project unnoticed.
	if l.Project != "" && l.Repo == "" {
		return "Drover cannot tell which project “" + task.OneLine(l.Project, 60) + "” is; choose one for this row."
	}
	return cmp.Or(l.Problem, l.refusal)
}

// edited takes back a line's problems, until the engine has checked it again.
func (l *line) edited() {
	l.Problem = ""
	l.refusal = ""
}

func savedDraft(s *session.Session) (d draft) {
	// No draft is an empty one.
	_ = json.Unmarshal([]byte(s.Draft(draftKey)), &d)
	return d
}

func (d *draft) keep(s *session.Session) {
	text, _ := json.Marshal(d)
	s.SetDraft(draftKey, string(text))
}

// items returns the lines that are to become tasks, and shares nothing with them.
func (d *draft) items() (items []api.BatchItem) {
	for _, l := range d.Lines {
		if l.wanted() {
			item := l.BatchItem
			item.After = slices.Clone(item.After)
			items = append(items, item)
		}
	}
	return items
}

// count returns how many lines are to become tasks, and how many of those have a problem.
func (d *draft) count() (wanted, troubled int) {
	for _, l := range d.Lines {
		if !l.wanted() {
			continue
		}
		wanted++
		if l.problem() != "" {
			troubled++
		}
	}
	return wanted, troubled
}

// lastNumber is above every number in use, so that a new line never takes the place of a removed one that another waits for.
func (d *draft) lastNumber() (last int) {
	for _, l := range d.Lines {
		last = max(last, l.Number)
		for _, number := range l.After {
			last = max(last, number)
		}
	}
	return last
}

// add appends the items of a list that the table does not have yet, and returns how many those are.
func (d *draft) add(list api.BatchList) (added int) {
	type sameWork struct {
		prompt, project, repo, model string
		agent                        task.AgentID
	}
	workOf := func(item api.BatchItem) sameWork {
		return sameWork{item.Prompt, item.Project, item.Repo, item.Model, item.Agent}
	}
	d.Lines = slices.DeleteFunc(d.Lines, func(l *line) bool { return strings.TrimSpace(l.Prompt) == "" })
	known := map[sameWork]int{}
	for _, l := range d.Lines {
		known[workOf(l.BatchItem)] = l.Number
	}
	offset := d.lastNumber()
	// had gives the line that stands for an item which the table has already.
	had := map[int]int{}
	for _, item := range list.Items {
		if number, found := known[workOf(item)]; found {
			had[item.Number] = number
		}
	}
	for _, item := range list.Items {
		if had[item.Number] != 0 {
			continue
		}
		item.Number += offset
		item.After = slices.Clone(item.After)
		for i, number := range item.After {
			item.After[i] = cmp.Or(had[number], number+offset)
		}
		// The engine makes the title anew, from the text as it is edited.
		item.Title = ""
		item.Line = 0
		d.Lines = append(d.Lines, &line{BatchItem: item})
		added++
	}
	if added > 0 {
		d.Title = cmp.Or(d.Title, list.Title)
		d.Skipped = append(d.Skipped, list.Skipped...)
	}
	return added
}
