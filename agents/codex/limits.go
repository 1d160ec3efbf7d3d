package codex

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

// allowance is one of a plan's limits, which has up to two windows.
type allowance struct {
	ID   string `json:"limitId"`
	Name string `json:"limitName"`
	// Plan is set only for a ChatGPT sign-in.
	Plan      string  `json:"planType"`
	Primary   *window `json:"primary"`
	Secondary *window `json:"secondary"`
}

type window struct {
	Used     *float64 `json:"usedPercent"`
	Minutes  int64    `json:"windowDurationMins"`
	ResetsAt int64    `json:"resetsAt"`
}

type limitsReport struct {
	Main allowance            `json:"rateLimits"`
	ByID map[string]allowance `json:"rateLimitsByLimitId"`
}

func (r limitsReport) limits() []task.Limit {
	limits := r.Main.limits()
	for _, id := range slices.Sorted(maps.Keys(r.ByID)) {
		if id != cmp.Or(r.Main.ID, mainLimit) {
			limits = append(limits, r.ByID[id].limits()...)
		}
	}
	return limits
}

const (
	mainLimit = "codex"
	allModels = "All models"
)

func (a allowance) limits() []task.Limit {
	group := cmp.Or(a.Name, a.ID, mainLimit)
	if group == mainLimit {
		group = allModels
	}
	var limits []task.Limit
	for i, w := range []*window{a.Primary, a.Secondary} {
		if w == nil {
			continue
		}
		limit := task.Limit{Group: task.OneLine(group, 60), Window: cmp.Or(w.period(), []string{"primary", "secondary"}[i])}
		if w.Used != nil {
			limit.LeftPercent = new(min(100, max(0, 100-*w.Used)))
		}
		if w.ResetsAt > 0 {
			limit.ResetsAt = time.Unix(w.ResetsAt, 0).UTC()
		}
		limits = append(limits, limit)
	}
	return limits
}

func (w window) period() string {
	const hour, week = 60, 7 * 24 * 60
	switch {
	case w.Minutes <= 0:
		return ""
	case w.Minutes == week:
		return "weekly"
	case w.Minutes%hour == 0:
		return fmt.Sprintf("%dh", w.Minutes/hour)
	default:
		return fmt.Sprintf("%dm", w.Minutes)
	}
}

func (d *decoder) limits(params []byte, out *agents.Output) {
	var report limitsReport
	if !out.Parse(params, &report) {
		return
	}
	if report.Main.Plan != "" && !d.turn.Payer.Known() {
		out.PaidBy(task.Payer{Kind: task.PayerSubscription})
	}
	for _, limit := range report.limits() {
		out.Limit(limit)
		if limit.LeftPercent == nil || *limit.LeftPercent > 0 {
			continue
		}
		var scope task.LimitScope
		if limit.Group != allModels {
			scope.Model = limit.Group
		}
		if !limit.ResetsAt.Before(d.spent[scope]) {
			d.spent[scope] = limit.ResetsAt
		}
	}
}

// spentLimit returns the allowance that stopped the turn, and when it returns. An
// allowance other than the main one is named after its model.
func (d *decoder) spentLimit() (task.LimitScope, time.Time) {
	var whole task.LimitScope
	if _, spent := d.spent[whole]; spent || len(d.spent) == 0 {
		return whole, d.spent[whole]
	}
	scopes := slices.SortedFunc(maps.Keys(d.spent), func(a, b task.LimitScope) int { return cmp.Compare(a.Model, b.Model) })
	at := slices.IndexFunc(scopes, func(s task.LimitScope) bool { return s.Names(d.turn.Model) })
	scope := scopes[max(at, 0)]
	return scope, d.spent[scope]
}
