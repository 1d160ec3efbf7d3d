package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"drover/convoy/task"
)

// UsageQuery selects the days of a usage report.
type UsageQuery struct {
	// Days counts back from today, which is the first; 0 means all history.
	Days int
	// Zone is where days begin and end; nil means the caller's own.
	Zone *time.Location
}

// UsageSum adds up attempts. Each field of Usage sums what was reported, and is
// nil if nothing was: so it is a lower bound unless the counts below are 0.
type UsageSum struct {
	task.Usage
	Attempts int `json:"attempts"`
	// Of those, Unreported reported nothing at all. WithoutTokens and WithoutCost
	// lack that part, and include them.
	Unreported    int `json:"unreported"`
	WithoutTokens int `json:"without_tokens"`
	WithoutCost   int `json:"without_cost"`
}

// Plus returns the sum of two sums, as for a chart of one bar a day.
func (s UsageSum) Plus(t UsageSum) UsageSum {
	return UsageSum{
		Usage: s.Usage.Plus(t.Usage), Attempts: s.Attempts + t.Attempts, Unreported: s.Unreported + t.Unreported,
		WithoutTokens: s.WithoutTokens + t.WithoutTokens, WithoutCost: s.WithoutCost + t.WithoutCost,
	}
}

func sumOfOne(u task.Usage) UsageSum {
	sum := UsageSum{Usage: u, Attempts: 1}
	if u == (task.Usage{}) {
		sum.Unreported = 1
	}
	if u.Input == nil && u.Output == nil {
		sum.WithoutTokens = 1
	}
	if u.CostUSD == nil {
		sum.WithoutCost = 1
	}
	return sum
}

// UsageRow is what one agent used on one project in one day.
type UsageRow struct {
	// Day is as 2026-12-31. An attempt counts on the day that it ended.
	Day     string         `json:"day"`
	Agent   task.AgentID   `json:"agent"`
	Project task.ProjectID `json:"project"`
	// ProjectName and Repo outlast the project's removal.
	ProjectName string `json:"project_name"`
	Repo        string `json:"repo"`
	UsageSum
}

// UsageReport is what the attempts of a run of days used.
type UsageReport struct {
	// From and To are the first and the last day covered, with or without rows.
	From string `json:"from"`
	To   string `json:"to"`
	// Rows are in order of day, agent and repository.
	Rows  []UsageRow `json:"rows"`
	Total UsageSum   `json:"total"`
}

// maxDays is longer than any history.
const maxDays = 36500

// Usage reports on every attempt whose agent started, of closed tasks too.
func (c *Client) Usage(ctx context.Context, q UsageQuery) (UsageReport, error) {
	if q.Days < 0 {
		return UsageReport{}, task.Refuse(task.CodeInvalid, "The number of days cannot be negative; give one such as 30.")
	}
	now := time.Now().In(cmp.Or(q.Zone, time.Local))
	query := url.Values{}
	if q.Days > 0 {
		// A day early, since a change of the clocks can move or skip midnight.
		query.Set("since", strconv.FormatInt(now.AddDate(0, 0, -min(q.Days, maxDays)-1).Unix(), 10))
	}
	spends, err := get[[]task.Spend](ctx, c, "usage", query)
	return reportUsage(spends, now, q.Days), err
}

// reportUsage runs in the client, because a system's own zone has no name that
// could be sent to the engine.
func reportUsage(spends []task.Spend, now time.Time, days int) UsageReport {
	report := UsageReport{To: now.Format(time.DateOnly), Rows: []UsageRow{}}
	if days > 0 {
		report.From = time.Date(now.Year(), now.Month(), now.Day()+1-min(days, maxDays), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	rowOf := map[UsageRow]int{}
	for _, spend := range spends {
		key := UsageRow{
			Day: spend.At.In(now.Location()).Format(time.DateOnly), Agent: spend.Agent,
			Project: spend.Project, ProjectName: task.ProjectName(spend.Repo), Repo: spend.Repo,
		}
		if key.Day < report.From {
			continue
		}
		at, known := rowOf[key]
		if !known {
			at = len(report.Rows)
			rowOf[key] = len(report.Rows)
			report.Rows = append(report.Rows, key)
		}
		one := sumOfOne(spend.Usage)
		report.Rows[at].UsageSum = report.Rows[at].Plus(one)
		report.Total = report.Total.Plus(one)
		report.To = max(report.To, key.Day)
	}
	slices.SortFunc(report.Rows, func(a, b UsageRow) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Repo, b.Repo))
	})
	if len(report.Rows) > 0 {
		report.From = cmp.Or(report.From, report.Rows[0].Day)
	}
	report.From = cmp.Or(report.From, report.To)
	return report
}

// CSV returns the rows under a header, as `drover usage --csv` prints them. An
// unknown number is an empty cell, and no cell can pass for a formula.
func (r UsageReport) CSV() []byte {
	records := [][]string{{
		"day", "agent", "project", "repo", "attempts", "input", "output", "cached", "cost_usd", "unreported", "without_tokens", "without_cost",
	}}
	for _, row := range r.Rows {
		cost := ""
		if row.CostUSD != nil {
			cost = strconv.FormatFloat(math.Round(*row.CostUSD*1e8)/1e8, 'f', -1, 64)
		}
		records = append(records, []string{
			row.Day, textCell(string(row.Agent)), textCell(row.ProjectName), textCell(row.Repo), strconv.Itoa(row.Attempts),
			countCell(row.Input), countCell(row.Output), countCell(row.Cached), cost,
			strconv.Itoa(row.Unreported), strconv.Itoa(row.WithoutTokens), strconv.Itoa(row.WithoutCost),
		})
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(records) // A buffer cannot fail.
	return out.Bytes()
}

func countCell(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}

// textCell puts an apostrophe before whatever a spreadsheet would evaluate,
// after a semicolon too: in many countries that is where cells are split.
func textCell(text string) string {
	parts := strings.Split(task.OneLine(text, 4096), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
