package digestpage

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/session/sessiontest"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

func ready(name string) api.DigestTask {
	t := api.DigestTask{Summary: "The summary of " + name + ".", Rehearsed: true, Reviewed: "tree of " + name, ProjectName: "shop"}
	t.ID = task.ID(name)
	t.Title = "Task " + name
	t.State = task.Ready
	t.Agent = "claude"
	t.Checks = task.StandingPassed
	t.Stat = task.Stat{Files: 1, Added: 3, Removed: 1}
	t.Allowed = []task.Op{task.OpContinue, task.OpResolve, task.OpDiscard}
	return t
}

func list(names ...string) (tasks []api.DigestTask) {
	for _, name := range names {
		tasks = append(tasks, ready(name))
	}
	return tasks
}

func numberedNames(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint("t", i))
	}
	return names
}

// merging returns a digest whose one project has these tasks to merge.
func merging(names ...string) api.Digest {
	return api.Digest{
		Counts:   api.DigestCounts{Tasks: len(names), Projects: 1, ToMerge: len(names), Rehearsed: len(names)},
		Projects: []api.DigestProject{{Project: "p", Name: "shop", Target: "main", Checks: []string{"make test"}, Tasks: list(names...)}},
	}
}

func question(name string, number int) api.Need {
	t := ready(name)
	t.State = task.Waiting
	t.Questions = []task.Question{{Number: number, Text: "Redis or `Postgres`?", Choices: []string{"Redis", "Postgres"}}}
	return api.Need{Kind: api.NeedQuestion, Title: t.Title, Task: &t}
}

// desk is a page in a small window.
type desk struct {
	sessiontest.Screen
	page *Page
	now  time.Time
}

// newDesk returns one with no engine, so that every call is refused.
func newDesk(t testing.TB, state session.State) *desk {
	return deskOn(sessiontest.New(t, state, nil))
}

func deskOn(ui *sessiontest.UI) *desk {
	d := &desk{now: time.Now()}
	ui.Now = func() time.Time { return d.now }
	d.page = New(ui.Session, NewFeed(ui.Session), func() {})
	window := test.NewWindow(d.page)
	window.SetPadded(false)
	window.Resize(fyne.NewSize(904, 400))
	d.Screen = ui.On(window.Canvas())
	d.page.SetInView(true)
	return d
}

// receive gives the page a digest, and the user time to read it.
func (d *desk) receive(digest api.Digest) {
	d.page.feed.take(digest, nil)
	d.now = d.now.Add(offer.ReactionTime)
}

func (d *desk) keys(typed string) {
	for _, r := range typed {
		d.page.TypedRune(r)
	}
}

func order(sections []*section) (names []string) {
	for _, s := range sections {
		for _, it := range s.items {
			names = append(names, string(s.part)+":"+string(it.id()))
		}
	}
	return names
}

func TestAnUntickedTaskKeepsItsPlaceUntilTheNextVisit(t *testing.T) {
	all := merging("a", "b", "c")
	sections := arrange(&all, nil)

	unticked := api.Digest{LeftOut: list("a"), Working: list("b", "c")}
	sections = arrange(&unticked, sections)
	assert.Equal(t, []string{":a", ":b", ":c"}, order(sections))
	assert.Empty(t, sections[0].project.Proof(), "nothing is proven while the rehearsal catches up")

	caughtUp := merging("b")
	caughtUp.LeftOut = list("a")
	caughtUp.Working = list("c")
	caughtUp.Working[0].State = task.Running
	assert.Equal(t, []string{":a", ":b", "working:c"}, order(arrange(&caughtUp, sections)))
	assert.Equal(t, []string{":b", "working:c", "left_out:a"}, order(arrange(&caughtUp, nil)))
}

func TestOnlyCheckedAndRehearsedTasksAreGreen(t *testing.T) {
	d := merging("a", "b", "c")
	d.Projects[0].Tasks[1].Flags = []api.DigestFlag{{Kind: api.FlagUnchecked}}
	d.Projects[0].Tasks[2].Rehearsed = false
	d.Counts.Rehearsed = 2
	var said []string
	for _, s := range sharesOf(&d) {
		said = append(said, fmt.Sprint(s.mark == kit.MarkOK, " ", s.label))
	}
	assert.Equal(t, []string{"true 1 passes on top of main", "false 1 taken in unchecked", "false 1 is ready, and not rehearsed"}, said)
}

func TestThePageSaysWhenTheRehearsalIsBehind(t *testing.T) {
	d := newDesk(t, session.State{})
	d.receive(api.Digest{})
	assert.Contains(t, d.Text(), "New batch from a list")

	digest := merging("a")
	digest.Working = list("b", "c")
	digest.Counts.Working = 2
	digest.Counts.Rehearsing = 2
	d.receive(digest)
	assert.Contains(t, d.Text(), "Merge 1 of 3 tasks")
	assert.Contains(t, d.Text(), "2 being rehearsed")
	assert.NotContains(t, d.Text(), "New batch from a list")
}

func TestARefreshMovesNeitherTheViewportNorTheCursor(t *testing.T) {
	d := newDesk(t, session.State{})
	names := numberedNames(500)
	d.receive(merging(names...))
	assert.Less(t, len(d.page.heads), 20, "only what is near the viewport has widgets")
	d.keys("jjjjjjj")
	top := func() string {
		first, _ := d.page.view.Viewport()
		return d.page.sheet.blocks[d.page.sheet.blockAt(first)].key
	}
	before := top()

	changed := merging(names[1:]...)
	changed.Needs = []api.Need{question("q", 1), question("r", 1)}
	d.receive(changed)
	assert.Equal(t, before, top())
	assert.Equal(t, task.ID("t7"), d.page.current().id())

	d.receive(merging(slices.Delete(names, 7, 8)...))
	assert.Equal(t, task.ID("t8"), d.page.current().id(), "the cursor goes to the next task when its own has gone")
}

func TestAPressMeantForAnEarlierPageDoesNothing(t *testing.T) {
	d := newDesk(t, session.State{})
	digest := merging("a")
	digest.Needs = []api.Need{question("q", 1), question("r", 1)}
	d.receive(digest)

	next := merging("a", "b")
	next.Needs = digest.Needs[1:]
	d.page.feed.take(next, nil)
	d.keys("1")
	d.page.Send()
	require.True(t, d.Idle(), "neither the next question is answered, nor a task merged unseen")

	d.now = d.now.Add(offer.ReactionTime)
	d.keys("1")
	d.Await("Not answered Drover is still starting")
	d.page.Send()
	assert.Equal(t, next.Shown(), d.page.landing.tasks)
	d.Await("Not merged")
}

func TestWhatIsTypedIsKept(t *testing.T) {
	d := newDesk(t, session.State{})
	digest := merging("a")
	digest.Needs = []api.Need{question("q", 1)}
	d.receive(digest)
	d.keys("c")
	d.Type("x1 ")
	// The question is answered elsewhere in the middle of a sentence.
	answered := merging("a", "q")
	d.receive(answered)
	d.Type("jo")
	assert.True(t, d.Idle(), "no key was taken for a command")
	d.Press(fyne.KeyEscape)
	assert.Contains(t, d.Text(), "Merge 2 tasks")

	d = newDesk(t, d.State())
	d.receive(answered)
	assert.Contains(t, d.Text(), "Not sent yet x1 jo")
}

func TestEachNeedOffersItsWaysOn(t *testing.T) {
	d := newDesk(t, session.State{})
	with := func(kind api.NeedKind, change func(*api.Need)) api.Need {
		need := api.Need{Kind: kind, Task: new(ready("a"))}
		if change != nil {
			change(&need)
		}
		return need
	}
	for _, c := range []struct {
		need api.Need
		want []string
	}{
		{question("q", 1), []string{"Redis", "Postgres", "Write an answer"}},
		{
			with(api.NeedPermission, func(n *api.Need) { n.Task.Requests = []task.Petition{{Status: task.PetitionOpen}} }),
			[]string{"Allow once", "Allow for this task", "Always for this project", "Deny"},
		},
		{with(api.NeedHeld, func(n *api.Need) { n.Accept = []string{"id"} }), []string{"Show the change", "Send back"}},
		{with(api.NeedSecret, nil), []string{"Show the change", "Send back"}},
		{with(api.NeedFailedCheck, func(n *api.Need) { n.Fallback = &task.Login{Agent: "codex"} }), []string{"Try again", "Try with codex", "Open"}},
		{with(api.NeedConflict, nil), []string{"Ask the agent to resolve", "Open"}},
		{with(api.NeedPlan, func(n *api.Need) { n.Task.Allowed = []task.Op{task.OpApprovePlan} }), []string{"Review the plan", "Open"}},
		{with(api.NeedChecks, nil), []string{"Take it in unchecked", "Add a check"}},
		{with(api.NeedBudget, nil), []string{"Set a budget…", "Open"}},
		{with(api.NeedAttention, func(n *api.Need) { n.Task.State = task.Stopped }), []string{"Continue", "Open"}},
		{with(api.NeedAttention, nil), []string{"Open"}},
		{api.Need{Kind: api.NeedRace, Rivals: list("a", "b")}, []string{"Choose this one", "Choose this one"}},
		{api.Need{Kind: api.NeedBudget, Batch: "b"}, []string{"Double the budget", "Go on with no budget"}},
		{api.Need{Kind: api.NeedSignIn}, []string{"Resume the queue", "Open Agents"}},
		{api.Need{Kind: api.NeedCommands}, []string{"Allow", "Decline"}},
	} {
		var labels []string
		for _, it := range needsSection(&api.Digest{Needs: []api.Need{c.need}}).items {
			for _, button := range d.page.lookOf(it).buttons {
				labels = append(labels, button.label)
			}
		}
		assert.Equal(t, c.want, labels, c.need.Kind)
	}
}

// BenchmarkFirstScreen times what the UI thread does to put a digest on an empty page, with 50 tasks and with 500.
func BenchmarkFirstScreen(b *testing.B) {
	d := newDesk(b, session.State{})
	d.page.Resize(fyne.NewSize(1104, 840))
	digests := [2]api.Digest{merging(numberedNames(50)...), merging(numberedNames(500)...)}
	var spent [2]time.Duration
	for b.Loop() {
		for i, digest := range digests {
			d.receive(api.Digest{})
			began := time.Now()
			d.receive(digest)
			spent[i] += time.Since(began)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "ms/50-tasks")
	b.ReportMetric(spent[1].Seconds()*1000/float64(b.N), "ms/500-tasks")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
}
