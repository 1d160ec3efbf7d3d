package task

import (
	"slices"
	"strings"
)

// DefaultableModes lists the modes that the user or a project may make the default.
// The mode full_unconfined must be chosen anew for each task.
func DefaultableModes() []Mode {
	return []Mode{ModeDefault, ModeMCPOnly, ModeHybrid, ModeEdit, ModeFull}
}

// CleanDefaultMode tidies a default mode as it was typed, or refuses it. An empty one sets no default.
func CleanDefaultMode(typed Mode) (Mode, error) {
	mode := Mode(strings.ToLower(strings.TrimSpace(string(typed))))
	switch {
	case mode == "" || slices.Contains(DefaultableModes(), mode):
		return mode, nil
	case mode == ModeFullUnconfined:
		return "", Refuse(CodeInvalid, "The mode full_unconfined cannot be a default; choose it for each task that needs it.")
	}
	return "", Refuse(CodeInvalid, "There is no mode %q; choose default, mcp_only, hybrid, edit or full.", OneLine(string(typed), 40))
}
