package changes

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/session/sessiontest"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

func TestSideBySideIsRememberedAndCopiesOneSide(t *testing.T) {
	d := ready(t, files{"a.go": "package a\nvar tries = 1\n"}, files{"a.go": "package a\nvar tries = 5\nvar more\n"})
	changed := d.tab.View.Rows()[d.row("tries = 5")]
	assert.Equal(t, []task.Range{{Start: 12, End: 13}}, changed.Marks)
	assert.Equal(t, theme.SyntaxKeyword, changed.Spans[0].Color)

	d.keys("s")
	d.restart()
	assert.Equal(t, []string{"package a | package a", "var tries = 1 | var tries = 5", " | var more"}, d.rows()[1:])
	view := d.tab.View
	view.SelectAll()
	assert.Equal(t, "package a\nvar tries = 5\nvar more", view.SelectedText())
	d.cursorTo("package")
	d.Press(fyne.KeyLeft)
	d.keys("JJ")
	assert.Equal(t, "package a\nvar tries = 1", view.SelectedText())

	assert.Equal(t, 1, view.Find("package", textview.Here).Total)
	assert.Equal(t, textview.Matches{Current: 1, Total: 2}, view.Find("tries =", textview.Here))
	assert.Equal(t, textview.Matches{Current: 2, Total: 2}, view.Find("tries =", textview.Next))
}

func TestContextOpensByStepsAndStaysOpenThroughAnEdit(t *testing.T) {
	d := ready(t, files{"a.txt": numbered(300)}, files{"a.txt": numbered(300, 100, 200)})
	d.cursorTo("Show more of 93 lines")
	d.Press(fyne.KeyReturn)
	assert.Subset(t, d.rows(), []string{"line 123 of the file", "Show more of 53 lines", "line 177 of the file"})
	assert.NotContains(t, d.rows(), "line 124 of the file")
	d.tab.View.ScrollToRow(0)
	d.click("Show all")
	assert.Equal(t, "line 1 of the file", d.top())

	d.tab.View.ScrollToRow(d.row("line 110 "))
	d.write(files{"a.txt": "new\nlines\n" + numbered(300, 100, 200)})
	d.Await("The worktree differs from the validated turn")
	d.Until("the edit shows", func() bool { return d.rows()[1] == "new" })
	assert.Equal(t, "line 110 of the file", d.top())
	assert.Equal(t, "110 112 ", d.tab.View.Rows()[d.row("line 110 ")].Gutter[0].Text)
}

func TestWhiteSpaceCanBeIgnoredAndThatIsSaid(t *testing.T) {
	d := ready(t, files{"a.txt": "one\ntwo\n"}, files{"a.txt": "  one\nthree\n"})
	d.keys("w")
	d.Await("Changes in white space are hidden")
	assert.Len(t, d.rows(), 4)
	d.Tap("Show them")
	assert.Len(t, d.rows(), 5)
}

func pngOf(t *testing.T, width, height int) string {
	var out bytes.Buffer
	require.NoError(t, png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height))))
	return out.String()
}

func TestFilesWithoutPlainLinesAreExplained(t *testing.T) {
	d := working(t, files{"old.txt": numbered(20), "logo.png": pngOf(t, 30, 20), "go.sum": "a\n", "run.sh": "true\n"})
	require.NoError(t, os.Rename(filepath.Join(d.dir, "old.txt"), filepath.Join(d.dir, "new.txt")))
	want := map[string]string{
		"new.txt": "Renamed from old.txt", "data.bin": "Binary file, added with 3 bytes", "empty": "Empty file",
		"logo.png": "2000 × 10", "broken.png": "damaged", "go.sum": "Lock file, so its diff is folded",
	}
	if runtime.GOOS != "windows" {
		require.NoError(t, os.Chmod(filepath.Join(d.dir, "run.sh"), 0o755))
		require.NoError(t, os.Symlink("a.txt", filepath.Join(d.dir, "link")))
		want["run.sh"], want["link"] = "to an executable file", "A symbolic link"
	}
	d.finish(files{"data.bin": "\x00\x01\x02", "empty": "", "logo.png": pngOf(t, 2000, 10), "broken.png": "\x00no", "go.sum": "a\nlocked\n"})
	d.open(session.State{})
	show := func(path string) {
		d.keys("t" + path)
		d.Press(fyne.KeyReturn)
		require.Equal(t, path, d.tab.Path())
	}
	for path, words := range want {
		show(path)
		assert.Contains(t, d.Text(), words)
	}
	show("logo.png")
	assert.Equal(t, image.Pt(30, 20), d.tab.page.doc.pictures[0].image.Bounds().Size())
	assert.Equal(t, image.Pt(maxSide, 5), d.tab.page.doc.pictures[1].image.Bounds().Size())
	show("go.sum")
	d.Press(fyne.KeyReturn)
	assert.Contains(t, d.rows(), "locked")
}

func TestAPictureThatClaimsTooManyPixelsIsNotDecoded(t *testing.T) {
	content := []byte(pngOf(t, 1, 1))
	binary.BigEndian.PutUint32(content[16:], 30_000)
	binary.BigEndian.PutUint32(content[20:], 30_000)
	binary.BigEndian.PutUint32(content[29:], crc32.ChecksumIEEE(content[12:29]))
	var p picture
	assert.ErrorContains(t, p.decode(content), "over 25 megapixels")
	assert.Contains(t, p.caption, "30000 × 30000")
}

func TestEachFlagLeadsToItsLine(t *testing.T) {
	const test = "package a\n\nfunc TestA(t *testing.T) {\n%s}\n"
	body := strings.Repeat("\tstep()\n", 80)
	d := ready(t, files{"z_test.go": strings.Replace(test, "%s", "", 1)},
		files{"a.txt": "plain\n", ".github/workflows/ci.yml": "on: push\n", "z_test.go": strings.Replace(test, "%s", body+"\tt.Skip()\n", 1)})
	d.Await("2 flags: Test skipped, CI")
	d.keys("f")
	row, _, _ := d.tab.View.Picked()
	assert.Equal(t, "\tt.Skip()", d.rows()[row-1])
	assert.Contains(t, d.rows()[row], "Test skipped")
	d.Tap("Next flag")
	assert.Equal(t, ".github/workflows/ci.yml", d.tab.Path())
	d.Tap("List")
	d.Tap("z_test.go:84")
	assert.Equal(t, "z_test.go", d.tab.Path())
}

func TestFoldersNestAndFoldWithTheirSums(t *testing.T) {
	d := ready(t, nil, files{"top.txt": "1\n", "src/a.txt": "1\n", "src/x/y/b.txt": "1\n2\n", "src-2/c.txt": "1\n"})
	names := func() (out []string) {
		for _, n := range d.tab.files.nodes {
			out = append(out, strings.Repeat(" ", n.depth)+n.label)
		}
		return out
	}
	assert.Equal(t, []string{"top.txt", "src-2/", " c.txt", "src/", " a.txt", " x/y/", "  b.txt"}, names())
	d.Tap("a.txt")
	d.Press(fyne.KeyLeft)
	assert.Equal(t, []string{"top.txt", "src-2/", " c.txt", "src/"}, names())
	assert.Contains(t, sessiontest.Lines(d.tab.files), "+3")
	d.Press(fyne.KeyRight)
	d.Press(fyne.KeyDown)
	assert.Equal(t, "src/x/y/b.txt", d.tab.Path())

	d.tab.SetCompact(true)
	d.Tap("b.txt")
	d.Tap("top.txt")
	assert.Equal(t, "top.txt", d.tab.Path())
}

func TestTheDiffFollowsAWorkingAgentAndKeepsItsPlace(t *testing.T) {
	d := working(t, nil)
	d.open(session.State{})
	d.Await("No changes yet")
	// Longer than a page.
	d.write(files{"new.txt": numbered(6000)})
	d.Until("all of the file shows", func() bool { return d.tab.View.Len() == 6001 })
	assert.NotContains(t, d.Text(), "Revert")
	d.tab.View.ScrollToRow(d.row("line 5500 "))
	d.write(files{"new.txt": strings.Repeat("above\n", 70) + numbered(6000)})
	d.Until("the edit shows", func() bool { return d.tab.View.Len() == 6071 })
	assert.Equal(t, "line 5500 of the file", d.top())
}

func TestASubmoduleShowsItsCommitsAndTheEditsInside(t *testing.T) {
	d := working(t, nil)
	inner := filepath.Join(d.dir, "lib")
	d.world.Git(d.dir, "-c", "protocol.file.allow=always", "submodule", "add", d.world.Repo("lib"), "lib")
	d.world.Write(filepath.Join(inner, "a.txt"), "edited inside\n")
	d.finish(nil)
	d.open(session.State{})
	d.Tap("lib")
	d.Await("A submodule")
	assert.NotContains(t, d.Text(), "Revert")
	d.Tap("a.txt")
	assert.Subset(t, d.rows(), []string{"Inside the submodule lib", "edited inside"})
}

func TestAScriptIsColouredByItsFirstLine(t *testing.T) {
	const head = "#!/usr/bin/env bash\n"
	d := ready(t, files{"old": head + numbered(40)}, files{"old": head + numbered(40) + "if true\n", "new": head + "if true\n", "plain": "if true\n"})
	for _, want := range []fyne.ThemeColorName{theme.SyntaxKeyword, theme.SyntaxKeyword, ""} {
		assert.Equal(t, want, d.tab.View.Rows()[d.row("if true")].Spans[0].Color, d.tab.path)
		d.keys("n")
	}
}

func TestALongFileNameKeepsBothEnds(t *testing.T) {
	sessiontest.New(t, session.State{}, nil)
	short := bothEnds("subscription_renewal_reminder_test.go", kit.Secondary, 140)
	assert.Regexp(t, `^subs\w*…\w*_test\.go$`, short)
	assert.LessOrEqual(t, kit.Secondary.Measure(short).Width, float32(140))
	assert.Equal(t, "a.go", bothEnds("a.go", kit.Secondary, 140))
}
