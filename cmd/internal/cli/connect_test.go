package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
)

func TestAWaitThatCannotReachTheNextEngineSaysThatItsTaskGoesOn(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(notAFolder, nil, 0o600))
	t.Setenv("DROVER_HOME", notAFolder)

	err := WaitAcrossRestart(t.Context(), nil, "aaaa0001", func(*api.Client) error { return api.ErrDisconnected })
	assert.ErrorContains(t, err, "task aaaa0001 goes on; `drover wait aaaa0001` waits again")
	assert.ErrorContains(t, err, notAFolder, "the cause is kept")
}
