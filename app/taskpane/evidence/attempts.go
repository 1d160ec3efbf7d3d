package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"drover/app/kit"
	"drover/app/taskpane/commands"
	"drover/app/taskpane/tab"
	"drover/app/taskpane/words"
	"drover/app/textview"
	"drover/app/textview/markdown"
	"drover/app/theme"
	"drover/convoy/task"
)

func (e *Tab) rows() (rows []textview.Row) {
	for _, a := range slices.Backward(e.task.History) {
		tested := slices.Concat(headed("Checks that Drover ran", e.checks(a)), e.recordRows(a.Number))
		if len(tested) > 0 {
			tested = append(tested, tab.Subheading("The agent's turn"))
			tested[0].Above = 0
			tested[len(tested)-1].Below = 8
		}
		rows = slices.Concat(rows, []textview.Row{attemptHeading(a)}, tested, conditions(a), e.facts(a), e.opinionRows(a.Number))
	}
	return rows
}

// Lines of output that show of a check that is running, and of one that passed.
const (
	runningLines = 12
	passedLines  = 4
)

func (e *Tab) checks(a task.Attempt) (rows []textview.Row) {
	newest := e.commands.Attempt == a.Number
	if newest {
		a.Checks = e.commands.Checks
	}
	for _, check := range a.Checks {
		facts := fmt.Sprintf(" · on tree %.12s", check.Tree)
		if touched := slices.Concat(check.Altered, check.Added); len(touched) > 0 {
			facts += " · changed " + strings.Join(touched, ", ")
		}
		tail := passedLines
		if check.Outcome == task.OutcomeRunning || check.Failed() && !newest {
			tail = runningLines
		} else if check.Outcome != task.OutcomePassed {
			tail = 0
		}
		stale := newest && e.commands.Trial == "" && e.commands.Tree != "" && e.commands.Tree != check.Tree
		rows = append(rows, commands.Rows(check.Execution, stale, facts, tail)...)
	}
	return rows
}

func attemptHeading(a task.Attempt) textview.Row {
	mark := kit.MarkWorking
	outcome := "Not judged yet"
	if a.Verdict != nil {
		mark = kit.StateMark(a.Verdict.State)
		outcome = words.Outcome(*a.Verdict)
	}
	return textview.Row{
		Above: 24, Below: 8, Rule: true,
		Spans:   []textview.Span{{Text: fmt.Sprint("Attempt ", a.Number), Style: textview.Style{Bold: true}}},
		Trailer: []textview.Span{{Text: outcome, Style: textview.Style{Color: mark.Color, Bold: true, Size: textview.Small}}},
	}
}

func conditions(a task.Attempt) (rows []textview.Row) {
	card := &textview.Card{Fill: theme.Panel, Border: theme.Line}
	prose := textview.Row{Wrap: true, Card: card}
	switch {
	case a.Verdict == nil:
		return prose.Lines("Drover checks the agent's output when this attempt ends.", textview.Style{Color: theme.Dim})
	case len(a.Verdict.Evidence) == 0:
		return prose.Lines("The agent never started, so there was nothing to check. "+a.Verdict.Detail, textview.Style{})
	}
	prose.Indent = textview.IconIndent
	for i, c := range a.Verdict.Evidence {
		head := prose
		word := "Met"
		head.Icon = (textview.Icon{Name: theme.IconCheck, Color: theme.OK})
		if !c.Met {
			head.Icon = textview.Icon{Name: theme.IconCross, Color: theme.Error}
			word = "Not met"
		}
		if i > 0 {
			head.Above = 6
		}
		head.Trailer = []textview.Span{{Text: word, Style: textview.Style{Color: head.Icon.Color, Size: textview.Small}}}
		rows = append(rows, head.Lines(c.Label, textview.Style{})...)
		if c.Seen != "" {
			rows = append(rows, prose.Lines(c.Seen, tab.Secondary)...)
		}
	}
	return rows
}

func (e *Tab) facts(a task.Attempt) (rows []textview.Row) {
	add := func(name, value string, mono bool) {
		if value != "" {
			rows = append(rows, textview.Row{Wrap: true, Columns: []int{12, 200}, Above: 4, Below: 4, Spans: []textview.Span{
				{Text: name + "\t", Style: tab.Secondary},
				{Text: task.OneLine(value, 1000), Style: textview.Style{Mono: mono, Size: textview.Small}},
			}})
		}
	}
	add("Agent", e.session.AgentName(a.Agent), false)
	add("Executable", a.Executable, true)
	add("Version", cmp.Or(a.Version, "unknown"), false)
	add("Mode", kit.ModeOption(a.Mode).Label, false)
	add("Model", a.Model, false)
	add("Effort", a.Effort, false)
	add("Asked to resume", a.Resume, true)
	if !a.Started.IsZero() {
		add("Started", words.Moment(a.Started, e.session.Now()), false)
	}
	if v := a.Verdict; v != nil {
		if !a.Started.IsZero() {
			add("Took", words.Duration(a.Ended.Sub(a.Started)), false)
		}
		add("Conversation", cmp.Or(v.Conversation, "none"), v.Conversation != "")
		add("Checkpoint", cmp.Or(strings.Join(a.Checkpoints, " "), "none"), len(a.Checkpoints) > 0)
		add("Paid by", v.PaidBy.String(), false)
		add("Usage", fmt.Sprintf("%s in (%s cached), %s out · %s",
			task.Tokens(v.Usage.Input), task.Tokens(v.Usage.Cached), task.Tokens(v.Usage.Output), task.Cost(v.Usage.CostUSD)), false)
	}
	if a.Unmounted {
		add("Bridge", "The CLI never connected to Drover's MCP server. Its own settings or policy may block it.", false)
	}
	for _, warning := range a.Warnings {
		add("Warning", warning, false)
	}
	rows[0].Above = 12
	return rows
}

// opinionRows is the evidence for the opinions on one attempt's work, each with its whole answer.
func (e *Tab) opinionRows(attempt int) (rows []textview.Row) {
	for _, o := range slices.Backward(e.task.Opinions) {
		if o.After != attempt || o.Verdict == nil {
			continue
		}
		outcome := words.Outcome(*o.Verdict)
		if o.State() == task.Ready {
			outcome = "Turn validated"
		}
		heading := tab.Subheading(fmt.Sprintf("Second opinion by %s · %s · %s", e.session.AgentName(o.Agent), outcome, o.Verdict.Usage))
		heading.Above = 16
		heading.Below = 4
		rows = append(rows, heading)
		for _, said := range append([]string{o.Verdict.Detail}, o.Warnings...) {
			if said != "" {
				rows = append(rows, textview.Row{Wrap: true}.Lines(said, tab.Secondary)...)
			}
		}
		rows = append(rows, markdown.Rows(o.Verdict.Result)...)
	}
	return rows
}
