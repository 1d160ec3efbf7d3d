package handover_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

const oneFinding = `{"findings":[{"path":"a.txt","line":2,"text":"Two is wrong."}]}`

func (d desk) ask(id string, more ...string) *fakecli.Turn {
	d.T.Helper()
	d.Must(append([]string{"opinion", id, "--detach", "--agent", "agy"}, more...)...)
	return d.agy.Turn()
}

func (d desk) opinion(id string, flags ...string) api.Opinion {
	d.T.Helper()
	return harness.Decode[api.Opinion](d.World, d.Drover(append([]string{"opinion", "--json", id}, flags...)...))
}

func (d desk) comments(id string) []task.Comment {
	d.T.Helper()
	review, err := d.Client().Review(d.Ctx, task.ID(id), api.ReviewQuery{})
	require.NoError(d.T, err)
	return review.Comments
}

func TestFindingsArriveAsCommentsAndTheWorkIsUntouched(t *testing.T) {
	d := newDesk(t)
	id, done := d.ready("--attach", d.file("spec.txt", "the spec\n"))
	patch := d.Must("diff", id)
	turn := d.ask(id, "Mind the numbers")
	assert.NotContains(t, turn.Prompt+turn.Dir, done.Worktree)
	assert.Regexp(t, `(?s)Change a\.txt.*Mind the numbers`, turn.Prompt)
	assert.Equal(t, patch, d.Read(regexp.MustCompile(`\S+changes\.diff`).FindString(turn.Prompt)))
	assert.Equal(t, "the spec\n", d.Read(regexp.MustCompile(`\S+spec\.txt`).FindString(turn.Prompt)))
	assert.Equal(t, "one\ntwo\nthree\n", d.Read(turn.Dir, "a.txt"))
	during := d.detail(id)
	assert.Equal(t, []task.State{task.Ready, task.Running}, []task.State{during.State, during.Opinion.State})
	d.Refuses("under way", "opinion", id, "--agent", "agy")

	turn.Write("a.txt", "the reviewer's edit\n")
	turn.Finish(fmt.Sprintf("I looked.\n```json\n"+`{"findings":[{"file":%q,"line":"2-9","comment":"Two is wrong."},
		{"path":"b/a.txt","line":99,"text":"Past the end."},{"path":"gone.txt","line":1,"text":"No such file."},"In general."]}`+"\n```", filepath.Join(turn.Dir, "a.txt")))
	opinion := d.opinion(id)
	require.Equal(t, task.Ready, opinion.State, opinion.Detail)
	assert.Equal(t, 4, opinion.Findings)
	var seen []string
	for _, c := range d.comments(id) {
		assert.Equal(t, task.Author{Kind: task.AuthorAgent, Name: "Antigravity"}, c.Author)
		assert.Equal(t, task.CommentProposed, c.State)
		assert.False(t, c.Outdated)
		seen = append(seen, c.Place()+"|"+c.Text)
	}
	assert.Equal(t, []string{"a.txt:2-3|Two is wrong.", "a.txt|b/a.txt:99: Past the end.", "|gone.txt:1: No such file.", "|In general."}, seen)

	assert.Equal(t, patch, d.Must("diff", id))
	assert.NoDirExists(t, turn.Dir)
	assert.Len(t, strings.Split(d.Git(d.repo, "worktree", "list"), "\n"), 2)
	tasks := harness.Decode[[]api.Task](d.World, d.Drover("list", "--json"))
	require.Len(t, tasks, 1)
	assert.Equal(t, []any{task.AgentID("claude"), 1, done.Conversation}, []any{tasks[0].Agent, tasks[0].Attempts, tasks[0].Conversation})
	assert.Equal(t, map[task.AgentID]int{"claude": 1, "agy": 1}, d.turnsByAgent())
	assert.Zero(t, d.Drover("verify", "--agent", "agy", d.file("raw", d.Must("opinion", id, "--raw"))).Code)
}

func TestTheCommandTellsHowEachOpinionEnded(t *testing.T) {
	d := newDesk(t)
	id, _ := d.ready()
	d.Refuses("no second opinion", "opinion", id)
	turn := d.ask(id)
	turn.Answer(oneFinding)
	turn.Exit(1)
	failed := d.Drover("opinion", id)
	assert.Equal(t, 3, failed.Code)
	assert.Contains(t, failed.Stderr, "No findings were taken")

	d.ask(id).Finish(`{"findings": []}`)
	assert.Contains(t, d.Drover("opinion", id).Stderr, "found nothing")

	reviewing := d.ask(id)
	assert.Equal(t, task.Stopped, d.opinion(id, "--stop").State)
	assert.False(t, reviewing.Alive())
	assert.Empty(t, d.comments(id))

	assert.Equal(t, 1, d.opinion(id, "--agent", "practice").Findings)
	assert.Equal(t, "a.txt:1", d.comments(id)[0].Place())
}

func TestOpinionsSurviveAKilledEngine(t *testing.T) {
	d := newDesk(t)
	engine := d.Serve()
	first, _ := d.ready()
	second, _ := d.ready()
	require.NoError(t, d.Client().SetSettings(d.Ctx, api.Settings{Concurrency: 1}))
	running := d.ask(first)
	d.Must("opinion", second, "--detach", "--agent", "agy")
	d.Crash(engine)

	d.Must("list")
	running.Finish(oneFinding)
	assert.Equal(t, 1, d.opinion(first).Findings)
	assert.NoDirExists(t, running.Dir)

	cut := d.agy.Turn()
	d.KillRunners()
	assert.Equal(t, task.Interrupted, d.opinion(second).Reason)
	assert.False(t, cut.Alive())
	assert.NoDirExists(t, cut.Dir)
}
