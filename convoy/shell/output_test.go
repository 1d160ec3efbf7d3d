package shell

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"

	"drover/worktree"
)

func TestOutputIsPlainAndMaskedHoweverItArrives(t *testing.T) {
	secrets := SecretsIn([]worktree.CopiedFile{{Path: ".env", Data: []byte("# keys\r\nexport API_TOKEN=\"abc def ghi\"\r\nMODE=development\nDB=postgres://me:pw@db/x\nPASS=short\n")}})
	const printed = "\x1b[1m10%\r100%\x1b[0m\r\ntoken abc def ghi in development\x1b] rest\npostgres://me:pw@db/x é\xff"
	var got strings.Builder
	readPlain(iotest.OneByteReader(strings.NewReader(printed)), secrets, func(text string) { got.WriteString(text) })
	assert.Equal(t, "10%\n100%\ntoken [hidden] in development<ESC>] rest\npostgres://[hidden]db/x é<0xFF>", got.String())
}

func TestALikelySecretIsMaskedThoughNoFileHoldsIt(t *testing.T) {
	assert.Equal(t, "using [hidden]\n", plain("using ghp_"+strings.Repeat("aB3", 12)+"\n", nil))
}

func TestALineOfAnyLengthGetsThrough(t *testing.T) {
	line, total := strings.Repeat("x", 200<<10), 0
	readPlain(strings.NewReader(line), nil, func(text string) { total += len(text) })
	assert.Equal(t, len(line), total)
}
