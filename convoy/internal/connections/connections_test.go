package connections_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
	"drover/store"
)

func server(key string) string {
	return fmt.Sprintf(`{"command": "docs-server", "env": {"API_KEY": %q}}`, key)
}

// withDocs returns a fixture whose connection docs has a secret, a project and an allowed tool.
func withDocs(t *testing.T) (*enginetest.Fixture, task.Connection) {
	f := enginetest.New(t)
	added, err := f.Connections.AddConnections(f.Ctx, api.NewConnections{Name: "docs", Config: server("first-key-0001")})
	require.NoError(t, err)
	f.OK(f.Connections.SelectConnection(f.Ctx, "DOCS", api.ConnectionChoice{Project: f.Project(task.ProjectSettings{}), Selected: true}))
	docs, err := f.Connections.GrantTools(f.Ctx, "docs", api.ToolGrant{ID: added.Connections[0].ID, Tools: []string{"find"}, Allowed: true})
	require.NoError(t, err)
	return f, docs
}

// keyOf returns a connection's secret, or "" if the keychain has none.
func keyOf(f *enginetest.Fixture, c task.Connection) string {
	key, err := f.TaskEnv.Keychain().Secret(f.Ctx, c, c.SecretNames()[0])
	if !errors.Is(err, store.ErrNoKey) {
		require.NoError(f.T, err)
	}
	return key
}

func names(f *enginetest.Fixture) (all []string) {
	connections, err := f.Connections.Connections(f.Ctx)
	require.NoError(f.T, err)
	for _, c := range connections {
		all = append(all, c.Name)
	}
	return all
}

func TestANewNameKeepsTheSecretsAndTheGrants(t *testing.T) {
	f, docs := withDocs(t)
	saved, err := f.Connections.EditConnection(f.Ctx, "docs", api.ConnectionEdit{Name: "manual", Config: server(task.Kept)})
	require.NoError(t, err)

	docs.Name = "manual"
	assert.Equal(t, []task.Connection{docs}, saved.Connections)
	assert.Equal(t, []string{"manual"}, names(f))
	assert.Equal(t, "first-key-0001", keyOf(f, docs))
	assert.NotContains(t, f.Read(f.Home.Private(), "drover.db"), "first-key-0001")
}

func TestAnotherServerOrKeyLosesTheGrants(t *testing.T) {
	for config, key := range map[string]string{
		server("second-key-0002"): "second-key-0002",
		strings.Replace(server(task.Kept), "docs-server", "other-server", 1): "first-key-0001",
	} {
		t.Run(key, func(t *testing.T) {
			f, docs := withDocs(t)
			saved, err := f.Connections.EditConnection(f.Ctx, "docs", api.ConnectionEdit{Config: config})
			require.NoError(t, err)

			changed := saved.Connections[0]
			assert.Empty(t, changed.Allowed)
			assert.Equal(t, docs.Projects, changed.Projects)
			assert.Contains(t, saved.Notes[0], "docs has changed")
			assert.Equal(t, key, keyOf(f, changed))
			assert.Empty(t, keyOf(f, docs))

			stale := api.ToolGrant{ID: docs.ID, Tools: []string{"find"}, Allowed: true}
			assert.Equal(t, task.CodeChanged, f.Refusal(f.Connections.GrantTools(f.Ctx, "docs", stale)).Code)
		})
	}
}

func TestARefusedChangeLeavesEveryConnectionAsItWas(t *testing.T) {
	f, docs := withDocs(t)
	f.OK(f.Connections.AddConnections(f.Ctx, api.NewConnections{Name: "other", Config: `{"command": "other"}`}))
	several := fmt.Sprintf(`{"mcpServers": {"Docs": %s, "new": %s}}`, server("second-key-0002"), server(task.Kept))

	assert.Equal(t, task.OverruleReplace, f.Refusal(f.Connections.AddConnections(f.Ctx, api.NewConnections{Config: several})).Confirm)
	assert.ErrorContains(t, f.Refusal(f.Connections.AddConnections(f.Ctx, api.NewConnections{Config: several, Replace: true})), "nothing to keep")
	assert.ErrorContains(t, f.Refusal(f.Connections.EditConnection(f.Ctx, "docs", api.ConnectionEdit{Name: "Other", Config: server(task.Kept)})), "already a connection")
	assert.Equal(t, task.CodeNotFound, f.Refusal(f.Connections.SelectConnection(f.Ctx, "docs", api.ConnectionChoice{Project: "none", Selected: true})).Code)
	assert.ErrorContains(t, f.Refusal(f.Connections.GrantTools(f.Ctx, "docs", api.ToolGrant{ID: docs.ID, Tools: []string{"a b"}, Allowed: true})), "not a tool's name")

	now, err := f.Connections.Connection(f.Ctx, "docs")
	require.NoError(t, err)
	assert.Equal(t, docs, now)
	assert.Equal(t, "first-key-0001", keyOf(f, docs))
	assert.Equal(t, []string{"docs", "other"}, names(f))
}

func TestARemovalTakesTheSecretsAlong(t *testing.T) {
	f, docs := withDocs(t)
	f.OK(f.Connections.RemoveConnection(f.Ctx, " Docs ", api.ConnectionRemoval{}))
	assert.Empty(t, names(f))
	assert.Empty(t, keyOf(f, docs))
	assert.Equal(t, task.CodeNotFound, f.Refusal(f.Connections.Connection(f.Ctx, "docs")).Code)
}

func TestAServerWhoseSecretHasGoneIsNotStarted(t *testing.T) {
	f, docs := withDocs(t)
	require.NoError(t, f.TaskEnv.Keychain().DeleteSecrets(f.Ctx, docs))
	assert.ErrorContains(t, f.Refusal(f.Connections.TestConnection(f.Ctx, "docs")), "no longer has env/API_KEY")
}
