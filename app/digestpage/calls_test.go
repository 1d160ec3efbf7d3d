package digestpage

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/session"
	"drover/app/session/sessiontest"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

// scripted stands for an engine in states that a real one takes a night to reach. It records what it is asked to change.
type scripted struct {
	sync.Mutex
	digest api.Digest
	landed api.LandedAll
	// files are those of every task. Each has as many lines as it adds.
	files   []task.ReviewFile
	changes []string
}

func (e *scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.Path, "/v1/")
	if path == "events" {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		return
	}
	e.Lock()
	defer e.Unlock()
	if r.Method != http.MethodGet {
		body, _ := io.ReadAll(r.Body)
		e.changes = append(e.changes, path+" "+string(body))
	}
	var reply any
	switch path {
	case "digest":
		reply = e.digest
	case "digest/merge":
		reply = e.landed
	case "tasks/a/review":
		reply = task.Review{Files: e.files}
	case "tasks/a/review/diff":
		reply = e.diff(r)
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (e *scripted) diff(r *http.Request) (diff task.FileDiff) {
	diff.Offset, _ = strconv.Atoi(r.FormValue("offset"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	for _, file := range e.files {
		if file.Path == r.FormValue("path") {
			diff.Total = file.Added
		}
	}
	for i := diff.Offset; i < min(diff.Total, diff.Offset+limit); i++ {
		diff.Lines = append(diff.Lines, task.DiffLine{Kind: task.LineAdded, New: i + 1, Text: fmt.Sprint(r.FormValue("path"), " line ", i+1)})
	}
	return diff
}

// asked returns the requests for a change since it was last called.
func (e *scripted) asked() string {
	e.Lock()
	defer e.Unlock()
	all := strings.Join(e.changes, "\n")
	e.changes = nil
	return all
}

func connectedDesk(t *testing.T, e *scripted) *desk {
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	d := deskOn(sessiontest.New(t, session.State{}, func(context.Context) (*api.Client, error) {
		return api.NewClient(api.Endpoint{Port: server.Listener.Addr().(*net.TCPAddr).Port}), nil
	}))
	d.Connect()
	e.asked()
	return d
}

// press types keys, each once the page has settled and the user has read it.
func (d *desk) press(typed string) {
	for _, r := range typed {
		d.now = d.now.Add(offer.ReactionTime)
		d.page.TypedRune(r)
		d.Settle()
	}
}

func TestKeysMeetEachNeedInPlace(t *testing.T) {
	e := &scripted{}
	d := connectedDesk(t, e)
	about := func(need api.Need) api.Need {
		need.Task = new(ready("a"))
		return need
	}
	permission := about(api.Need{Kind: api.NeedPermission})
	permission.Task.Requests = []task.Petition{{Number: 4, Status: task.PetitionOpen, Prefixes: []string{"npm test"}}}
	stopped := about(api.Need{Kind: api.NeedAttention})
	stopped.Task.State = task.Stopped
	for _, c := range []struct {
		need       api.Need
		keys       string
		path, body string
	}{
		{question("a", 7), "2", "tasks/a/answer", `"number":7,"text":"Postgres"`},
		{permission, "2", "tasks/a/decide", `["npm test"]`},
		{about(api.Need{Kind: api.NeedHeld, Accept: []string{"w1"}}), "11", "digest/inclusion", `"inclusion":"","accept":["w1"]`},
		{about(api.Need{Kind: api.NeedSecret, Sentence: "A token is in a.env."}), "2", "tasks/a/continue", "A token is in a.env."},
		{about(api.Need{Kind: api.NeedFailedCheck}), "1", "tasks/a/checks/fix", ""},
		{about(api.Need{Kind: api.NeedFailedCheck, Fallback: &task.Login{Agent: "codex"}}), "2", "tasks/a/continue", `"agent":"codex"`},
		{about(api.Need{Kind: api.NeedFailedCheck, Together: true}), "1", "tasks/a/resolve", ""},
		{about(api.Need{Kind: api.NeedChecks}), "1", "digest/inclusion", `"inclusion":"included"`},
		{stopped, "1", "tasks/a/continue", "Carry on"},
		{api.Need{Kind: api.NeedRace, Rivals: list("a", "b")}, "jj1", "digest/inclusion", `"tasks":["b"],"inclusion":"included"`},
		{api.Need{Kind: api.NeedSignIn}, "1", "queue/resume", ""},
		{api.Need{Kind: api.NeedBudget, Batch: "n"}, "2", "batches/n", `"budget":{}`},
	} {
		e.Lock()
		e.digest = api.Digest{Needs: []api.Need{c.need}}
		e.Unlock()
		d.page.feed.Reload()
		d.Settle()
		d.press(c.keys)
		path, body, _ := strings.Cut(e.asked(), " ")
		assert.Equal(t, c.path, path, c.need.Kind)
		assert.Contains(t, body, c.body, c.need.Kind)
	}
}

func TestAPlanIsApprovedWithoutLeavingThePage(t *testing.T) {
	planned := ready("a")
	planned.Allowed = []task.Op{task.OpApprovePlan}
	planned.Plan = &task.Proposal{Text: "Do it carefully."}
	e := &scripted{digest: api.Digest{Needs: []api.Need{{Kind: api.NeedPlan, Task: &planned}}}}
	d := connectedDesk(t, e)
	d.press("1")
	d.Tap("Approve as one task")
	assert.Contains(t, e.asked(), "Do it carefully.")
}

func TestEveryLineOfABigDiffCanBeReached(t *testing.T) {
	file := func(path string, lines int) task.ReviewFile {
		return task.ReviewFile{FileChange: task.FileChange{Path: path, Added: lines}}
	}
	lock := file("lock", 2)
	lock.Fold = task.FoldGenerated
	e := &scripted{digest: merging("a"), files: []task.ReviewFile{lock, file("big", 6000), file("resolved", 3)}}
	e.digest.Projects[0].Tasks[0].Flags = []api.DigestFlag{{Label: "resolved a conflict", Files: []string{"resolved"}, Review: true}}
	d := connectedDesk(t, e)
	d.page.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	d.Settle()
	f := d.page.unfolded[d.page.cursor]
	assert.Equal(t, "resolved", f.excerpt.Rows[0].Text(), "what the user is asked to read comes first")
	assert.Equal(t, "5883 more lines and 1 more file", f.excerpt.Rest())

	d.press("nn")
	require.Empty(t, f.excerpt.Rest())
	require.Len(t, f.excerpt.Rows, 3+3+6000+2)
	assert.Equal(t, "big line 6000", f.excerpt.Rows[4+6000].Text())
	assert.Equal(t, "lock line 2", f.excerpt.Rows[len(f.excerpt.Rows)-1].Text())
}

func TestAMergeSendsWhatWasShownAndSaysWhatWasLeftOut(t *testing.T) {
	e := &scripted{digest: merging("a", "b")}
	e.landed.Landed = []api.LandedTask{{}}
	e.landed.LeftOut = []api.LeftOutTasks{{Why: "Its files changed.", Tasks: []api.NamedTask{{Title: "Task b", ProjectName: "shop"}}}}
	d := connectedDesk(t, e)
	d.page.TypedRune('x')
	d.page.Send()
	d.Settle()
	assert.NotContains(t, e.asked(), "digest/merge", "a task that was just unticked must not land")

	d.page.Send()
	d.Settle()
	assert.Contains(t, e.asked(), `[{"task":"a","reviewed":"tree of a"},{"task":"b","reviewed":"tree of b"}]`)
	assert.Contains(t, d.Text(), "Merged 1 task. Left out 1 task.")
	assert.Contains(t, d.Text(), "Its files changed. shop · Task b")
}
