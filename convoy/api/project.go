package api

import "drover/convoy/task"

// NewProject asks to add the repository that holds Path, which is absolute.
type NewProject struct {
	Path string `json:"path"`
}

// Sample is the sample project, with a task that the practice agent can do.
type Sample struct {
	Project task.Project `json:"project"`
	Prompt  string       `json:"prompt"`
}

// Base is what a task would start from.
type Base struct {
	Name    string `json:"name"`
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Target is the branch that Merge would land on, if there is one.
	Target string `json:"target"`
	// Note says when the branch differs from its upstream.
	Note string `json:"note,omitempty"`
	// UnusedSettings tells of a settings file in the checkout that is not committed, or is misnamed.
	UnusedSettings string `json:"unused_settings,omitempty"`
	// Behind counts the commits that the branch lacks of its upstream, as last fetched.
	Behind int `json:"behind,omitempty"`
}
