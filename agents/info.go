package agents

import (
	"slices"
	"strings"

	"drover/convoy/task"
)

// Info describes a CLI.
type Info struct {
	ID   task.AgentID
	Name string
	// Program is the launcher's name, without an extension.
	Program string
	// Folders are where the CLI's own installers put it, with forward slashes.
	// Each starts with ~ or $NAME, and is skipped if that variable is unset.
	Folders []string
	// AnyProgram marks a custom agent. Its Program may be an absolute path, and
	// is never probed: nothing is known of what its flags do.
	AnyProgram bool
	// HelpSuffices makes the CLI available even if --version fails.
	HelpSuffices bool
	// Identity must all appear in the output of --help.
	Identity   []string
	MinVersion string
	InstallURL string
	// Unguarded marks a CLI whose own settings, as shipped, run any command unasked.
	Unguarded bool
	// Scripted marks the practice agent, which is Drover's own program.
	Scripted bool

	Modes []task.Mode
	// PreferredMode is the default. It is full only for a CLI that tests/real runs in the
	// sandbox, and gives way to edit on a system whose sandbox is incomplete.
	PreferredMode task.Mode
	// LooseTerminal marks a CLI whose own screen cannot be held to a restricted mode.
	LooseTerminal bool
	// WhyNoOtherMode is a clause that says why the rest cannot be enforced.
	WhyNoOtherMode string
	Efforts        []string
	// MCP, Asks and Steers say that the CLI mounts the bridge's tools, that its
	// decoder is a [Decider], and that it is a [Steerer].
	MCP, Asks, Steers bool
	// AsksByHook says that a hook calls the bridge's [LeaveTool], in place of a Decider.
	AsksByHook bool
	// ReadsByShell says that the CLI cannot read without its shell, so in hybrid the bridge reads for it.
	ReadsByShell bool
	// NoDirectMCP, if set, is why the tools of connections cannot be listed to the CLI, as a clause.
	NoDirectMCP string
	// Sessions and Schemas say that it takes [task.Options.Live] and [task.Options.Schema].
	Sessions, Schemas bool
	// MaxPrompt, if set, is the longest prompt that the CLI passes on whole, in bytes.
	MaxPrompt int
	// Refuses, if set, rules out options that are each offered, but not together.
	Refuses func(task.Options) error
	// Providers are those whose key a named account may hold, the usual one
	// first. An adapter that lists any is [Keyed].
	Providers []task.Provider

	// Caveat is set for an agent whose bad endings Drover cannot all see. It is
	// shown wherever the agent is picked, and with its verdicts.
	Caveat string
	// Notice is shown once, where the user first picks the CLI's own sign-in.
	Notice string
	// SignInHelp and PermissionHelp are imperative clauses, without a full stop.
	SignInHelp     string
	PermissionHelp string
}

// Accepts refuses options that the CLI cannot honour.
func (i Info) Accepts(o task.Options) error {
	switch {
	case !slices.Contains(task.Modes(), o.Mode):
		return task.Refuse(task.CodeInvalid, "There is no mode %q; %s offers %s.", o.Mode, i.Name, list(i.Modes))
	case !slices.Contains(i.Modes, o.Mode) && i.WhyNoOtherMode != "":
		return task.Refuse(task.CodeInvalid, "Drover cannot enforce the mode %s for %s: %s; choose one of %s.", o.Mode, i.Name, i.WhyNoOtherMode, list(i.Modes))
	case !slices.Contains(i.Modes, o.Mode):
		return task.Refuse(task.CodeInvalid, "Drover cannot enforce the mode %s for %s; choose one of %s.", o.Mode, i.Name, list(i.Modes))
	case o.Model != "" && !task.IsModelID(o.Model):
		return task.Refuse(task.CodeInvalid, "%q is not a model id; give one as %s spells it.", task.OneLine(o.Model, 60), i.Name)
	case o.Effort != "" && len(i.Efforts) == 0:
		return task.Refuse(task.CodeInvalid, "%s has no effort setting; leave it out.", i.Name)
	case o.Effort != "" && !slices.Contains(i.Efforts, o.Effort):
		return task.Refuse(task.CodeInvalid, "%s has no effort %q; choose one of %s.", i.Name, o.Effort, list(i.Efforts))
	case o.Live && !i.Sessions:
		return task.Refuse(task.CodeInvalid, "%s has no live sessions; leave that out.", i.Name)
	case o.Schema != "" && !i.Schemas:
		return task.Refuse(task.CodeInvalid, "%s takes no JSON schema; leave it out, and ask for the format in the prompt.", i.Name)
	case i.Refuses != nil:
		return i.Refuses(o)
	}
	return nil
}

// AcceptsPrompt refuses a prompt whose end the CLI would drop.
func (i Info) AcceptsPrompt(prompt string) error {
	if i.MaxPrompt > 0 && len(prompt) > i.MaxPrompt {
		return task.Refuse(task.CodeInvalid, "%s silently drops the end of a long prompt. This one has %d bytes, and the limit is %d; attach the long part as a file.", i.Name, len(prompt), i.MaxPrompt)
	}
	return nil
}

func list[S ~string](words []S) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, ", ")
}
