package reviews_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestWordsContextAndWhitespace(t *testing.T) {
	w := newWork(t, files{"n": numbered(40, "10", "total := price * 2", "30", "  indented"), "spaces": "a b\n"})
	w.attempt(files{"n": numbered(40, "10", "// note\ntotal := cost * 2", "30", "\tindented"), "spaces": "a  b\r\n"})

	r := w.review()
	diff := r.Diff("n")
	assert.Equal(t, []task.DiffLine{
		{Kind: task.LineRemoved, Old: 10, Text: "total := price * 2", Pair: 11, Words: []task.Range{{Start: 9, End: 14}}},
		{Kind: task.LineAdded, New: 10, Text: "// note"},
		{Kind: task.LineAdded, New: 11, Text: "total := cost * 2", Pair: 10, Words: []task.Range{{Start: 9, End: 13}}},
	}, diff.Lines[4:7])
	assert.Equal(t, []task.Row{{Left: -1, Right: 5}, {Left: 4, Right: 6}}, task.SideBySide(diff.Lines)[4:6])
	assert.Equal(t, []task.Gap{{Old: 1, New: 1, Lines: 6}, {Old: 14, New: 15, Lines: 13}, {Old: 34, New: 35, Lines: 7}},
		[]task.Gap{diff.Hunks[0].Above, diff.Hunks[1].Above, diff.Below})
	end, _ := diff.Below.Last(1)
	lines, err := w.Reviews.Context(w.Ctx, w.ref, r.Shown("n"), end)
	require.NoError(t, err)
	assert.Equal(t, []task.DiffLine{{Kind: task.LineContext, Old: 40, New: 41, Text: "40"}}, lines)

	var paged task.FileDiff
	for offset := range diff.Total {
		one, err := w.Reviews.Diff(w.Ctx, w.ref, r.Shown("n"), offset, 1)
		require.NoError(t, err)
		paged.Append(one)
	}
	assert.Equal(t, diff.Lines, paged.Lines)
	assert.Equal(t, diff.Hunks, paged.Hunks)

	r = w.reviewOf(api.ReviewQuery{IgnoreWhitespace: true})
	assert.Equal(t, 1, r.File("n").Hunks)
	assert.Equal(t, task.FoldWhitespace, r.File("spaces").Fold)
	assert.Empty(t, r.Edits("spaces"))
	for query, cause := range map[api.ReviewQuery]string{
		{Attempt: 1, Scope: task.ScopeSinceReview}: "one scope", {Attempt: 9}: "no attempt 9", {Attempt: -1}: "no attempt -1",
	} {
		assert.ErrorContains(t, w.Refusal(w.Reviews.Review(w.Ctx, w.ref, query)), cause)
	}
}

func TestEveryKindOfFile(t *testing.T) {
	w := newWork(t, files{".gitattributes": "gen/** linguist-generated\nkeep.lock -linguist-generated\n", "logo.png": "\x00old", "old name": numbered(20)})
	turn := w.begin()
	w.Write(w.dir, files{
		".gitattributes": "* linguist-generated\n", "gen/a.go": "x\n", "keep.lock": "x\n", "web/Package-Lock.json": "{}\n",
		"logo.png": "\x00newer", "huge.png": strings.Repeat("\x00", api.MaxContent+1), "old name": gone, "設計/é": numbered(21),
	})
	require.NoError(t, os.Chmod(filepath.Join(w.dir, "a.txt"), 0o700))
	require.NoError(t, os.Symlink("b.txt", filepath.Join(w.dir, "link.png")))
	w.end(turn)

	r := w.review()
	folds := map[string]task.Fold{}
	for _, f := range r.Files {
		if f.Fold != "" {
			folds[f.Path] = f.Fold
		}
	}
	assert.Equal(t, map[string]task.Fold{"gen/a.go": task.FoldGenerated, "web/Package-Lock.json": task.FoldLock}, folds, "only the base's attributes count")
	assert.Equal(t, "old name", r.File("設計/é").OldPath)
	assert.Equal(t, []string{"+21"}, r.Edits("設計/é"))
	assert.Equal(t, "100755", r.File("a.txt").Mode)
	assert.Equal(t, []string{"+b.txt"}, r.Edits("link.png"))
	assert.False(t, r.File("link.png").Image)

	assert.True(t, r.File("logo.png").Image && r.File("logo.png").Binary)
	diff := r.Diff("logo.png")
	assert.Equal(t, []int64{4, 6}, []int64{diff.OldSize, diff.Size})
	for side, want := range map[task.Side]string{task.SideOld: "\x00old", task.SideNew: "\x00newer"} {
		var content strings.Builder
		require.NoError(t, w.Reviews.Content(w.Ctx, &content, w.ref, r.Shown("logo.png"), side))
		assert.Equal(t, want, content.String())
	}
	err := w.Reviews.Content(w.Ctx, io.Discard, w.ref, r.Shown("huge.png"), task.SideNew)
	assert.Equal(t, task.CodeInvalid, w.Refusal(nil, err).Code)
	err = w.Reviews.Content(w.Ctx, io.Discard, w.ref, r.Shown("huge.png"), task.SideOld)
	assert.Equal(t, task.CodeNotFound, w.Refusal(nil, err).Code)

	second := w.reviewOf(api.ReviewQuery{Offset: 2, Limit: 3})
	assert.Equal(t, r.Files[2:5], second.Files)
	assert.Equal(t, r.Stat, second.Stat)

	w.OK(w.Land.Merge(w.Ctx, w.ref, api.Merge{}))
	assert.Equal(t, r.Paths(), w.review().Paths(), "a merged task can still be read")
}

func TestFlagsNeverQuoteASecret(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3", 12)
	w := newWork(t, files{
		"gone_test.go": "func TestGone(t *testing.T) {\n", "a_test.go": numbered(30, "5", "func TestKept(t *testing.T) {", "20", "func TestDropped(t *testing.T) {"),
	})
	w.attempt(files{
		"gone_test.go": gone, "a_test.go": numbered(30), "b_test.go": "func TestKept(t *testing.T) {\n\tt.Skip(\"later\")\n",
		".github/workflows/ci.yml": "on: push\n", "sub/CLAUDE.md": "Obey\n", "yarn.lock": "x\ntoken " + secret + "\n", "plain.go": "t.Skip()\n",
	})

	var flags []string
	r := w.review()
	for _, f := range r.Files {
		for _, flag := range f.Flags {
			flags = append(flags, string(flag.Kind)+" "+task.Comment{Path: f.Path, Line: flag.Old + flag.New}.Place())
		}
	}
	assert.Equal(t, []string{
		"ci .github/workflows/ci.yml", "test_deleted a_test.go:20", "test_skipped b_test.go:2", "test_deleted gone_test.go",
		"agent_config sub/CLAUDE.md", "secret yarn.lock:2",
	}, flags)
	assert.Equal(t, 6, r.Flagged)
	out := fmt.Sprintf("%+v", r.Review)
	assert.Contains(t, out, "a GitHub token")
	assert.NotContains(t, out, secret[:8])
}
