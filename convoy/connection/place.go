package connection

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"drover/agents/proc"
	"drover/convoy/shell"
	"drover/convoy/task"
)

// Place is where servers run.
type Place struct {
	Env proc.Env
	// Workspace is what ${workspaceFolder} means. It is not the working folder
	// unless the user says so: npx or python would run whatever an agent put there.
	Workspace string
	Ledger    shell.Ledger
}

// expand fills in references, except those that spare says to leave. It also leaves
// those that have no value, and returns the name of the last of them.
func (p Place) expand(text string, spare func(name, value string) bool) (filled, left string) {
	return reference().ReplaceAllStringFunc(text, func(whole string) string {
		part := reference().FindStringSubmatch(whole)
		name := part[1]
		fallback := part[2]
		value := p.Env.Get(part[1])
		switch {
		case name == "workspaceFolder", name == "workspaceRoot", name == "PWD":
			return p.Workspace
		case name == "userHome":
			return p.Env.Home()
		case spare != nil && spare(name, value):
			return whole
		case value == "" && fallback == "":
			left = name
			return whole
		case value == "":
			return fallback[len(":-"):]
		}
		return value
	}), left
}

// resolve returns a definition as it is to be run.
func (p Place) resolve(d Definition) (Definition, error) {
	var missing string
	fill := func(text string) string {
		filled, left := p.expand(p.inLongForm(text), nil)
		missing = cmp.Or(missing, left)
		return filled
	}
	d.Secrets = maps.Clone(d.Secrets)
	d.Args = slices.Clone(d.Args)
	for name, value := range d.Secrets {
		d.Secrets[name] = fill(value)
	}
	if d.URL != "" {
		d.Secrets[task.SecretURL] = cmp.Or(d.Secrets[task.SecretURL], fill(d.URL))
	}
	d.Command = fill(d.Command)
	d.Dir = fill(d.Dir)
	for i, arg := range d.Args {
		// No secret goes in argv. Servers such as mcp-remote fill these in themselves.
		if d.isScript(i) {
			d.Args[i], _ = p.expand(arg, d.withheld)
			continue
		}
		filled, left := p.expand(p.inLongForm(arg), d.withheld)
		d.Args[i] = filled
		missing = cmp.Or(missing, left)
	}
	if missing != "" {
		return d, fmt.Errorf("it refers to the variable %s, which Drover's environment lacks; put the value in the connection instead", missing)
	}
	return d, nil
}
