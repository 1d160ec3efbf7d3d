package account

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"drover/agents"
	"drover/agents/proc"
	"drover/availability"
)

// gitConfig returns the user's global Git settings as they apply in dir, as one
// file. Including the user's own file would not do: under another home, every ~
// in it points elsewhere, in includes and their conditions too.
func gitConfig(ctx context.Context, user proc.Env, dir string) ([]byte, error) {
	git, err := availability.FindGit(user)
	if err != nil {
		return nil, err
	}
	listed, err := proc.Capture(ctx, proc.Spec{Path: git, Args: []string{"config", "--list", "--show-scope", "-z"}, Dir: dir, Env: user})
	if err == nil && listed.Code != 0 {
		err = agents.Complaint(proc.Result{Stderr: listed.Stderr, Code: listed.Code})
	}
	if err != nil {
		return nil, fmt.Errorf("Git could not read your settings (%w); correct them", err)
	}

	var config bytes.Buffer
	for _, usual := range []place{{"core.excludesfile", "XDG_CONFIG_HOME/git/ignore"}, {"core.attributesfile", "XDG_CONFIG_HOME/git/attributes"}} {
		if path := userPath(user, usual.path); path != "" {
			writeEntry(&config, usual.variable+"\n"+path, "")
		}
	}
	fields := strings.Split(string(listed.Stdout), "\x00")
	for ; len(fields) >= 2; fields = fields[2:] {
		if scope, entry := fields[0], fields[1]; scope == "global" && !strings.HasPrefix(entry, "include.") && !strings.HasPrefix(entry, "includeif.") {
			writeEntry(&config, entry, filepath.ToSlash(cmp.Or(user.Get("HOME"), user.Home())))
		}
	}
	return config.Bytes(), nil
}

var (
	escapeSubsection = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	escapeValue      = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\b", `\b`)
)

// writeEntry takes "section.subsection.name\nvalue", as Git lists it.
func writeEntry(config *bytes.Buffer, entry, home string) {
	key, value, hasValue := strings.Cut(entry, "\n")
	dot := strings.LastIndexByte(key, '.')
	if dot < 0 {
		return
	}
	if section, subsection, nested := strings.Cut(key[:dot], "."); nested {
		fmt.Fprintf(config, "[%s \"%s\"]\n", section, escapeSubsection.Replace(subsection))
	} else {
		fmt.Fprintf(config, "[%s]\n", section)
	}
	if !hasValue {
		fmt.Fprintf(config, "\t%s\n", key[dot+1:])
		return
	}
	if strings.HasPrefix(value, "~/") {
		value = home + value[1:]
	}
	fmt.Fprintf(config, "\t%s = \"%s\"\n", key[dot+1:], escapeValue.Replace(value))
}
