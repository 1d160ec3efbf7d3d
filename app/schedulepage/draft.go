package schedulepage

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

const draftKey = "schedule"

// draft is what the editor holds, as it was typed.
type draft struct {
	// ID is empty for a new schedule.
	ID   string    `json:"id"`
	Plan task.Plan `json:"plan"`
	// Preset has no cadence while the plan's own cron rule is used.
	Preset  task.Preset `json:"preset"`
	Check   string      `json:"check"`
	Limit   string      `json:"limit"`
	Tokens  string      `json:"tokens"`
	Dollars string      `json:"dollars"`
}

func newDraft(s *session.Session) draft {
	d := draft{Preset: task.Preset{Cadence: task.Daily, At: "07:00"}, Plan: task.Plan{FileUnchanged: true}}
	if project, known := s.Project(s.State().Project); known {
		d.Plan.Repos = []string{project.Path}
	} else if len(s.Projects()) > 0 {
		d.Plan.Repos = []string{s.Projects()[0].Path}
	}
	return d
}

func draftOf(s api.Schedule) draft {
	figure := func(n float64) string {
		if n == 0 {
			return ""
		}
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	d := draft{ID: s.ID, Plan: s.Plan, Limit: figure(float64(s.Limit)), Tokens: figure(float64(s.Budget.Tokens)), Dollars: figure(s.Budget.CostUSD)}
	d.Plan.Repos = slices.Clone(s.Repos)
	d.Plan.Agents = slices.Clone(s.Agents)
	if preset, plain := task.PresetOf(s.Cron); plain {
		d.Preset = preset
	}
	// The editor shows the first check, and keeps the rest.
	if len(s.Checks) > 0 {
		d.Check = s.Checks[0]
		d.Plan.Checks = s.Checks[1:]
	}
	return d
}

func savedDraft(s *session.Session) (d draft, typed bool) {
	err := json.Unmarshal([]byte(s.Draft(draftKey)), &d)
	return d, err == nil
}

func (d draft) keep(s *session.Session) {
	text, _ := json.Marshal(d)
	s.SetDraft(draftKey, string(text))
}

func (d draft) cron() (string, error) {
	if d.Preset.Cadence == "" {
		return d.Plan.Cron, nil
	}
	return d.Preset.Cron()
}

// plan returns the draft as the engine takes it, sharing nothing that the editor changes.
func (d draft) plan() (task.Plan, error) {
	p := d.Plan
	p.Repos = slices.Clone(p.Repos)
	p.Agents = slices.Clone(p.Agents)
	var err error
	p.Cron, err = d.cron()
	number := func(text, name, example string, whole bool) float64 {
		text = strings.Trim(text, " $")
		if text == "" {
			return 0
		}
		n, bad := strconv.ParseFloat(text, 64)
		if bad != nil || !(n >= 0 && n < 1e15) || whole && n != float64(int64(n)) {
			err = task.Refuse(task.CodeInvalid, "The %s must be a number such as %s, or empty for none.", name, example)
		}
		return n
	}
	p.Limit = int(number(d.Limit, "limit", "4", true))
	p.Budget = task.Budget{Tokens: int64(number(d.Tokens, "budget in tokens", "500000", true)), CostUSD: number(d.Dollars, "budget in dollars", "12.50", false)}
	if strings.TrimSpace(d.Check) != "" {
		p.Checks = append([]string{d.Check}, p.Checks...)
	}
	return p, err
}
