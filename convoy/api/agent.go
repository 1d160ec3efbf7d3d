package api

import (
	"slices"
	"strings"

	"drover/convoy/task"
)

// PracticeAgent is the scripted agent that ships with Drover.
const PracticeAgent task.AgentID = "practice"

// Agent is one coding CLI: what it offers, and what its last check found.
type Agent struct {
	ID   task.AgentID `json:"id"`
	Name string       `json:"name"`
	task.Availability
	// ConfiguredPath is the executable that the user chose, if any.
	ConfiguredPath string `json:"configured_path,omitempty"`
	InstallURL     string `json:"install_url,omitempty"`
	// Installing says that it is being installed or updated.
	Installing bool `json:"installing,omitempty"`
	// Scripted marks the practice agent, which calls no model.
	Scripted bool `json:"scripted,omitempty"`
	// Modes are those that the agent can enforce. PreferredMode is that of a task which names
	// none, unless its project has a default.
	Modes         []task.Mode `json:"modes"`
	PreferredMode task.Mode   `json:"preferred_mode"`
	Efforts       []string    `json:"efforts,omitempty"`
	// TestedInSandbox marks a CLI that Drover gives the mode full wherever the sandbox is complete.
	TestedInSandbox bool `json:"tested_in_sandbox,omitempty"`
	// AccountMode is PreferredMode for a named account, whose key works in the sandbox even if the CLI's own sign-in does not.
	AccountMode task.Mode `json:"account_mode,omitempty"`
	// WhyNotFull is a sentence, set if Drover itself chose another PreferredMode than full.
	WhyNotFull string `json:"why_not_full,omitempty"`
	// RefusedModes are those that the agent, this system or the settings rule out now.
	RefusedModes []RefusedMode `json:"refused_modes,omitempty"`
	// SandboxCaveat says what the mode full leaves open on this system but not on others.
	SandboxCaveat string `json:"sandbox_caveat,omitempty"`
	// Caveat is set for an agent whose bad endings Drover cannot all see. It must be shown where the agent is picked.
	Caveat string `json:"caveat,omitempty"`
	// Notice must be shown where the user picks the CLI's own sign-in, and never
	// for a named account. It is empty once [Client.DismissNotice] has been called.
	Notice string `json:"notice,omitempty"`

	Abilities Abilities `json:"abilities"`
	// Providers are those whose key a named account may hold, the usual one
	// first. An agent with none has no named accounts.
	Providers []task.Provider `json:"providers,omitempty"`
	// Accounts are the named ones, by name. The CLI's own sign-in is not listed.
	Accounts []task.Account `json:"accounts,omitempty"`
	// Custom is set for an agent that the user added.
	Custom *task.CustomAgent `json:"custom,omitempty"`
	// A version below MinVersion is refused. Certified lists those that Drover's
	// tests have run; Detail has a note for any other.
	MinVersion string   `json:"min_version,omitempty"`
	Certified  []string `json:"certified,omitempty"`
}

// Abilities are what an agent offers besides running a turn.
type Abilities struct {
	// Models says that [Client.Models] gives a list.
	Models bool `json:"models"`
	// Quota says that [Client.Quota] can ask the CLI. Without it, there are only
	// the limits that turns report.
	Quota bool `json:"quota"`
	// Install says that [Client.InstallPlan] knows of an installer.
	Install bool `json:"install"`
	// Terminal says that [Client.OpenTerminal] works.
	Terminal bool `json:"terminal"`
	// Sessions and Schemas say that the agent takes [task.Options.Live] and [task.Options.Schema].
	Sessions bool `json:"sessions,omitempty"`
	Schemas  bool `json:"schemas,omitempty"`
	// EffortInModel says that a model id may end in a dash and one of the agent's
	// efforts. [Agent.PickModel] and [Agent.PickEffort] keep the two in step.
	EffortInModel bool `json:"effort_in_model"`
	// MCP says that the bridge's tools are among the agent's own, Asks that its
	// permission prompts reach the user, and Steers that it takes a message mid-turn.
	MCP    bool `json:"mcp"`
	Asks   bool `json:"asks"`
	Steers bool `json:"steers"`
}

// Choice is what a model picker and its effort picker show. An empty field is
// the CLI's own setting.
type Choice struct {
	Model, Effort string
}

// PickModel returns the choice after the user has picked or typed a model. The
// model's suffix sets the effort, and an effort that the old one set goes with it.
func (a Agent) PickModel(c Choice, model string) Choice {
	_, before := a.splitModel(c.Model)
	if _, suffix := a.splitModel(model); suffix != "" || before != "" {
		c.Effort = suffix
	}
	c.Model = model
	return c
}

// PickEffort returns the choice after the user has picked an effort. It
// rewrites the model's suffix; a model that has one cannot be without an effort.
func (a Agent) PickEffort(c Choice, effort string) Choice {
	stem, suffix := a.splitModel(c.Model)
	switch {
	case suffix == "":
		return Choice{c.Model, effort}
	case effort == "":
		return Choice{c.Model, suffix}
	}
	return Choice{stem + "-" + effort, effort}
}

func (a Agent) splitModel(model string) (stem, effort string) {
	model = strings.TrimSpace(model)
	if dash := strings.LastIndexByte(model, '-'); a.Abilities.EffortInModel && dash > 0 && slices.Contains(a.Efforts, model[dash+1:]) {
		return model[:dash], model[dash+1:]
	}
	return model, ""
}

// NewAgent asks to add a program that speaks the Agent Client Protocol. ID and
// Program are required.
type NewAgent struct {
	task.CustomAgent
	// Replace changes a custom agent that exists, which is otherwise refused.
	Replace bool `json:"replace,omitempty"`
}

// AgentPath chooses an agent's executable; an empty path returns to discovery.
type AgentPath struct {
	Path string `json:"path"`
}
