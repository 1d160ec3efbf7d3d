//go:build desktop && linux

package night

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/taskpane/offer"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

var writePicture = flag.Bool("write", false, "replace docs/pictures/digest.png")

const (
	width, height = 1280, 840
	mostInputs    = 20
)

// window is the real one, on a virtual display. Every click and key goes through it, and is counted.
type window struct {
	*machine
	screen harness.Screen
	inputs int
	// close ends the window, and leaves the engine.
	close func()
}

func (m *machine) openWindow() *window {
	m.Display(width, height)
	m.Setenv("FYNE_THEME=light")
	w := &window{machine: m, screen: harness.Screen{World: m.World, Width: width, Height: height}}
	program := m.Command(m.desktop)
	var log bytes.Buffer
	program.Stderr = &log
	require.NoError(m.t, program.Start())
	w.close = func() { _ = program.Process.Kill() }
	m.t.Cleanup(func() {
		_ = program.Wait()
		if m.t.Failed() {
			m.t.Logf("the window printed:\n%s", &log)
		}
	})
	var id string
	w.screen.Until("the window opens", func() bool {
		id = strings.TrimSpace(m.Finish(m.Command("xdotool", "search", "--onlyvisible", "--name", "Drover$")).Stdout)
		return id != ""
	})
	// There is no window manager to do this.
	m.Run("xdotool", "windowmove", id, "0", "0", "windowfocus", "--sync", id, "mousemove", "90", "600")
	return w
}

func (w *window) count() {
	w.inputs++
	require.LessOrEqual(w.t, w.inputs, mostInputs, "the morning takes too many clicks and keys")
}

func (w *window) press(key string) {
	w.count()
	w.Run("xdotool", "key", key)
}

func (w *window) click(at image.Point) {
	w.count()
	w.screen.Click(at)
}

func light(name fyne.ThemeColorName) color.Color {
	return color.NRGBAModel.Convert(theme.Theme{Appearance: theme.Light}.Color(name, 0))
}

// mergeButton waits for the page's one primary button, which it has only while there is something to merge.
func (w *window) mergeButton() image.Point {
	button := w.screen.AwaitBlock("the button that merges", light(theme.Accent))
	return button.Min.Add(button.Max).Div(2)
}

// look returns the screen once it has been still for longer than the window ignores input after a change.
func (w *window) look() *image.NRGBA {
	frame := w.screen.Capture()
	w.screen.Until("the screen is still", func() bool {
		before := frame
		time.Sleep(offer.ReactionTime)
		frame = w.screen.Capture()
		return harness.Alike(before, frame)
	})
	return frame
}

// readTheDigest pages down until that shows nothing new. The window opens on the digest by itself.
func (w *window) readTheDigest() {
	w.mergeButton()
	page := w.look()
	if *writePicture {
		file := filepath.Join(harness.Root(w.t), "docs", "pictures", "digest.png")
		require.NoError(w.t, os.WriteFile(file, harness.Compress(w.t, page), 0o644))
	}
	for {
		before := page
		w.press("Next")
		page = w.look()
		if harness.Alike(before, page) {
			return
		}
	}
}

// merge presses the button once, and returns the Undo of the banner that then stands below it.
func (w *window) merge(night api.Digest) (undo image.Point) {
	button := w.mergeButton()
	w.click(button)
	w.awaitAll(night, task.Merged)
	w.Drover("wait", "--all")
	// This point of the button has no text. While the merge is under way, the banner has only a link there.
	undo = image.Pt(width-48, button.Y+86)
	w.screen.Until("the window offers Undo", func() bool {
		return w.look().At(undo.X, undo.Y) != light(theme.Panel) && w.screen.Find(light(theme.Accent)).Empty()
	})
	return undo
}

// awaitAll waits until every task that a digest would merge is in a state.
func (w *window) awaitAll(d api.Digest, state task.State) {
	for _, shown := range d.Shown() {
		w.Await(shown.Task, func(t api.Task) bool { return t.State == state })
	}
}

// undo requires that the tasks return as they were.
func (w *window) undo(button image.Point, night api.Digest) {
	w.click(button)
	w.awaitAll(night, task.Ready)
	w.Drover("wait", "--all")
	w.mergeButton()
	assert.Equal(w.t, night.Shown(), w.digest().Shown())
}

// answerTheAgents takes the first choice of each question, and allows the request. They lead
// the page, and the cursor goes on to the next. Like a user, it presses again if a key came too soon.
func (w *window) answerTheAgents() {
	asks := func(need api.Need) bool { return need.Kind == api.NeedQuestion || need.Kind == api.NeedPermission }
	w.look()
	for slices.ContainsFunc(w.digest().Needs, asks) {
		w.press("1")
		w.look()
		w.Drover("wait", "--all")
		w.look()
	}
}
