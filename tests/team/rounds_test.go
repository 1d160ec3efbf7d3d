//go:build real

package team_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHookThatStampsEveryCommitIsBoundedAndMasked(t *testing.T) {
	m := newTeam(t)
	m.Setenv("SHOP_TOKEN=made-up-value-1234")
	hook := "#!/bin/sh\necho \"with $SHOP_TOKEN\"; echo stamp >>b.txt; git add b.txt\n"
	require.NoError(t, os.WriteFile(filepath.Join(m.repo, ".git", "hooks", "pre-commit"), []byte(hook), 0o700))
	task := m.ready("c.txt", "c\n")
	// Each of its two commits gets a stamp that the other lacks.
	assert.Contains(t, m.Drover("merge", "--method", "merge", string(task.ID)).Stderr, "changes b.txt each time")
	assert.Equal(t, "b\n", m.Read(m.repo, "b.txt"))

	said := m.do(task, "merge")
	assert.Contains(t, said, "Your hooks said:\nwith ")
	assert.NotContains(t, said, "made-up-value")
}
