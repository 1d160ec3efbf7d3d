package opinions_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

const oneFinding = `{"findings":[{"path":"a.txt","line":2,"text":"Two is wrong."}]}`

// reviewed is a fixture with a ready task, which has given a.txt three lines.
type reviewed struct {
	*enginetest.Fixture
	ref task.Ref
}

func newReviewed(t *testing.T) reviewed {
	f := enginetest.New(t)
	return reviewed{f, f.Settled(enginetest.Files{"a.txt": "one\ntwo\nthree\n"})}
}

func (r reviewed) ask() (api.Opinion, error) {
	return r.Opinions.AskOpinion(r.Ctx, r.ref, api.NewOpinion{Options: task.Options{Agent: "agy"}})
}

func (r reviewed) begin() *enginetest.Turn {
	r.OK(r.ask())
	return r.Turn(r.ref)
}

func (r reviewed) end(turn *enginetest.Turn, verdict task.Verdict) api.Opinion {
	turn.Exit(verdict)
	opinion, err := r.Opinions.WaitOpinion(r.Ctx, r.ref, 0)
	require.NoError(r.T, err)
	assert.NoDirExists(r.T, turn.Worktree)
	return opinion
}

// comments returns each comment as "PLACE|TEXT".
func (r reviewed) comments() (all []string) {
	review, err := r.Reviews.Review(r.Ctx, r.ref, api.ReviewQuery{})
	require.NoError(r.T, err)
	for _, c := range review.Comments {
		all = append(all, c.Place()+"|"+c.Text)
	}
	return all
}

func TestOnlyAValidTurnCountsAndNoAnswerIsDropped(t *testing.T) {
	r := newReviewed(t)
	assert.ErrorContains(t, r.Refusal(r.Opinions.WaitOpinion(r.Ctx, r.ref, 0)), "no second opinion")

	turn := r.begin()
	failed := turn.Failed(task.ExitStatus)
	failed.Result = oneFinding
	assert.Zero(t, r.end(turn, failed).Findings)
	assert.Equal(t, task.Ready, r.Show(r.ref).State)

	turn = r.begin()
	assert.False(t, r.end(turn, turn.Valid(`{"findings": []}`)).Unparsed)
	assert.Empty(t, r.comments())

	turn = r.begin()
	assert.True(t, r.end(turn, turn.Valid("Line two looks wrong to me.")).Unparsed)
	assert.Equal(t, []string{"|Line two looks wrong to me."}, r.comments())
}

func TestAFindingKeepsAsMuchOfItsPlaceAsExists(t *testing.T) {
	r := newReviewed(t)
	turn := r.begin()
	turn.Write("a.txt", "the reviewer's edit\n")
	r.end(turn, turn.Valid(`{"findings":[{"path":"a.txt","line":"2-9","text":"Wrong."},
		{"path":"b/a.txt","line":99,"text":"Past the end."},{"path":"gone.txt","line":1,"text":"No such file."}]}`))

	assert.Equal(t, []string{"a.txt:2-3|Wrong.", "a.txt|b/a.txt:99: Past the end.", "|gone.txt:1: No such file."}, r.comments())
	assert.Equal(t, "one\ntwo\nthree\n", r.Read(r.Show(r.ref).Worktree, "a.txt"))
	assert.Zero(t, r.Show(r.ref).PendingComments, "none goes to the agent until the user accepts it")
}

func TestFindingsFollowCodeThatMovedMeanwhile(t *testing.T) {
	r := newReviewed(t)
	reviewing := r.begin()
	r.Continue(r.ref)
	r.Work(r.ref, enginetest.Files{"a.txt": "zero\none\ntwo\nthree\n"})

	assert.Equal(t, 1, r.end(reviewing, reviewing.Valid(oneFinding)).After)
	assert.Equal(t, []string{"a.txt:3|Two is wrong."}, r.comments())
}

func TestAnOpinionTakesASlotAndCanBeStopped(t *testing.T) {
	r := newReviewed(t)
	r.SetSlots(1)
	stop := func() task.State {
		opinion, err := r.Opinions.StopOpinion(r.Ctx, r.ref)
		require.NoError(t, err)
		return opinion.State
	}
	reviewing := r.begin()
	assert.ErrorContains(t, r.Refusal(r.ask()), "under way")
	other := r.Start("Other work")
	r.Held(other, task.HoldSlots)
	assert.Equal(t, task.Stopped, stop())
	assert.NoDirExists(t, reviewing.Worktree)

	queued, err := r.ask()
	require.NoError(t, err)
	assert.Equal(t, task.Queued, queued.State)
	assert.Equal(t, task.Stopped, stop())
	r.Work(other, nil)
	assert.ErrorContains(t, r.Refusal(reviewed{r.Fixture, other}.ask()), "nothing to review")

	reviewing = r.begin()
	r.OK(r.Tasks.Discard(r.Ctx, r.ref))
	assert.True(t, reviewing.Stopped(), "a closed task spends no more")
	last, err := r.Opinions.WaitOpinion(r.Ctx, r.ref, 0)
	require.NoError(t, err)
	assert.Equal(t, task.Stopped, last.State)
}
