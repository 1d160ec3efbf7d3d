package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/assets"
)

func TestTheWindowsIconIsDrawnFromTheSVG(t *testing.T) {
	file, err := drawIcon(128, 0)
	require.NoError(t, err)
	drawn, err := png.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	kept, err := png.Decode(bytes.NewReader(assets.WindowIcon))
	require.NoError(t, err)
	require.Equal(t, drawn.Bounds(), kept.Bounds())
	for at := range 128 * 128 {
		want, _, _, _ := drawn.At(at%128, at/128).RGBA()
		got, _, _, _ := kept.At(at%128, at/128).RGBA()
		// Processors round differently.
		require.InDelta(t, want, got, 0x1000, "run `go run ./packaging/generate png 128 assets/icon.png`")
	}
}

func TestNoticesCoverWhatIsLinkedAndNoMore(t *testing.T) {
	cli, err := notices("linux/amd64", []string{"drover"})
	require.NoError(t, err)
	both, err := notices("linux/amd64", []string{"drover", "drover-desktop"})
	require.NoError(t, err)
	for _, text := range []string{"\nGo 1.", "The Go Authors", "\ngo.etcd.io/bbolt v"} {
		assert.True(t, bytes.Contains(cli, []byte(text)), text)
	}
	for _, text := range []string{"\nfyne.io/fyne/v2 v", "-- glfw/LICENSE.md", "-- theme/font/NotoSans-Regular.ttf", "-- theme/font/EmojiOneColor.otf"} {
		assert.True(t, bytes.Contains(both, []byte(text)), text)
		assert.False(t, bytes.Contains(cli, []byte(text)), text)
	}
	assert.True(t, bytes.Contains(both, []byte("The JetBrains Mono Project Authors")))
	assert.False(t, bytes.Contains(both, []byte("pgregory.net/rapid")), "only tests link it")
}

func TestAModuleWithoutALicenceIsRefused(t *testing.T) {
	root := t.TempDir()
	module := component{root: root, folders: map[string]bool{root: true}}
	for name, content := range map[string]string{"license.go": "package x", "NOTICE": "Ours", "COPYING": "\n"} {
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	require.ErrorContains(t, module.describe(new(bytes.Buffer)), "has no licence file")

	require.NoError(t, os.WriteFile(filepath.Join(root, "LICENSE.md"), []byte("Use it freely."), 0o600))
	var text bytes.Buffer
	require.NoError(t, module.describe(&text))
	assert.Contains(t, text.String(), "-- LICENSE.md\n\nUse it freely.\n")
	assert.Contains(t, text.String(), "-- NOTICE\n\nOurs\n")
}
