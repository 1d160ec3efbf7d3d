//go:build desktop && linux

package screenshots

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"drover/app/session"
	"drover/tests/harness"
)

const (
	width, height = 1280, 840
	// A screen is still once stillFrames in a row differ by no more than a clock and a caret do.
	stillFrames, restlessPixels = 10, 1000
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
	run(w, "xdotool", "windowmove", id, "0", "0", "windowfocus", "--sync", id, "mousemove", "1279", "0")
	frame, still := capture(w), 0
	s.until(w, "it has loaded and is still", func() bool {
		before := frame
		if frame, still = capture(w), still+1; !s.hasLoaded(frame) || differing(before, frame) > restlessPixels {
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
			run(w, "import", "-silent", "-window", "root", file)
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

func run(w *harness.World, program string, args ...string) string {
	result := w.Finish(w.Command(program, args...))
	require.Zero(w.T, result.Code, "%s %v: %s", program, args, result.Stderr)
	return result.Stdout
}

func capture(w *harness.World) *image.NRGBA {
	frame := image.NewNRGBA(image.Rect(0, 0, width, height))
	pixels := run(w, "import", "-silent", "-window", "root", "-depth", "8", "rgba:-")
	require.Equal(w.T, len(frame.Pix), copy(frame.Pix, pixels))
	return frame
}

func differing(a, b *image.NRGBA) (pixels int) {
	for i := 0; i < len(a.Pix); i += 4 {
		if !bytes.Equal(a.Pix[i:i+4], b.Pix[i:i+4]) {
			pixels++
		}
	}
	return pixels
}

// compress keeps 256 colours, which takes a PNG to a third of its size. Common
// colours come first, so surfaces stay exact; the edges of letters share the rest.
func compress(t *testing.T, frame *image.NRGBA) []byte {
	const commonPixels, leastDistance = 2000, 12
	counts := map[color.NRGBA]int{}
	for y := range height {
		for x := range width {
			counts[frame.NRGBAAt(x, y)]++
		}
	}
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.NRGBA) int { return counts[b] - counts[a] })
	palette := color.Palette{colours[0]}
	for _, c := range colours[1:] {
		near := palette.Convert(c).(color.NRGBA)
		distance := gap(c.R, near.R) + gap(c.G, near.G) + gap(c.B, near.B)
		if len(palette) < 256 && (counts[c] >= commonPixels || distance >= leastDistance) {
			palette = append(palette, c)
		}
	}
	index := map[color.NRGBA]uint8{}
	for _, c := range colours {
		index[c] = uint8(palette.Index(c))
	}
	small := image.NewPaletted(frame.Rect, palette)
	for y := range height {
		for x := range width {
			small.SetColorIndex(x, y, index[frame.NRGBAAt(x, y)])
		}
	}
	var file bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, small))
	return file.Bytes()
}

func gap(a, b uint8) int { return int(max(a, b) - min(a, b)) }
