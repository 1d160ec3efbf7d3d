package describe

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// PrintConvoy prints a convoy's results side by side.
func PrintConvoy(w io.Writer, d api.ConvoyDetail) {
	cli.Say(w, "Convoy %s  %s · %s", d.ID, d.Title, d.Progress)
	rows := [][]string{{"TASK", "PROJECT", "AGENT", "VERDICT", "CHECKS", "CHANGES", "TIME", "COST", "PATCH"}}
	var remarks, patches []string
	sharing := map[string]int{}
	for _, r := range d.Results {
		t := r.Task
		patch := task.Clip(r.Patch, 8)
		if r.Reviewed {
			patch += " reviewed"
		}
		checks := "-"
		changes := "-"
		took := "-"
		cost := "-"
		if r.Seconds > 0 {
			changes = Stat(t.Stat)
			took = (time.Duration(r.Seconds+0.5) * time.Second).String()
			cost = r.CostInColumn()
			if !t.State.Active() {
				checks = t.Checks.LabelInColumn()
			}
		}
		rows = append(rows, []string{string(t.ID), task.ProjectName(t.Repo), AgentAndModel(t), Headline(t), checks, changes, took, cost, patch})
		if t.Reason != "" || r.Problem != "" {
			remarks = append(remarks, fmt.Sprintf("%s: %s", t.ID, cmp.Or(r.Problem, t.Detail)))
		}
		sharing[r.Patch]++
		if r.Patch != "" && sharing[r.Patch] == 2 {
			patches = append(patches, r.Patch)
		}
	}
	cli.Table(w, rows)
	for _, patch := range patches {
		remarks = append(remarks, fmt.Sprintf("%d tasks have the same patch, %.8s.", sharing[patch], patch))
	}
	for _, s := range d.Skipped {
		remarks = append(remarks, fmt.Sprintf("Left out %s: %s", strings.TrimSpace(s.Repo+" "+string(s.Agent)), s.Problem))
	}
	for _, remark := range remarks {
		cli.Say(w, "%s", remark)
	}
}

// NextConvoyCommand suggests what to run next for a convoy, or returns "".
func NextConvoyCommand(d api.ConvoyDetail) string {
	at := slices.IndexFunc(d.Results, func(r api.Result) bool { return r.Task.State == task.Ready && r.Patch != "" })
	switch p := d.Progress; {
	case d.Held() && d.Results[0].Task.State == task.Ready:
		return fmt.Sprintf("drover diff %s, then drover convoy release %s", d.Canary, d.ID)
	case p.Working > 0:
		return "drover convoy wait " + string(d.ID)
	case slices.ContainsFunc(d.Results, func(r api.Result) bool { return r.Task.Plan != nil }):
		return "drover plan show TASK, then drover plan approve TASK"
	case d.Race && p.Ready+p.Failed > 1 && at >= 0:
		return fmt.Sprintf("drover diff TASK, then drover convoy keep %s TASK", d.ID)
	case at >= 0:
		return fmt.Sprintf("drover diff %s, then drover convoy merge %s --patch %.8s", d.Results[at].Task.ID, d.ID, d.Results[at].Patch)
	case p.Failed > 0:
		return "drover convoy retry " + string(d.ID)
	}
	return ""
}

// PrintPreflight prints where each task of a convoy would start.
func PrintPreflight(w io.Writer, p api.Preflight) {
	rows := [][]string{{"REPOSITORY", "AGENT", "BASE", "STATE"}}
	for _, t := range p.Tasks {
		base := fmt.Sprintf("%s %.7s", t.Base.Name, t.Base.Commit)
		state := cmp.Or(strings.Join(t.Notes, " "), "Clean")
		if t.Problem != "" {
			base = ""
			state = "Left out: " + t.Problem
		}
		rows = append(rows, []string{t.Repo, strings.TrimSpace(string(t.Agent) + " " + t.Model), base, state})
	}
	cli.Table(w, rows)
	if n := p.OnAutopilot(); n > 0 {
		cli.Say(w, "The autopilot is on for %s.", task.Count(n, "task"))
	}
	for _, executable := range p.Frozen.Executables {
		cli.Say(w, "%s is %s %s", executable.Agent, executable.Path, executable.Version)
	}
}
