package harness

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"
)

// Screen is a world's display, worked with a real pointer and keyboard and judged by its pixels.
type Screen struct {
	*World
	Width, Height int
}

// Run runs a program that has to succeed, and returns its stdout.
func (w *World) Run(program string, args ...string) string {
	w.T.Helper()
	result := w.Finish(w.Command(program, args...))
	require.Zero(w.T, result.Code, "%s %v: %s%s", program, args, result.Stdout, result.Stderr)
	return result.Stdout
}

// Click moves the pointer away afterwards, because hovering changes a button's colour.
func (s Screen) Click(at image.Point) {
	s.Run("xdotool", "mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y), "click", "1", "mousemove", "90", "600")
}

// Photograph saves the screen under the test's name, and returns the file.
func (s Screen) Photograph() string {
	file := filepath.Join(os.TempDir(), "drover-"+filepath.Base(s.T.Name())+".png")
	s.Run("import", "-silent", "-window", "root", file)
	return file
}

// Until polls, since a screen sends no event when it is drawn. Giving up leaves a screenshot.
func (s Screen) Until(what string, met func() bool) {
	s.T.Helper()
	for deadline := time.Now().Add(Patience / 4); !met(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.T.Fatalf("gave up waiting until %s; see %s", what, s.Photograph())
		}
	}
}

// Find returns the first block of a colour right of the sidebar that is as
// wide as a button and as tall as a row, or an empty rectangle.
func (s Screen) Find(colour color.Color) image.Rectangle {
	const sidebar, leastWidth, leastHeight = 200, 32, 18
	pixels := s.Run("import", "-silent", "-window", "root", "-depth", "8", "rgb:-")
	c := color.NRGBAModel.Convert(colour).(color.NRGBA)
	want := string([]byte{c.R, c.G, c.B})
	run := func(x, y, dx, dy int) (n int) {
		for ; x < s.Width && y < s.Height && pixels[3*(y*s.Width+x):][:3] == want; x, y = x+dx, y+dy {
			n++
		}
		return n
	}
	for y := range s.Height {
		for x := sidebar; x < s.Width; x++ {
			if across, down := run(x, y, 1, 0), run(x, y, 0, 1); across >= leastWidth && down >= leastHeight {
				return image.Rect(x, y, x+across, y+down)
			}
		}
	}
	return image.Rectangle{}
}

// AwaitBlock waits until [Screen.Find] finds one. what is only for the failure's message.
func (s Screen) AwaitBlock(what string, colour color.Color) (found image.Rectangle) {
	s.T.Helper()
	s.Until(what+" shows", func() bool {
		found = s.Find(colour)
		return !found.Empty()
	})
	return found
}
