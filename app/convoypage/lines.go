package convoypage

import (
	"fmt"
	"slices"

	"drover/app/taskpane/words"
	"drover/convoy/api"
	"drover/convoy/task"
)

// line is a row of the table: a heading over some results, one result, or a repository that was left out.
type line struct {
	heading string
	// same says that the results under a heading have one patch.
	same    bool
	results []*api.Result
	skipped *task.Skipped
}

// remark is what a step said of a task. It stands until the task moves on.
type remark struct {
	text     string
	refused  bool
	state    task.State
	attempts int
}

// arrange puts each set of equal patches under a heading, the largest first. A race keeps its order.
func arrange(c api.ConvoyDetail) (lines []line) {
	var sets [][]*api.Result
	for i := range c.Results {
		result := &c.Results[i]
		if at := slices.IndexFunc(sets, func(set []*api.Result) bool { return set[0].Patch == result.Patch }); at >= 0 && result.Patch != "" && !c.Race {
			sets[at] = append(sets[at], result)
		} else {
			sets = append(sets, []*api.Result{result})
		}
	}
	slices.SortStableFunc(sets, func(a, b []*api.Result) int { return len(b) - len(a) })
	for i, set := range sets {
		if len(set) > 1 {
			lines = append(lines, line{heading: "Same patch in " + task.Count(len(set), "task"), same: true, results: set})
		} else if i > 0 && len(sets[i-1]) > 1 {
			lines = append(lines, line{heading: "The others", results: slices.Concat(sets[i:]...)})
		}
		for at := range set {
			lines = append(lines, line{results: set[at : at+1]})
		}
	}
	for i := range c.Skipped {
		lines = append(lines, line{skipped: &c.Skipped[i]})
	}
	return lines
}

// noteOn returns the second line of a row.
func (r *results) noteOn(l line) (text string, problem bool) {
	if l.skipped != nil {
		return l.skipped.Problem, true
	}
	if l.heading != "" {
		return "", false
	}
	result := l.results[0]
	t := l.results[0].Task
	switch said := r.said[t.ID]; {
	case said.text != "" && said.state == t.State && said.attempts == t.Attempts:
		return said.text, said.refused
	case result.Problem != "":
		return result.Problem, true
	case t.Reason != "":
		return t.Detail + " " + t.Advice, false
	case t.State.Active() && t.Hold != task.HoldCanary && t.Hold != task.HoldConvoyLimit && t.Hold != task.HoldSlots:
		return t.Activity, false
	case t.Edited && t.State.Settled():
		return "Edited since its verdict.", false
	case t.PullRequest != nil:
		return t.PullRequest.Name() + ": " + t.PullRequest.URL, false
	}
	if first := r.sharing(result.Patch); r.convoy.Race && len(first) > 1 && first[0] != t.ID {
		return "The same patch as " + r.nameOf(r.result(first[0]).Task) + ".", false
	}
	return "", false
}

func (r *results) sharing(patch string) []task.ID {
	return r.where(func(result api.Result) bool { return patch != "" && result.Patch == patch })
}

// nameOf tells a task from the others: by its project, its agent or, failing those, its number.
func (r *results) nameOf(t api.Task) string {
	agentOf := func(t api.Task) string {
		return who(r.session, task.Options{Agent: t.Agent, Account: t.Account, Mode: t.Mode, Model: t.Model, Effort: t.Effort})
	}
	agent := agentOf(t)
	rivals := r.where(func(other api.Result) bool { return other.Task.Repo == t.Repo })
	twins := r.where(func(other api.Result) bool { return other.Task.Repo == t.Repo && agentOf(other.Task) == agent })
	if len(twins) > 1 {
		agent = fmt.Sprintf("%s #%d", agent, slices.Index(twins, t.ID)+1)
	}
	switch {
	case r.convoy.Race:
		return agent
	case len(rivals) > 1:
		return task.ProjectName(t.Repo) + " · " + agent
	}
	return task.ProjectName(t.Repo)
}

func describeChanges(stat task.Stat) string {
	if stat.Files == 0 {
		return "None"
	}
	return task.Count(stat.Files, "file") + " " + words.Lines(stat.Added, stat.Removed)
}
