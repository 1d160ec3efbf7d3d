package taskpane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/words"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

var secondary = textview.Style{Color: theme.Dim, Size: textview.Small}

// evidenceTab shows why each attempt got its verdict, newest first.
type evidenceTab struct {
	session  *session.Session
	commands *commandFeed
	content  *fyne.Container
	bar      *commandBar
	view     *textview.View
	history  []task.Attempt
	opinions []task.Opinion
	records  records[task.Evidence]
	pictures screenshots
}

func newEvidence(s *session.Session, commands *commandFeed, openProject func()) *evidenceTab {
	e := &evidenceTab{session: s, commands: commands, view: textview.New(), bar: newCommandBar(openProject)}
	e.view.Inset = fyne.NewSize(margin, 16)
	e.content = kit.Column(0, e.bar.Container, kit.Grow(e.view))
	show := func() {
		e.pictures.load()
		e.redraw()
	}
	e.records = records[task.Evidence]{session: s, fetch: (*api.Client).Evidence, changed: show}
	e.pictures = screenshots{records: &e.records, changed: show}
	return e
}

// watcher returns the tab's setActive.
func (e *evidenceTab) watcher() func(bool) {
	commands := e.commands.watcher()
	return func(active bool) {
		commands(active)
		e.records.setActive(active)
	}
}

func (e *evidenceTab) open(t api.TaskDetail) {
	e.history, e.opinions = t.History, t.Opinions
	e.records.follow(t.Task, t.Recorded)
	e.view.SetRows(e.rows())
}

func (e *evidenceTab) update(t api.TaskDetail) {
	e.history, e.opinions = t.History, t.Opinions
	e.redraw()
}

func (e *evidenceTab) redraw() {
	first, _ := e.view.Viewport()
	if replaceRows(e.view, e.rows()); first == 0 {
		e.view.ScrollToRow(0)
	}
}

func (e *evidenceTab) rows() (rows []textview.Row) {
	for _, a := range slices.Backward(e.history) {
		tested := slices.Concat(headed("Checks that Drover ran", e.checks(a)), e.recordRows(a.Number))
		if len(tested) > 0 {
			tested = append(tested, subheading("The agent's turn"))
			tested[0].Above, tested[len(tested)-1].Below = 0, 8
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

func (e *evidenceTab) checks(a task.Attempt) (rows []textview.Row) {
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
		rows = append(rows, executionRows(check.Execution, stale, facts, tail)...)
	}
	return rows
}

// showEvidence says what the checks show about the worktree as it is now.
func (p *Pane) showEvidence() {
	t, bar := p.task, p.evidence.bar
	var again step
	if t.State.Settled() && p.nextStep().label != runChecksLabel {
		again = step{label: runChecksLabel, do: p.runChecks}
	}
	switch configured := len(p.commands.configured(task.ForCheck)); {
	case p.commands.Problem != "":
		bar.show(kit.MarkProblem, "Checks unknown", p.commands.Problem, step{})
	case t.Rechecking != "":
		bar.show(kit.MarkWorking, "Checking "+p.commands.Trial, "", step{})
	case t.State == task.Checking && configured > 0:
		bar.show(kit.MarkWorking, "Checking", "", step{})
	case t.State.Active() && configured > 0:
		bar.show(kit.MarkIdle, task.Count(configured, "check"), "To run after a valid turn.", step{})
	case t.Checks == task.StandingPassed && t.State.Closed():
		bar.show(kit.MarkOK, "Checks passed", "", step{})
	case t.Checks == task.StandingPassed && len(t.Held) > 0:
		bar.show(kit.MarkHeld, "Checks passed, but the task changed them", "", again)
	case t.Checks == task.StandingPassed:
		bar.show(kit.MarkOK, "Checks passed", "On the files as they are now.", again)
	case t.Checks == task.StandingFailed:
		bar.show(kit.MarkProblem, strings.TrimSpace("Checks failed "+p.commands.Trial), "", again)
	case t.Checks == task.StandingStale:
		bar.show(kit.MarkCaution, "Checks are stale", "No result for the files as they are now.", again)
	default:
		bar.show(kit.MarkIdle, "Not checked", "The task has no checks, so nothing has tested its work.", step{})
	}
	p.evidence.redraw()
}

func attemptHeading(a task.Attempt) textview.Row {
	mark, outcome := kit.MarkWorking, "Not judged yet"
	if a.Verdict != nil {
		mark, outcome = kit.StateMark(a.Verdict.State), words.Outcome(*a.Verdict)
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
		head, word := prose, "Met"
		if head.Icon = (textview.Icon{Name: theme.IconCheck, Color: theme.OK}); !c.Met {
			head.Icon, word = textview.Icon{Name: theme.IconCross, Color: theme.Error}, "Not met"
		}
		if i > 0 {
			head.Above = 6
		}
		head.Trailer = []textview.Span{{Text: word, Style: textview.Style{Color: head.Icon.Color, Size: textview.Small}}}
		if rows = append(rows, head.Lines(c.Label, textview.Style{})...); c.Seen != "" {
			rows = append(rows, prose.Lines(c.Seen, secondary)...)
		}
	}
	return rows
}

func (e *evidenceTab) facts(a task.Attempt) (rows []textview.Row) {
	add := func(name, value string, mono bool) {
		if value != "" {
			rows = append(rows, textview.Row{Wrap: true, Columns: []int{12, 200}, Above: 4, Below: 4, Spans: []textview.Span{
				{Text: name + "\t", Style: secondary},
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
