package usagepage

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// measure is one thing to count.
type measure struct {
	name string
	// of returns nil when no attempt reported it.
	of func(api.UsageSum) *float64
	// without counts the attempts that did not.
	without func(api.UsageSum) int
	words   func(float64) string
	// leastScale is the smallest top of a chart whose half can still be written.
	leastScale float64
}

var (
	tokens = measure{
		name: "Tokens", leastScale: 2,
		of: func(s api.UsageSum) *float64 {
			if s.Input == nil && s.Output == nil {
				return nil
			}
			return new(float64(*cmp.Or(s.Input, new(int64)) + *cmp.Or(s.Output, new(int64))))
		},
		without: func(s api.UsageSum) int { return s.WithoutTokens },
		words:   func(n float64) string { return task.Tokens(new(int64(n))) },
	}
	cost = measure{
		name: "Reported cost", leastScale: 0.02,
		of:      func(s api.UsageSum) *float64 { return s.CostUSD },
		without: func(s api.UsageSum) int { return s.WithoutCost },
		words:   func(usd float64) string { return task.Cost(&usd) },
	}
)

// amount is what is known of a sum, for the length of a bar.
func (m measure) amount(sum api.UsageSum) float64 { return *cmp.Or(m.of(sum), new(float64)) }

// say returns a sum in words. One that lacks some attempts is only a lower bound.
func (m measure) say(sum api.UsageSum) string {
	switch {
	case m.of(sum) == nil:
		return "unknown"
	case m.without(sum) > 0:
		return m.words(m.amount(sum)) + "+"
	}
	return m.words(m.amount(sum))
}

// share is the usage of one day, agent or project.
type share struct {
	// key tells shares apart, and name is what the user reads.
	key, name string
	api.UsageSum
}

// maxBars is how many days a chart shows one by one. A longer history is shown in weeks, or in several.
const maxBars = 92

// byDay returns a share for each day of a report, with or without work, and how many days each one covers.
func byDay(report api.UsageReport) (shares []share, span int) {
	day := func(text string) time.Time {
		t, _ := time.Parse(time.DateOnly, text)
		return t
	}
	first := day(report.From)
	last := day(report.To)
	since := func(t time.Time) int { return int(t.Sub(first).Hours() / 24) }
	span = 1
	if since(last) >= maxBars {
		span = 7 * (since(last)/(7*maxBars) + 1)
	}
	for at := first; !at.After(last); at = at.AddDate(0, 0, span) {
		s := share{key: at.Format("2 Jan"), name: at.Format("Mon 2 Jan")}
		if span > 1 {
			s.key = at.Format("2 Jan 2006")
			s.name = fmt.Sprintf("%d days from %s", min(span, since(last)-since(at)+1), s.key)
		}
		shares = append(shares, s)
	}
	for _, row := range report.Rows {
		s := &shares[since(day(row.Day))/span]
		s.UsageSum = s.Plus(row.UsageSum)
	}
	return shares, span
}

// grouped adds up rows by what of says of each, most tokens first.
func grouped(rows []api.UsageRow, of func(api.UsageRow) (key, name string)) (shares []share) {
	for _, row := range rows {
		key, name := of(row)
		at := slices.IndexFunc(shares, func(s share) bool { return s.key == key })
		if at < 0 {
			at = len(shares)
			shares = append(shares, share{key: key, name: name})
		}
		shares[at].UsageSum = shares[at].Plus(row.UsageSum)
	}
	slices.SortFunc(shares, func(a, b share) int {
		return cmp.Or(cmp.Compare(tokens.amount(b.UsageSum), tokens.amount(a.UsageSum)), cmp.Compare(a.name, b.name))
	})
	return shares
}

// narrowed keeps the rows of one agent and one repository. An empty one stands for all.
func narrowed(report api.UsageReport, agent task.AgentID, repo string) api.UsageReport {
	rows := report.Rows
	report.Rows = nil
	report.Total = api.UsageSum{}
	for _, row := range rows {
		if (agent == "" || row.Agent == agent) && (repo == "" || row.Repo == repo) {
			report.Rows = append(report.Rows, row)
			report.Total = report.Total.Plus(row.UsageSum)
		}
	}
	return report
}
