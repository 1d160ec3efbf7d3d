package connection

import (
	"fmt"
	"slices"
	"strings"

	"drover/convoy/lazy"
)

var (
	// reference matches ${NAME}, ${env:NAME}, ${NAME:-default} and {env:NAME}.
	reference = lazy.Regexp(`(?:\$\{(?:env:)?|\{env:)(\w+)(:-[^}]*)?\}`)
	// shortReference matches $NAME and %NAME% at the start of a word, and so not in a password such as pa$WORD.
	shortReference = lazy.Regexp(`(^|[\s=:,;/@])(?:\$([A-Za-z_]\w+)|%([A-Za-z_]\w{2,})%)`)
	// homeFolder matches the ~ of ~/notes and of --folder=~/notes.
	homeFolder = lazy.Regexp(`^([\w-]+=)?~([/\\]|$)`)
	// unknownSyntax matches what only a shell or an editor could fill in.
	unknownSyntax = lazy.Regexp(`\$\(|\$\{|\{file:`)

	shellProgram  = lazy.Regexp(`(?i)(^|[/\\])((ba|da|z|fi)?sh|pwsh|powershell)(\.exe)?$`)
	scriptFlag    = lazy.Regexp(`(?i)^-([a-z]*c|command)$`)
	remoteProgram = lazy.Regexp(`(?i)(^|[/\\])(ssh|wsl)(\.exe)?$`)
)

// inLongForm writes ~, $NAME and %NAME% as ${…}. A name with a small letter may be
// plain text, so it counts only if the variable is set.
func (p Place) inLongForm(text string) string {
	text = homeFolder().ReplaceAllString(text, "${1}$${userHome}$2")
	return shortReference().ReplaceAllStringFunc(text, func(whole string) string {
		part := shortReference().FindStringSubmatch(whole)
		name := part[2] + part[3]
		if name != strings.ToUpper(name) && p.Env.Get(name) == "" {
			return whole
		}
		return part[1] + "${" + name + "}"
	})
}

func hasReference(text string) bool {
	return reference().MatchString(Place{}.inLongForm(text))
}

// isScript reports whether a shell will read an argument, here or on another machine,
// and so fill in its variables itself.
func (d Definition) isScript(argument int) bool {
	before := append([]string{d.Command}, d.Args[:argument]...)
	afterScriptFlag := scriptFlag().MatchString(before[argument]) && slices.ContainsFunc(before, shellProgram().MatchString)
	return afterScriptFlag || remoteProgram().MatchString(d.Command)
}

// withheld reports whether a variable stays out of the arguments, which every program can read.
func (d Definition) withheld(name, value string) bool {
	return slices.Contains(d.Env, name) || name != "PWD" && looksSecret(name, value)
}

// unfilledNotes names the references that the server will get as they were written.
func (d Definition) unfilledNotes() (notes []string) {
	for i, arg := range d.Args {
		if d.isScript(i) {
			continue
		}
		for _, part := range reference().FindAllStringSubmatch(Place{}.inLongForm(arg), -1) {
			if d.withheld(part[1], "") {
				notes = append(notes, fmt.Sprintf("%s: argument %d refers to %s, which may be secret, so Drover leaves it for the server to fill in.", d.Name, i+1, part[1]))
			}
		}
		if hasUnknownSyntax(arg) {
			notes = append(notes, fmt.Sprintf("%s: argument %d %s", d.Name, i+1, passedAsWritten))
		}
	}
	var inValues []string
	for name, value := range d.Secrets {
		if hasUnknownSyntax(value) {
			inValues = append(inValues, fmt.Sprintf("%s: %s %s", d.Name, name, passedAsWritten))
		}
	}
	slices.Sort(inValues)
	return append(notes, inValues...)
}

const passedAsWritten = "needs a shell or an editor to fill it in, so the server gets it as it is written."

func hasUnknownSyntax(text string) bool {
	return unknownSyntax().MatchString(reference().ReplaceAllString(text, ""))
}
