package convoy

import (
	"cmp"
	"context"
	"strings"

	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/desktop"
	"drover/convoy/task"
	"drover/store"
)

const (
	defaultConcurrency = 4
	maxConcurrency     = 64
)

// Settings returns the engine's settings.
func (e *Engine) Settings(context.Context) (api.Settings, error) {
	settings, err := e.store.Settings()
	return api.Settings{
		Concurrency: cmp.Or(settings.Concurrency, defaultConcurrency), ExtraPath: settings.ExtraPath, Editor: &settings.Editor,
		AllowUnconfined: &settings.AllowUnconfined, DefaultMode: &settings.DefaultMode,
	}, err
}

// ChangeSettings applies change to the engine's settings. A lower limit stops nothing that runs.
func (e *Engine) ChangeSettings(ctx context.Context, change func(*api.Settings) error) error {
	release, err := e.Roster.Configuring.Take(ctx)
	if err != nil {
		return err
	}
	defer release()
	next, err := e.Settings(ctx)
	if err != nil {
		return err
	}
	editor := *next.Editor
	unconfined := *next.AllowUnconfined
	defaultMode := *next.DefaultMode
	if err := change(&next); err != nil {
		return err
	}
	if next.Concurrency < 1 || next.Concurrency > maxConcurrency {
		return task.Refuse(task.CodeInvalid, "The number of agents at once must be from 1 to %d.", maxConcurrency)
	}
	if next.ExtraPath, err = availability.ReadFolders(next.ExtraPath, e.TaskEnv.KnownEnv(ctx)); err != nil {
		return err
	}
	if defaultMode, err = task.CleanDefaultMode(*cmp.Or(next.DefaultMode, &defaultMode)); err != nil {
		return err
	}
	if next.Editor != nil && *next.Editor != editor {
		editor = strings.TrimSpace(*next.Editor)
		if editor != "" {
			if _, err := desktop.FindEditor(editor, e.TaskEnv.DesktopEnv(ctx)); err != nil {
				return err
			}
		}
	}
	err = e.store.UpdateSettings(func(s *store.Settings) error {
		s.Concurrency = next.Concurrency
		s.ExtraPath = next.ExtraPath
		s.Editor = editor
		s.DefaultMode = defaultMode
		s.AllowUnconfined = *cmp.Or(next.AllowUnconfined, &unconfined)
		return nil
	})
	if err != nil {
		return err
	}
	e.checker.SetExtraPath(next.ExtraPath)
	e.Ledger.Feed.AgentsChanged()
	e.Queue.SetSlots(next.Concurrency)
	return nil
}

// SearchFolders returns every folder in which agents are looked for.
func (e *Engine) SearchFolders(context.Context) ([]string, error) { return e.checker.Folders(), nil }
