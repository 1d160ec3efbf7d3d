package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"drover/availability"
	"drover/convoy/task"
)

// Takes accepts from least to most arguments; most is -1 for any number.
func Takes(least, most int) cobra.PositionalArgs {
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

// TakesText marks a top-level command whose last argument is free text. A prompt such as
// "- fix the list" then needs no "--" before it.
func TakesText(cmd *cobra.Command) {
	annotate(cmd, annotationTakesText, "true")
}

// moveTextLast puts text that begins with a dash behind a "--", for a command that [TakesText].
// Such text is no flag, because no flag has white space in its name.
func moveTextLast(root *cobra.Command, args []string) []string {
	if len(args) == 0 || slices.Contains(args, "--") {
		return args
	}
	cmd, _, _ := root.Find(args[:1])
	if cmd.Annotations[annotationTakesText] == "" {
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

// ArgOr returns an optional argument, or absent if it was left out.
func ArgOr(args []string, at int, absent string) string {
	if at < len(args) {
		return args[at]
	}
	return absent
}

// TaskIDs converts arguments to ids or prefixes, which the engine resolves.
func TaskIDs(args []string) (ids []task.ID) {
	for _, arg := range args {
		ids = append(ids, task.ID(arg))
	}
	return ids
}

// ReadSwitch reads the optional "on" or "off" of a command. It returns nil if there is none.
func ReadSwitch(command string, args []string) (*bool, error) {
	switch choice := strings.ToLower(ArgOr(args, 0, "")); choice {
	case "":
		return nil, nil
	case "on", "off":
		return new(choice == "on"), nil
	}
	return nil, task.Refuse(task.CodeInvalid, "%q is neither on nor off; the form is `drover %s [on|off]`.", args[0], command)
}

// AbsolutePaths makes typed paths absolute. One that does not exist as typed is read as pasted text,
// which may have quotes or a ~.
func AbsolutePaths(given []string) (paths []string, err error) {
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

// MessageIDs reads arguments as the numbers of messages.
func MessageIDs(args []string) (ids []int, err error) {
	for _, arg := range args {
		id, err := strconv.Atoi(arg)
		if err != nil {
			return nil, task.Refuse(task.CodeInvalid, "%q is not the id of a message; give its number.", task.OneLine(arg, 40))
		}
		ids = append(ids, id)
	}
	return ids, nil
}
