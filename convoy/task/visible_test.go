package task

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestControlsAreSpelledOutAndHideNothing(t *testing.T) {
	assert.Equal(t, "a<ESC>]; evil\n\té<CR><U+009B><0x9B><U+202E><U+007F><NUL><ESC>[8m", Visible("a\x1b]; evil\n\té\r\u009b\x9b\u202e\x7f\x00\x1b[8m"))
	assert.Equal(t, "a<LF>b<TAB>c<ESC>", VisibleName("a\nb\tc\x1b"))
	assert.Equal(t, "a<ESC>] b <U+202E>c", OneLine("a\x1b]\r\nb \u202ec", 40))
	rapid.Check(t, func(t *rapid.T) {
		shown := Visible(string(rapid.SliceOf(rapid.Byte()).Draw(t, "before")) + "end")
		require.True(t, utf8.ValidString(shown) && strings.HasSuffix(shown, "end"))
		require.False(t, strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }))
	})
}

func TestOnlyStylingIsTakenOutOfOutput(t *testing.T) {
	assert.Equal(t, "FAIL a.go", Unstyled("\x1b[2K\x1b[?25l\x1b[1;38:5:9mFAIL\x1b(B\x1b[m \x1b]8;;file:///a.go\x1b\\a.go\x1b]8;;\a"))
	for _, kept := range []string{"\x1b] the rest", "\x1b]0;a title\a", "\x1bP text \x1b\\", "\x1b[ error"} {
		assert.Equal(t, kept, Unstyled(kept))
	}
}
