package roster

import (
	"strings"

	"drover/agents"
	"drover/agents/sandbox"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

// AllowMode refuses options that the agent, this system or the settings rule out.
// It is asked when work is submitted, and again when each turn starts.
func (s *Service) AllowMode(adapter agents.Adapter, o task.Options) error {
	settings, err := s.Store.Settings()
	if err != nil {
		return err
	}
	return modeRefusal(adapter.Info(), o, settings)
}

func modeRefusal(info agents.Info, o task.Options, settings store.Settings) error {
	if err := info.Accepts(o); err != nil {
		return err
	}
	switch o.Mode {
	case task.ModeFull:
		if err := sandbox.Supported(); err != nil {
			return task.Refuse(task.CodeInvalid, "The mode full needs a sandbox, but %v; choose another mode.", err)
		}
	case task.ModeFullUnconfined:
		if !settings.AllowUnconfined {
			return task.Refuse(task.CodeInvalid, "The mode full_unconfined is off; allow it in Settings, or with `drover modes unconfined on`.")
		}
	}
	return nil
}

// refusedModes returns the modes that an agent cannot be given now.
func refusedModes(info agents.Info, settings store.Settings) (refused []api.RefusedMode) {
	for _, mode := range task.Modes() {
		o := task.Options{Agent: info.ID, Mode: mode}
		if refusal := modeRefusal(info, o, settings); refusal != nil {
			o.Account = "named"
			refused = append(refused, api.RefusedMode{Mode: mode, Reason: refusal.Error(), OwnSignInOnly: modeRefusal(info, o, settings) == nil})
		}
	}
	return refused
}

// SpellMode returns a mode as it is stored, however it was typed.
func SpellMode(typed task.Mode) task.Mode {
	return task.Mode(strings.ToLower(strings.TrimSpace(string(typed))))
}
