package task

import (
	"cmp"
	"strings"
)

// LimitScope is the part of a login that a usage limit names. At most one field
// is set, and the zero value is the whole login.
type LimitScope struct {
	// Provider stands before the slash in the model ids of a CLI that has several providers.
	Provider string `json:"provider,omitempty"`
	// Family stands somewhere in the id of each of its models, as "opus" does.
	Family string `json:"family,omitempty"`
	Model  string `json:"model,omitempty"`
}

// Names reports whether a model's id shows that it is under the limit.
func (s LimitScope) Names(model string) bool {
	switch {
	case s.Provider != "":
		provider, _, _ := strings.Cut(model, "/")
		return strings.EqualFold(provider, s.Provider)
	case s.Family != "":
		return strings.Contains(strings.ToLower(model), strings.ToLower(s.Family))
	case s.Model != "":
		return strings.EqualFold(model, s.Model)
	}
	return true
}

func (s LimitScope) String() string { return cmp.Or(s.Provider, s.Family, s.Model) }
