package app

import (
	"encoding/json"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/tests/harness"
)

const firstKey, secondKey = "key-that-came-first", "key-that-came-second"

// withKeyring is withProject on an engine that has a real keychain.
func withKeyring(t *testing.T) (*bench, *harness.Keyring) {
	w := harness.New(t)
	keyring := w.Keyring()
	b := benchIn(w)
	b.addShop()
	b.settleAgents()
	return b, keyring
}

func (b *bench) typeAccount(name, key string) {
	b.Type(name)
	b.Press(fyne.KeyReturn)
	b.Type(key)
}

func (b *bench) assertUnseen(key string) {
	b.world.T.Helper()
	state, err := json.Marshal(b.State())
	require.NoError(b.world.T, err)
	assert.NotContains(b.world.T, b.Text()+string(state), key)
	assert.Empty(b.world.T, b.world.FilesWith(key))
}

func TestTheTermsLeadToAnAccountThatATaskThenUses(t *testing.T) {
	b, keyring := withKeyring(t)
	b.Type("Fix it")
	b.pick("Claude Code", "Antigravity")
	b.Tap("Add an API-key account")
	b.typeAccount("work", firstKey)
	b.assertUnseen(firstKey)
	b.Press(fyne.KeyReturn)
	b.Await("work Google key in the system keychain")
	assert.NotContains(t, b.Text(), "onnected")

	b.Tap("Replace key")
	b.Type(secondKey)
	b.Tap("Save key")
	assert.Len(t, keyring.Entries(), 1)

	b.command("New task")
	b.Await(terms)
	b.pick("CLI sign-in", "work")
	assert.NotContains(t, b.Text(), terms)
	b.Tap("Start task")
	turn := b.agy.Turn()
	assert.Equal(t, secondKey, turn.Getenv("GEMINI_API_KEY"))
	turn.Finish("Done.")
	b.Await("Not checked")
	b.assertUnseen(secondKey)

	b.command("Agents")
	b.pick("Remove", "Remove account")
	b.Await("merge or discard it first")
	b.world.Must("discard", string(b.tasks()[0].ID))
	b.pick("Remove", "Remove account")
	assert.Empty(t, keyring.Entries())

	// The remembered account has gone, and the terms of the CLI's own were never acknowledged.
	b.command("New task")
	b.Await(terms)
}

func TestALockedKeychainIsExplainedInPlace(t *testing.T) {
	b, keyring := withKeyring(t)
	require.Zero(t, b.world.Pipe(firstKey, "account", "add", "work", "--agent", "claude").Code)
	keyring.Lock()
	b.command("Agents")
	b.Await("Accounts: CLI sign-in · work (key in the system keychain)")
	b.tapRow("claude", "Settings")
	b.pick("Remove", "Remove account")
	b.Tap("Remove and leave the key")
	b.Until("the account is gone", func() bool { return len(b.Agent("claude").Accounts) == 0 })
}

func TestWithoutAKeychainNoKeyIsKept(t *testing.T) {
	b := newBench(t)
	b.world.NeedLinux()
	keychain, err := b.world.Client().Keychain(b.world.Ctx)
	require.NoError(t, err)
	require.NotEmpty(t, keychain.Detail)
	b.command("Agents")
	b.tapRow("claude", "Settings")
	b.tapRow("claude", "Add account")
	b.Await(keychain.Detail)

	b.typeAccount("work", firstKey)
	b.Press(fyne.KeyReturn)
	b.Await(keychain.Detail)
	b.Await("••••••")
	b.assertUnseen(firstKey)
	assert.False(t, b.window.toast.layer.Visible())
	b.Tap("Cancel")
	b.tapRow("claude", "Add account")
	assert.NotContains(t, b.Text(), "•")
}
