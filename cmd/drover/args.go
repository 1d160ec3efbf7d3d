package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"drover/availability"
	"drover/convoy/task"
)

// takes accepts from least to most arguments; most is -1 for any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; the form is `%s`", cmd.UseLine())
		case most >= 0 && len(args) > most:
			return fmt.Errorf("too many arguments; the form is `%s`, with quotes around text that has spaces", cmd.UseLine())
		}
		return nil
	}
}

// promptsLast lets a prompt such as "- fix the list" stand without a "--" before
// it: no flag has white space in its name.
func promptsLast(args []string) []string {
	if len(args) == 0 || args[0] != "run" && args[0] != "continue" && args[0] != "convoy" && args[0] != "send" && args[0] != "answer" || slices.Contains(args, "--") {
		return args
	}
	at := slices.IndexFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return strings.HasPrefix(name, "-") && strings.ContainsFunc(name, unicode.IsSpace)
	})
	if at < 0 {
		return args
	}
	return slices.Concat(args[:at], args[at+1:], []string{"--", args[at]})
}

// argOr returns an optional argument, or absent if it was left out.
func argOr(args []string, at int, absent string) string {
	if at < len(args) {
		return args[at]
	}
	return absent
}

func taskIDs(args []string) (ids []task.ID) {
	for _, arg := range args {
		ids = append(ids, task.ID(arg))
	}
	return ids
}

// readSwitch reads the optional "on" or "off" of a command. It returns nil if there is none.
func readSwitch(command string, args []string) (*bool, error) {
	switch choice := strings.ToLower(argOr(args, 0, "")); choice {
	case "":
		return nil, nil
	case "on", "off":
		return new(choice == "on"), nil
	}
	return nil, task.Refuse(task.CodeInvalid, "%q is neither on nor off; the form is `drover %s [on|off]`.", args[0], command)
}

func absolute(given []string) (paths []string, err error) {
	for _, path := range given {
		if strings.TrimSpace(path) == "" {
			return nil, task.Refuse(task.CodeInvalid, "A folder's path is empty; give one, such as . for this folder.")
		}
		if _, missing := os.Stat(path); missing != nil {
			path = availability.ReadPath(path, os.Environ())
		}
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
