package claude

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

type limitEvent struct {
	Info struct {
		window
		Status  string            `json:"status"`
		Type    string            `json:"rateLimitType"`
		Windows map[string]window `json:"unifiedWindows"`
	} `json:"rate_limit_info"`
}

type window struct {
	// Used runs from 0 to 1.
	Used     *float64 `json:"utilization"`
	ResetsAt int64    `json:"resetsAt"`
}

var windowNames = map[string]task.Limit{
	"five_hour":        {Group: "All models", Window: "5h"},
	"seven_day":        {Group: "All models", Window: "weekly"},
	"seven_day_opus":   {Group: "Opus", Window: "weekly"},
	"seven_day_sonnet": {Group: "Sonnet", Window: "weekly"},
}

// limitedFamilies holds the allowances that cover one family of models. Any other covers them all.
var limitedFamilies = map[string]string{"seven_day_opus": "opus", "seven_day_sonnet": "sonnet"}

func (d *decoder) limits(line []byte, out *agents.Output) {
	var event limitEvent
	if !out.Parse(line, &event) {
		return
	}
	d.reportPlan(out)
	info := event.Info
	if info.Status == "rejected" {
		info.Used = new(1.0)
		d.resetsAt = info.limit(info.Type).ResetsAt
		d.limitScope = task.LimitScope{Family: limitedFamilies[info.Type]}
	}
	for _, name := range slices.Sorted(maps.Keys(info.Windows)) {
		out.Limit(info.Windows[name].limit(name))
	}
	if _, listed := info.Windows[info.Type]; info.Type != "" && (!listed || info.Used != nil) {
		out.Limit(info.limit(info.Type))
	}
}

func (w window) limit(name string) task.Limit {
	limit := cmp.Or(windowNames[name], task.Limit{Group: "Plan", Window: task.OneLine(name, 40)})
	if w.Used != nil {
		limit.LeftPercent = new(max(0, 100-100**w.Used))
	}
	if w.ResetsAt > 0 {
		limit.ResetsAt = time.Unix(w.ResetsAt, 0).UTC()
	}
	return limit
}
