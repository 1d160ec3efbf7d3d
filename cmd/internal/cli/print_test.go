package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATerminalIsShownEveryByteHoweverTheyArrive(t *testing.T) {
	var screen strings.Builder
	w := &visibleWriter{w: &screen}
	for _, b := range []byte("+é\x1b]; evil\r\n\u202e\xe9 no line end") {
		_, err := w.Write([]byte{b})
		require.NoError(t, err)
	}
	assert.Equal(t, "+é<ESC>]; evil<CR>\n<U+202E><0xE9> no line end", screen.String())
}

func TestJSONIsExactAndHoldsNoRawControl(t *testing.T) {
	const text = "é\x1b]\u009b\u202e\x7f\r\ufeff<"
	var out strings.Builder
	require.NoError(t, (&Invocation{Stdout: &out}).PrintJSON(text))
	assert.Equal(t, `"é\u001b]\u009b\u202e\u007f\r\ufeff<"`+"\n", out.String())
	var read string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &read))
	assert.Equal(t, text, read)
}
