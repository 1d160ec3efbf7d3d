package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"drover/convoy/task"
)

type githubRun struct {
	ID               int64
	Name, Conclusion string
	URL              string    `json:"html_url"`
	Started          time.Time `json:"started_at"`
	Output           struct{ Title, Summary string }
	App              struct{ Slug string }
	Suite            struct{ ID int64 } `json:"check_suite"`
}

func (r githubRun) isAction() bool { return r.App.Slug == "github-actions" }

// workflowRun is one run of a workflow of GitHub Actions. Its jobs are the check runs of one suite.
type workflowRun struct {
	Suite    int64 `json:"check_suite_id"`
	Workflow int64 `json:"workflow_id"`
	Event    string
}

// readChecks reads both of GitHub's kinds: check runs, and the older statuses. A token may have access to only one.
func (g github) readChecks(ctx context.Context, repo, head string) ([]task.RemoteCheck, error) {
	checks, runsErr := g.readRuns(ctx, repo, head)
	statuses, err := pages[struct {
		Statuses []struct {
			Context, State, Description string
			URL                         string `json:"target_url"`
		}
	}](ctx, g.tool, repo+"/commits/"+url.PathEscape(head)+"/status")
	for _, page := range statuses {
		for _, status := range page.Statuses {
			checks = append(checks, task.RemoteCheck{Name: status.Context, Result: githubResult(status.State), URL: status.URL, Summary: status.Description})
		}
	}
	return checks, cmp.Or(runsErr, err)
}

func (g github) readRuns(ctx context.Context, repo, head string) (checks []task.RemoteCheck, err error) {
	all, err := pages[struct {
		Runs []githubRun `json:"check_runs"`
	}](ctx, g.tool, repo+"/commits/"+url.PathEscape(head)+"/check-runs")
	var runs []githubRun
	for _, page := range all {
		runs = append(runs, page.Runs...)
	}
	current := newestRuns(runs, nil)
	// Only their workflows tell a second run of a job from another job of the same name.
	inDoubt := len(current) < len(runs) || slices.ContainsFunc(runs, func(r githubRun) bool { return r.Conclusion == "cancelled" })
	if inDoubt && slices.ContainsFunc(runs, githubRun.isAction) {
		var workflows map[int64]workflowRun
		workflows, err = g.readWorkflows(ctx, repo, head)
		current = newestRuns(runs, workflows)
	}
	for _, run := range current {
		check := task.RemoteCheck{Name: run.Name, Result: githubResult(run.Conclusion), URL: run.URL, Summary: strings.TrimSpace(run.Output.Title + "\n" + run.Output.Summary)}
		if run.isAction() {
			check.Log = fmt.Sprintf("%s/actions/jobs/%d/logs", repo, run.ID)
		}
		checks = append(checks, check)
	}
	return checks, err
}

// readWorkflows returns the workflow runs of a commit by their suite.
func (g github) readWorkflows(ctx context.Context, repo, head string) (map[int64]workflowRun, error) {
	all, err := pages[struct {
		Runs []workflowRun `json:"workflow_runs"`
	}](ctx, g.tool, repo+"/actions/runs?head_sha="+url.QueryEscape(head))
	bySuite := map[int64]workflowRun{}
	for _, page := range all {
		for _, run := range page.Runs {
			bySuite[run.Suite] = run
		}
	}
	return bySuite, unlessAbsent(err)
}

// newestRuns keeps the last run of each check. It also drops the cancelled jobs of a
// workflow that has run again, since those may have had other names.
func newestRuns(runs []githubRun, workflows map[int64]workflowRun) []githubRun {
	type check struct {
		app, name, event string
		workflow         int64
	}
	checkOf := func(r githubRun) check {
		w := workflows[r.Suite.ID]
		return check{r.App.Slug, r.Name, w.Event, w.Workflow}
	}
	lastSuite := map[int64]int64{}
	for _, w := range workflows {
		lastSuite[w.Workflow] = max(lastSuite[w.Workflow], w.Suite)
	}
	newest := map[check]githubRun{}
	for _, run := range runs {
		if other, seen := newest[checkOf(run)]; !seen || run.isAfter(other) {
			newest[checkOf(run)] = run
		}
	}
	return slices.DeleteFunc(slices.Clone(runs), func(run githubRun) bool {
		replaced := run.Conclusion == "cancelled" && run.Suite.ID < lastSuite[checkOf(run).workflow]
		return replaced || newest[checkOf(run)].ID != run.ID
	})
}

// isAfter goes by the ids while a run is queued, and so has no start.
func (r githubRun) isAfter(other githubRun) bool {
	if r.Started.IsZero() || other.Started.IsZero() || r.Started.Equal(other.Started) {
		return r.ID > other.ID
	}
	return r.Started.After(other.Started)
}

func githubResult(word string) task.RemoteResult {
	switch word {
	case "success":
		return task.RemotePassed
	case "", "pending":
		return task.RemotePending
	case "neutral", "skipped":
		return task.RemoteSkipped
	case "cancelled", "stale":
		return task.RemoteCancelled
	}
	return task.RemoteFailed
}
