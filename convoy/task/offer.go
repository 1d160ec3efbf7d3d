package task

import (
	"regexp"
	"sync"
	"time"
)

// Provider is a company whose API key a named account may hold.
type Provider struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// KeyVariable is the environment variable that the CLI reads the key from.
	KeyVariable string `json:"key_variable"`
}

// Model is one model that a CLI offers.
type Model struct {
	ID    string `json:"id"`
	Label string `json:"label,omitempty"`
	// Efforts is empty when the CLI does not say which this model takes.
	Efforts []string `json:"efforts,omitempty"`
}

// A model id goes in argv, so it may look like no flag and hold nothing that a
// Windows launcher script would interpret.
var modelID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN][\pL\pN._:/@+=\[\]-]*$`)
})

// IsModelID reports whether text can be the id of a model.
func IsModelID(text string) bool { return len(text) <= 256 && modelID().MatchString(text) }

// Catalog is what a CLI offers. A model that it does not list may still work.
type Catalog struct {
	Models []Model `json:"models"`
	// Current and CurrentEffort are the CLI's own settings, if it says.
	Current       string `json:"current,omitempty"`
	CurrentEffort string `json:"current_effort,omitempty"`
}

// Limit is one allowance of a plan.
type Limit struct {
	// Group names the models that share it, and Window its period, such as "weekly".
	Group  string `json:"group"`
	Window string `json:"window"`
	// LeftPercent runs from 0 to 100, and is nil when it was not reported.
	LeftPercent *float64  `json:"left_percent"`
	ResetsAt    time.Time `json:"resets_at,omitzero"`
}
