package agy

import (
	"errors"
	"io/fs"
	"os"

	"drover/convoy/task"
)

// Turn names one turn of a CLI.
type Turn struct {
	task.Key
	// Journal is the file of the turn's journal.
	Journal string
}

func (t Turn) breachFile() string { return t.Journal + ".breach" }

// checkHook reports whether the hook was changed during the turn. Taking the hook
// down destroys the evidence, so the finding is first written beside the journal.
// An engine that dies before it has stored the verdict then leaves it to the next.
func (t Turn) checkHook(home *runHome) error {
	breach := home.check()
	if breach == nil {
		return nil
	}
	return errors.Join(breach, os.WriteFile(t.breachFile(), []byte(breach.Error()), 0o600))
}

// earlierBreach returns what checkHook found in an earlier engine.
func (t Turn) earlierBreach() error {
	finding, err := os.ReadFile(t.breachFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.New(string(finding))
}
