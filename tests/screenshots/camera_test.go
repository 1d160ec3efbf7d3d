//go:build desktop && linux

package screenshots

import (
	"encoding/json"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"drover/app/session"
	"drover/tests/harness"
)

const (
	width, height = 1280, 840
	// A screen is still once so many frames in a row are alike.
	stillFrames = 10
)

// scene is one picture. The window is opened on it, as it reopens on what a
// user last saw, so nothing here knows where a control is.
type scene struct {
	name string
	// loaded is a colour that the right of the window has only once its content has arrived.
	loaded fyne.ThemeColorName
	state  session.State
}

func (s scene) shoot(w *harness.World, program string) *image.NRGBA {
	state, err := json.Marshal(s.state)
	require.NoError(w.T, err)
	w.Write(filepath.Join(w.Data.Private(), "window.json"), string(state))
	window := w.Command(program)
	require.NoError(w.T, window.Start())
	defer func() {
		_ = window.Process.Kill()
		_ = window.Wait()
	}()

	var id string
	s.until(w, "the window opens", func() bool {
		id = strings.TrimSpace(w.Finish(w.Command("xdotool", "search", "--onlyvisible", "--name", "Drover$")).Stdout)
		return id != ""
	})
	// There is no window manager to place it. The pointer goes where it hovers over nothing.
	w.Run("xdotool", "windowmove", id, "0", "0", "windowfocus", "--sync", id, "mousemove", "1279", "0")
	screen := harness.Screen{World: w, Width: width, Height: height}
	frame, still := screen.Capture(), 0
	s.until(w, "it has loaded and is still", func() bool {
		before := frame
		if frame, still = screen.Capture(), still+1; !s.hasLoaded(frame) || !harness.Alike(before, frame) {
			still = 0
		}
		return still == stillFrames
	})
	return frame
}

// until polls, since a screen sends no event when it is drawn. Giving up leaves a screenshot.
func (s scene) until(w *harness.World, what string, met func() bool) {
	for deadline := time.Now().Add(90 * time.Second); !met(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			file := filepath.Join(os.TempDir(), "drover-"+s.name+".png")
			w.Run("import", "-silent", "-window", "root", file)
			w.T.Fatalf("%s: gave up waiting until %s; see %s", s.name, what, file)
		}
	}
}

func (s scene) hasLoaded(frame *image.NRGBA) bool {
	want := color.NRGBAModel.Convert(s.state.Theme.Color(s.loaded, 0))
	left := width / 2
	if s.state.Page != "task" && s.state.Page != "new-task" {
		// With no task list, the page begins beside the sidebar.
		left = width / 5
	}
	for y := range height {
		for x := left; x < width; x++ {
			if frame.NRGBAAt(x, y) == want {
				return true
			}
		}
	}
	return false
}
