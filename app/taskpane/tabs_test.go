package taskpane

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

func TestTheConversationFoldsEvents(t *testing.T) {
	b := newBench(t)
	run := func(status task.ToolStatus, output string) *task.Tool {
		return &task.Tool{Name: "Bash", Operation: task.OpRun, Target: "go test", Status: status, Output: output}
	}
	b.with(func(e *scripted, _ *api.TaskDetail) {
		e.events = []task.Event{
			{Kind: task.EventPrompt, Text: "Make it **retry**", At: noon},
			{Kind: task.EventConversation, Text: "conv-1"},
			{Kind: task.EventThinking, Text: "Hmm."},
			{Kind: task.EventText, Key: "m", Text: "I will **re"},
			{Kind: task.EventUsage},
			{Kind: task.EventText, Key: "m", Text: "try**."},
			{Kind: task.EventTool, Key: "t", Tool: run(task.ToolRunning, ""), At: noon},
			{Kind: task.EventRetry, Text: "Overloaded"},
			{Kind: task.EventTool, Key: "t", Tool: run(task.ToolDone, "\x1b[32mok\x1b[0m"), At: noon.Add(300 * time.Millisecond)},
			{Kind: task.EventDenial, Denial: &task.Denial{Operation: task.OpEdit, Target: "a.go"}},
			{Kind: task.EventUnknown, Key: "ping", Text: "{}"},
			{Kind: "from_the_future"},
			{Kind: task.EventFailure, Failure: &task.Failure{Reason: task.Quota, Message: "Spent"}},
			{Kind: task.EventFinal, Text: "I will retry."},
			{Kind: task.EventVerdict},
		}
		for i := range e.events {
			e.events[i].Attempt = 1
		}
		e.events = append(e.events, task.Event{Kind: task.EventFinal, Attempt: 2, Text: "Only a result."})
	})
	b.open("a", tab.Conversation)
	view := b.conversation.View
	require.Equal(t, []string{
		"You · 12:00", "Make it **retry**", "Thinking", "I will retry.", "Run go test | 0.3 s", "Retrying  Overloaded",
		"Not allowed  Edit a.go", "Event that Drover does not know: ping", "Usage limit reached  Spent",
		"Attempt 1 · 41 s · 12.4k in, 610 out · cost unknown | Changes in this attempt", "Only a result.",
	}, lines(view.Rows()))

	footer := view.Rows()[9]
	view.Rows()[4].OnTap()
	b.ui.Settle()
	assert.Equal(t, []string{"Bash", "go test", "", "ok"}, lines(view.Rows()[5:9]))
	footer.OnTap()
	assert.Equal(t, tab.Changes, b.task.Tab())
}

func notices(from, to int) (events []task.Event) {
	for i := from; i < to; i++ {
		events = append(events, task.Event{Kind: task.EventNotice, Text: fmt.Sprint(i)})
	}
	return events
}

func TestALongConversationIsPagedBothWaysInBoundedMemory(t *testing.T) {
	// A few pages more than fit in memory.
	const total, mostInMemory = 16_000, 14_500
	b := newBench(t)
	b.with(func(e *scripted, _ *api.TaskDetail) { e.events = notices(0, total) })
	b.open("a", tab.Conversation)
	view := b.conversation.View
	assert.Contains(t, inSight(view), fmt.Sprint(total-1))
	assert.Equal(t, 500, view.Len())

	// page scrolls to an end of what is loaded, which must then stay where it is.
	page := func(scroll func()) {
		scroll()
		before := inSight(view)[0]
		b.ui.Settle()
		require.Equal(t, before, inSight(view)[0])
		require.Less(t, view.Len(), mostInMemory)
	}
	for range total / 500 {
		page(func() { view.ScrollToRow(0) })
	}
	require.Equal(t, "0", inSight(view)[0])
	for range total / 500 {
		page(view.ScrollToEnd)
	}
	require.Contains(t, inSight(view), fmt.Sprint(total-1))
	all := lines(view.Rows())
	for i, text := range all {
		require.Equal(t, fmt.Sprint(total-len(all)+i), text)
	}

	view.TypedKey(&fyne.KeyEvent{Name: fyne.KeyHome})
	b.ui.Settle()
	assert.Equal(t, "0", inSight(view)[0])
	view.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
	b.ui.Settle()
	assert.Contains(t, inSight(view), fmt.Sprint(total-1))
}

func TestALiveConversationIsFollowedUnlessTheUserScrolledUp(t *testing.T) {
	b := newBench(t)
	b.open("a", tab.Conversation)
	assert.Contains(t, b.conversation.Notice.Text(), "Nothing here yet")
	view := b.conversation.View
	grow := func(to int) {
		b.announce(func(e *scripted, _ *api.TaskDetail) { e.events = notices(0, to) })
		b.ui.Settle()
	}
	for _, total := range []int{3, 200, 5000} {
		grow(total)
		assert.Contains(t, inSight(view), fmt.Sprint(total-1))
	}
	view.ScrollBy(-300)
	before := inSight(view)
	grow(5100)
	assert.Equal(t, before, inSight(view))
	b.conversation.ShowLatest()
	grow(5101)
	assert.Contains(t, inSight(view), "5100")
}

func TestChangesStepThroughFilesAndExplainThoseWithoutLines(t *testing.T) {
	b := newBench(t)
	b.Open("a")
	b.ui.Settle()
	require.Equal(t, tab.Changes, b.task.Tab(), "a ready task opens on its changes")
	assert.Equal(t, []string{
		"Renamed from old.png", "Changed from a regular file to an executable file", "Binary file, 0 bytes before and 0 bytes after",
	}, lines(b.changes.View.Rows()))
	b.changes.View.TypedRune('n')
	b.TypedRune('n')
	b.ui.Settle()
	assert.Equal(t, "webhook/send.go", b.changes.Path())
	b.changes.View.SelectAll()
	assert.Equal(t, "\treturn post(e)\n\treturn retry(e)", b.changes.View.SelectedText())
	b.TypedRune('p')
	assert.Equal(t, "logo.png", b.changes.Path())
}

func addedLines(from, to int) task.FileDiff {
	diff := task.FileDiff{Truncated: true, Lines: []task.DiffLine{{Kind: task.LineHunk, New: 1}}}
	for i := from; i < to; i++ {
		diff.Lines = append(diff.Lines, task.DiffLine{Kind: task.LineAdded, New: i - from + 1, Text: fmt.Sprint("var x", i)})
	}
	return diff
}

func TestABigDiffIsColouredLazilyAndKeepsItsPlaceWhileTheAgentWorks(t *testing.T) {
	b := newBench(t)
	b.with(func(e *scripted, _ *api.TaskDetail) {
		e.changes.Files, e.diffs["webhook/send.go"] = e.changes.Files[:1], addedLines(100, 5000)
	})
	b.open("a", tab.Changes)
	view := b.changes.View
	coloured := func(row int) bool { return view.Rows()[row].Spans[0].Color == theme.SyntaxKeyword }
	assert.True(t, coloured(1))
	assert.False(t, coloured(3000))
	assert.Contains(t, view.Rows()[view.Len()-1].Text(), "too long to show")
	view.ScrollToRow(3000)
	b.ui.Settle()
	assert.True(t, coloured(3000))

	before := inSight(view)
	b.announce(func(_ *scripted, a *api.TaskDetail) { a.State, a.Updated = task.Running, noon.Add(time.Second) })
	b.announce(func(e *scripted, a *api.TaskDetail) {
		e.changes.To, e.diffs["webhook/send.go"], a.Revision = "tree2", addedLines(0, 6000), 1
	})
	for range 10 {
		b.announce(func(*scripted, *api.TaskDetail) {})
	}
	b.ui.Until("the diff is refreshed", func() bool { return view.Len() > 6000 })
	assert.Equal(t, before, inSight(view))
	b.with(func(e *scripted, _ *api.TaskDetail) {
		assert.Less(t, e.changesLoaded, 8, "twelve updates must share reloads")
	})
}

func TestEvidenceShowsEachConditionAndWhatWasSeen(t *testing.T) {
	b := newBench(t)
	b.with(func(_ *scripted, a *api.TaskDetail) {
		v := a.History[0].Verdict
		v.Evidence = append(v.Evidence, task.Condition{Label: "Nothing was denied", Seen: "Write a.go"})
	})
	b.open("a", tab.Evidence)
	assert.Subset(t, lines(b.page().View.Rows()), []string{
		"The agent exited with status 0 | Met", "Nothing was denied | Not met", "Write a.go", "Executable\t/opt/claude",
		"Version\t2.1.0", "Conversation\tconv-1", "Checkpoint\tc0ffee", "Usage\t12.4k in (unknown cached), 610 out · cost unknown",
	})
}

func TestRawOutputTellsStreamsApartAndCanBeSearched(t *testing.T) {
	b := newBench(t)
	b.with(func(e *scripted, _ *api.TaskDetail) {
		e.raw = []api.RawLine{{Stream: task.Stdout, Text: `{"type":"error"}`}, {Stream: task.Stderr, Text: "Error: no key", Cut: 9}}
	})
	b.open("a", tab.Raw)
	rows := b.page().View.Rows()
	assert.True(t, slices.EqualFunc(rows, []string{"stdout", "stderr"}, func(r textview.Row, stream string) bool {
		return strings.HasPrefix(r.Gutter[1].Text, stream)
	}))
	assert.Contains(t, rows[1].Text(), "9 more bytes")

	b.Find()
	field := b.window.Canvas().Focused()
	test.Type(field, "ERROR")
	field.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	assert.Equal(t, "2 of 2", strings.TrimSpace(b.finder.count.Text))
	field.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEscape})
	assert.False(t, b.finder.Visible())
	assert.Equal(t, b.page().View, b.window.Canvas().Focused())
}
