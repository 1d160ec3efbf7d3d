package queueform

import (
	"strconv"

	"drover/app/kit"
)

// AutopilotPurpose says in one sentence what the autopilot does.
const AutopilotPurpose = "Drover sends failed checks and conflicts back to the agent, which uses tokens. Nothing is merged without you."

// Autopilot chooses whether new work is on autopilot, or leaves that to its project.
type Autopilot struct{ *kit.Picker }

// NewAutopilot calls changed after each choice.
func NewAutopilot(changed func()) Autopilot {
	picker := kit.NewPicker("", func(string) { changed() })
	picker.Width = 200
	picker.SetOptions([]kit.Option{{Label: "As the project says"}, {Value: "true", Label: "On"}, {Value: "false", Label: "Off"}})
	return Autopilot{picker}
}

// Set shows a choice. nil is the project's.
func (a Autopilot) Set(choice *bool) {
	if choice == nil {
		a.SetValue("")
		return
	}
	a.SetValue(strconv.FormatBool(*choice))
}

// Choice returns nil if the project decides.
func (a Autopilot) Choice() *bool {
	on, err := strconv.ParseBool(a.Value())
	if err != nil {
		return nil
	}
	return &on
}
