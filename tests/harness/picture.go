package harness

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Capture returns what the screen shows.
func (s Screen) Capture() *image.NRGBA {
	frame := image.NewNRGBA(image.Rect(0, 0, s.Width, s.Height))
	pixels := s.Run("import", "-silent", "-window", "root", "-depth", "8", "rgba:-")
	require.Equal(s.T, len(frame.Pix), copy(frame.Pix, pixels))
	return frame
}

// Alike reports whether two frames differ by no more than a clock and a caret do.
func Alike(a, b *image.NRGBA) bool {
	const restlessPixels = 1000
	differing := 0
	for i := 0; i < len(a.Pix); i += 4 {
		if !bytes.Equal(a.Pix[i:i+4], b.Pix[i:i+4]) {
			differing++
		}
	}
	return differing <= restlessPixels
}

// Compress keeps 256 colours, which takes a PNG to a third of its size. Common
// colours come first, so surfaces stay exact; the edges of letters share the rest.
func Compress(t testing.TB, frame *image.NRGBA) []byte {
	const commonPixels, leastDistance = 2000, 12
	counts := map[color.NRGBA]int{}
	for y := range frame.Rect.Dy() {
		for x := range frame.Rect.Dx() {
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
	for y := range frame.Rect.Dy() {
		for x := range frame.Rect.Dx() {
			small.SetColorIndex(x, y, index[frame.NRGBAAt(x, y)])
		}
	}
	var file bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, small))
	return file.Bytes()
}

func gap(a, b uint8) int { return int(max(a, b) - min(a, b)) }
