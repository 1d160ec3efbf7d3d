package forge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALogEndsAtItsLastError(t *testing.T) {
	const stamp = "2026-03-04T12:00:00.1234567Z "
	log := stamp + "FAIL TestSlug\n" + stamp + "##[error]Exit code 1.\n" + strings.Repeat(stamp+"Cleaning up\n", 1000)
	assert.Equal(t, "FAIL TestSlug\n##[error]Exit code 1.", gist(log))
	assert.Len(t, gist(strings.Repeat("x", 9000)), 8<<10)
}
