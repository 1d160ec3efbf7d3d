package reviews_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestMarksOutliveFollowUpsRebasesAndRestarts(t *testing.T) {
	w := newWork(t, files{"n": numbered(80)})
	w.attempt(files{"n": numbered(80, "20", "twenty", "40", "forty", "60", "sixty"), "blob": "\x00one"})
	w.OK(w.review().mark("n"))
	w.OK(w.review().mark("blob"))
	assert.Equal(t, 4, w.review().Viewed)

	w.attempt(files{"n": numbered(80, "10", "ten\nmore", "20", "twenty", "40", "forty!", "60", "sixty"), "blob": "\x00two"})
	assert.Equal(t, []bool{false, true, false, true}, w.review().viewed("n"))
	assert.Zero(t, w.review().File("blob").Viewed)

	w.Commit(w.Repo, files{"n": numbered(80, "1", "# from\n# the\n# base")})
	w.rebase()
	w.Restart()
	r := w.review()
	assert.Equal(t, []bool{false, true, false, true}, r.viewed("n"))
	assert.Equal(t, []int{2, 4}, []int{r.File("n").Viewed, r.File("n").Hunks})

	cleared, err := w.Reviews.Mark(w.Ctx, w.ref, api.Mark{ShownFile: r.Shown("n"), Hunks: []string{r.Diff("n").Hunks[1].ID}})
	require.NoError(t, err)
	assert.Equal(t, 1, cleared.Viewed)
	assert.ErrorContains(t, w.Refusal(w.Reviews.Mark(w.Ctx, w.ref, api.Mark{ShownFile: r.Shown("n"), Hunks: []string{"beef"}})), "no such hunk")
}

func TestAMarkCoversOnlyWhatWasShown(t *testing.T) {
	block := numbered(9)
	edited := numbered(9, "5", "five")
	w := newWork(t, files{"twins": block + block, "n": numbered(40)})
	w.attempt(files{"twins": edited + block, "n": numbered(40, "10", "10\nreturn"), "a.txt": "seen\n", "b.txt": "b\nc d\n"})
	shown := w.review()
	w.Write(w.dir, files{"a.txt": "unseen\n"})
	for _, path := range shown.Paths() {
		w.OK(shown.mark(path))
	}
	w.Write(w.dir, files{"twins": edited + edited, "n": numbered(40, "30", "30\nreturn"), "b.txt": " b\nc d\n"})
	w.OK(w.reviewOf(api.ReviewQuery{IgnoreWhitespace: true}).mark("b.txt"))
	assert.Zero(t, w.review().Viewed)
}

func TestScopesLeaveOutWhatCameFromTheBase(t *testing.T) {
	since := api.ReviewQuery{Scope: task.ScopeSinceReview}
	w := newWork(t, files{"n": numbered(60)})
	w.attempt(files{"n": numbered(60, "10", "ten"), "a.txt": "mine\n", "first": "1\n"})
	assert.Equal(t, w.review().Files, w.reviewOf(since).Files)
	w.OK(w.review().mark("first"))
	assert.Len(t, w.reviewOf(since).Files, 3, "a review goes on until it is finished or continued")

	w.Commit(w.Repo, files{"n": numbered(60, "30", "base"), "a.txt": "theirs\n", "b.txt": "base\n"})
	turn := w.begin()
	w.rebase()
	w.Write(w.dir, files{"n": numbered(60, "10", "ten", "30", "base", "50", "fifty")})
	for _, q := range []api.ReviewQuery{{Attempt: 2}, since} {
		assert.Equal(t, []string{"-50", "+fifty"}, w.reviewOf(q).Edits("n"))
	}
	w.end(turn)
	w.Git(w.Repo, "gc", "--quiet", "--prune=now")

	for _, q := range []api.ReviewQuery{{Attempt: 2}, since} {
		r := w.reviewOf(q)
		assert.Equal(t, []string{"a.txt", "n"}, r.Paths())
		assert.Equal(t, []string{"-50", "+fifty"}, r.Edits("n"))
		assert.Equal(t, []string{"-theirs", "+mine"}, r.Edits("a.txt"), "how a conflict was settled needs review")
	}
	assert.Equal(t, []string{"a.txt", "first", "n"}, w.review().Paths())
	first := w.reviewOf(api.ReviewQuery{Attempt: 1})
	assert.Equal(t, []string{"-10", "+ten"}, first.Edits("n"))
	assert.False(t, first.Current)

	require.NoError(t, w.Reviews.FinishReview(w.Ctx, w.ref, w.review().View))
	assert.Empty(t, w.reviewOf(since).Files)
	w.attempt(files{"third": "3\n"})
	w.attempt(files{"fourth": "4\n"})
	assert.Equal(t, []string{"fourth", "third"}, w.reviewOf(since).Paths(), "continuing without a look is no review")
}
