package harness

import (
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

// New returns a world whose user has run `drover modes default default`. Its tasks pay for no
// sandbox and behave alike on every system, unless they ask for a mode. [NewUser] has the real default.
func New(t testing.TB) *World {
	t.Helper()
	return newWithDatabase(t, ownSettingsDatabase)
}

// NewEditing is [New] for a user whose default mode is edit.
func NewEditing(t testing.TB) *World {
	t.Helper()
	return newWithDatabase(t, editingDatabase)
}

func newWithDatabase(t testing.TB, made func() ([]byte, error)) *World {
	t.Helper()
	w := NewUser(t)
	database, err := made()
	require.NoError(t, err)
	w.Write(w.Data.Database().Path, string(database))
	return w
}

// Each database is made once, so that no world has to start an engine for the setting.
var (
	ownSettingsDatabase = sync.OnceValues(func() ([]byte, error) { return databaseWithDefault(task.ModeDefault) })
	editingDatabase     = sync.OnceValues(func() ([]byte, error) { return databaseWithDefault(task.ModeEdit) })
)

func databaseWithDefault(mode task.Mode) ([]byte, error) {
	dir, err := os.MkdirTemp("", "drover")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	home := api.Home(dir)
	if err := os.Mkdir(home.Private(), 0o700); err != nil {
		return nil, err
	}
	records, err := store.Open(home.Private())
	if err != nil {
		return nil, err
	}
	err = records.UpdateSettings(func(settings *store.Settings) error {
		settings.DefaultMode = mode
		return nil
	})
	if err := errors.Join(err, records.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(home.Database().Path)
}
