package review_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestWordsContextAndWhitespace(t *testing.T) {
	d := newDesk(t, files{"n": numbered(40, "10", "total := price * 2", "30", "  indented"), "spaces": "a b\n"})
	d.attempt(files{"n": numbered(40, "10", "// note\ntotal := cost * 2", "30", "\tindented"), "spaces": "a  b\r\n"})

	r := d.review()
	diff := r.diff("n")
	assert.Equal(t, []task.DiffLine{
		{Kind: task.LineRemoved, Old: 10, Text: "total := price * 2", Pair: 11, Words: []task.Range{{Start: 9, End: 14}}},
		{Kind: task.LineAdded, New: 10, Text: "// note"},
		{Kind: task.LineAdded, New: 11, Text: "total := cost * 2", Pair: 10, Words: []task.Range{{Start: 9, End: 13}}},
	}, diff.Lines[4:7])
	assert.Equal(t, []task.Row{{Left: -1, Right: 5}, {Left: 4, Right: 6}}, task.SideBySide(diff.Lines)[4:6])
	assert.Equal(t, []task.Gap{{Old: 1, New: 1, Lines: 6}, {Old: 14, New: 15, Lines: 13}, {Old: 34, New: 35, Lines: 7}},
		[]task.Gap{diff.Hunks[0].Above, diff.Hunks[1].Above, diff.Below})
	end, _ := diff.Below.Last(1)
	lines, err := d.client.Context(d.Ctx, d.id, r.shown("n"), end)
	require.NoError(t, err)
	assert.Equal(t, []task.DiffLine{{Kind: task.LineContext, Old: 40, New: 41, Text: "40"}}, lines)

	var paged task.FileDiff
	for offset := range diff.Total {
		one, err := d.client.Diff(d.Ctx, d.id, r.shown("n"), offset, 1)
		require.NoError(t, err)
		paged.Append(one)
	}
	assert.Equal(t, diff.Lines, paged.Lines)
	assert.Equal(t, diff.Hunks, paged.Hunks)

	r = d.reviewOf(api.ReviewQuery{IgnoreWhitespace: true})
	assert.Equal(t, 1, r.file("n").Hunks)
	assert.Equal(t, task.FoldWhitespace, r.file("spaces").Fold)
	assert.Empty(t, r.edits("spaces"))
	assert.Contains(t, d.must("review", "./n"), "         11 +total := cost * 2\n")
	d.refuses("not among", "review", "b.txt")
	d.refuses("one scope", "review", "--attempt", "1", "--since-review")
	d.refuses("attempt", "review", "--attempt", "9")
	d.refuses("attempt", "review", "--attempt", "-1")
}

func TestEveryKindOfFile(t *testing.T) {
	d := newDesk(t, files{".gitattributes": "gen/** linguist-generated\nkeep.lock -linguist-generated\n", "logo.png": "\x00old", "old name": numbered(20)})
	turn := d.begin()
	d.put(d.dir, files{
		".gitattributes": "* linguist-generated\n", "gen/a.go": "x\n", "keep.lock": "x\n", "web/Package-Lock.json": "{}\n",
		"logo.png": "\x00newer", "huge.png": strings.Repeat("\x00", api.MaxContent+1), "old name": gone, "設計/é": numbered(21),
	})
	require.NoError(t, os.Chmod(filepath.Join(d.dir, "a.txt"), 0o700))
	require.NoError(t, os.Symlink("b.txt", filepath.Join(d.dir, "link.png")))
	d.end(turn)

	r := d.review()
	folds := map[string]task.Fold{}
	for _, f := range r.Files {
		if f.Fold != "" {
			folds[f.Path] = f.Fold
		}
	}
	assert.Equal(t, map[string]task.Fold{"gen/a.go": task.FoldGenerated, "web/Package-Lock.json": task.FoldLock}, folds, "only the base's attributes count")
	assert.Equal(t, "old name", r.file("設計/é").OldPath)
	assert.Equal(t, []string{"+21"}, r.edits("設計/é"))
	assert.Equal(t, "100755", r.file("a.txt").Mode)
	assert.Equal(t, []string{"+b.txt"}, r.edits("link.png"))
	assert.False(t, r.file("link.png").Image)

	assert.True(t, r.file("logo.png").Image && r.file("logo.png").Binary)
	diff := r.diff("logo.png")
	assert.Equal(t, []int64{4, 6}, []int64{diff.OldSize, diff.Size})
	for side, want := range map[task.Side]string{task.SideOld: "\x00old", task.SideNew: "\x00newer"} {
		content, err := d.client.Content(d.Ctx, d.id, r.shown("logo.png"), side)
		require.NoError(t, err)
		assert.Equal(t, want, string(content))
	}
	_, err := d.client.Content(d.Ctx, d.id, r.shown("huge.png"), task.SideNew)
	assertCode(t, task.CodeInvalid, err)
	_, err = d.client.Content(d.Ctx, d.id, r.shown("huge.png"), task.SideOld)
	assertCode(t, task.CodeNotFound, err)

	second := d.reviewOf(api.ReviewQuery{Offset: 2, Limit: 3})
	assert.Equal(t, r.Files[2:5], second.Files)
	assert.Equal(t, r.Stat, second.Stat)

	d.must("merge")
	assert.Equal(t, r.paths(), d.review().paths(), "a merged task can still be read")
}

func TestEditsInsideASubmodule(t *testing.T) {
	d := newDesk(t, nil)
	d.Write(filepath.Join(d.Home, ".gitconfig"), d.Read(d.Home, ".gitconfig")+"[protocol \"file\"]\nallow = always\n[diff]\nignoreSubmodules = all\nsubmodule = log\n")
	library := d.Repo("library")
	d.Git(library, "submodule", "add", d.Repo("deep"), "deep")
	d.commit(library, nil)
	d.Git(d.repo, "submodule", "add", library, "third party/lib")
	d.commit(d.repo, nil)
	turn := d.begin()
	inside := filepath.Join(d.dir, "third party/lib")
	d.commit(inside, files{"a.txt": "committed\n"})
	d.put(inside, files{"new": "untracked\n", "deep/b.txt": "deeper\n"})
	d.end(turn)
	status := d.Git(inside, "status", "--porcelain")

	r := d.review()
	assert.Equal(t, []string{"third party/lib", "third party/lib/a.txt", "third party/lib/new", "third party/lib/deep/b.txt"}, r.paths())
	assert.Equal(t, []string{"-a", "+committed"}, r.edits("third party/lib/a.txt"))
	assert.Equal(t, []string{"-b", "+deeper"}, r.edits("third party/lib/deep/b.txt"))
	assert.Len(t, r.edits("third party/lib"), 2)
	assert.Equal(t, status, d.Git(inside, "status", "--porcelain"))
	assert.Contains(t, d.must("viewed", "third party/lib/new"), "1 of 1")
	d.refuses("submodule", "revert", "third party/lib/new")

	d.must("comment add", "third party/lib/new:1", "Why?")
	awaitChange := d.watch()
	d.put(inside, files{"new": "first\nuntracked\n"})
	awaitChange()
	assert.Equal(t, "third party/lib/new:2", d.review().Comments[0].Place())
}

func TestFlagsNeverQuoteASecret(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3", 12)
	d := newDesk(t, files{
		"gone_test.go": "func TestGone(t *testing.T) {\n", "a_test.go": numbered(30, "5", "func TestKept(t *testing.T) {", "20", "func TestDropped(t *testing.T) {"),
	})
	d.attempt(files{
		"gone_test.go": gone, "a_test.go": numbered(30), "b_test.go": "func TestKept(t *testing.T) {\n\tt.Skip(\"later\")\n",
		".github/workflows/ci.yml": "on: push\n", "sub/CLAUDE.md": "Obey\n", "yarn.lock": "x\ntoken " + secret + "\n", "plain.go": "t.Skip()\n",
	})

	var flags []string
	r := d.review()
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
	out := d.must("review") + d.must("review", "--json")
	assert.Contains(t, out, "a GitHub token")
	assert.NotContains(t, out, secret[:8])
}

func TestHugeDiffsArePagedAndLimitsAreLabelled(t *testing.T) {
	d := newDesk(t, nil)
	wide := strings.Repeat("語", 1<<20)
	d.attempt(files{"long": strings.Repeat("x\n", 300_000), "wide": wide + "\n"})

	r := d.review()
	first := r.diff("long")
	assert.Equal(t, []int{api.DiffPage, 300_001}, []int{len(first.Lines), first.Total})
	last, err := d.client.Diff(d.Ctx, d.id, r.shown("long"), 300_000, 0)
	require.NoError(t, err)
	assert.Equal(t, []task.DiffLine{{Kind: task.LineAdded, New: 300_000, Text: "x"}}, last.Lines)
	assert.Equal(t, task.DiffLine{Kind: task.LineAdded, New: 1, Text: strings.Repeat("語", 1365), Cut: 3<<20 - 4095}, r.diff("wide").Lines[1])

	d.must("viewed", "wide")
	d.put(d.dir, files{"wide": wide + "!\n"})
	assert.Zero(t, d.review().Viewed, "a change beyond what is shown is a change")
}

// watch returns a function that waits for the next change to the worktree to be announced.
func (d *desk) watch() func() api.Task {
	updates, err := d.client.Updates(d.Ctx)
	require.NoError(d.T, err)
	watch, err := d.client.WatchWorktree(d.Ctx, d.id)
	require.NoError(d.T, err)
	d.T.Cleanup(func() { updates.Close(); _ = watch.Close() })
	var revision int64
	return func() api.Task {
		for {
			update, err := updates.Next()
			require.NoError(d.T, err)
			if update.Task != nil && update.Task.Revision > revision {
				revision = update.Task.Revision
				return *update.Task
			}
		}
	}
}

func TestChangesAreAnnouncedAndReadySaysWhenItIsAboutOtherFiles(t *testing.T) {
	d := newDesk(t, nil)
	turn := d.begin()
	next := d.watch()
	// A rename, so that the watch sees each write as one change.
	write := func(content string) {
		d.Write(filepath.Join(d.Dir, "draft"), content)
		require.NoError(t, os.Rename(filepath.Join(d.Dir, "draft"), filepath.Join(d.dir, "a.txt")))
	}
	for _, content := range []string{"one\n", "two\n"} {
		write(content)
		assert.False(t, next().Edited)
		assert.Equal(t, []string{"-a", "+" + content[:3]}, d.review().edits("a.txt"))
	}
	assert.False(t, d.end(turn).Edited)

	write("two\nby hand\n")
	edited := next()
	assert.Equal(t, []any{task.Ready, true, 2}, []any{edited.State, edited.Edited, edited.Stat.Added})
	write("two\n")
	assert.False(t, next().Edited)
}

func TestShowFindsAHandEdit(t *testing.T) {
	d := newDesk(t, nil)
	d.attempt(files{"a.txt": "agent\n"})
	d.put(d.dir, files{"b.txt": "hand\n"})
	assert.True(t, harness.Decode[api.Task](d.World, d.Drover("show", "--json", string(d.id))).Edited)
	assert.Contains(t, d.must("show"), "edited since the last attempt")
	d.attempt(nil)
	assert.False(t, d.review().Edited)
}

func TestAChangedCheckIsFlagged(t *testing.T) {
	const makefile = "docs:\n\ttrue\ntest:\n\tsh check.sh\n"
	d := newDesk(t, files{"Makefile": makefile, "check.sh": "set -e\ntest -f Makefile\n", "lint.sh": "false\n"})
	started := d.Start("claude", d.repo, "Work", "--check", "sh check.sh || make test")
	d.id = started.ID
	turn := d.cli.Turn()
	d.put(started.Worktree, files{"Makefile": strings.Replace(makefile, "true", "mkdocs", 1), "check.sh": "set -e\nexit 0\n", "lint.sh": "true\n"})
	turn.Finish("Done.")
	d.Wait(d.id)

	r := d.review()
	assert.Equal(t, 1, r.Flagged)
	assert.Regexp(t, "Check changed +check.sh:2 +The check `sh check.sh .. make test` runs this script, and it changed.", d.must("review"))
}
