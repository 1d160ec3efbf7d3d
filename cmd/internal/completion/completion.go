// Package completion answers the shell's Tab key, from the running engine or else from its store.
package completion

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// AddTo teaches the shell every argument and flag. An argument is known
// by the word that stands for it in its command's form, so a new command needs nothing here.
func AddTo(cmd *cobra.Command) {
	for _, member := range cmd.Commands() {
		AddTo(member)
	}
	// Of the commands that hold others, only one with a FILE takes an argument of its own.
	if !cmd.HasSubCommands() || placeholder(cmd.Use, 0) == "FILE" {
		cmd.ValidArgsFunction = completeArgument
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.NoOptDefVal == "" {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, flagCompletion(cmd, flag.Name))
		}
	})
}

// Requested reports whether the shell, not the user, has run the command.
func Requested(args []string) bool {
	return len(args) > 0 && (args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd)
}

var (
	files   = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	folders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

func oneOf[T ~string](words ...T) cobra.CompletionFunc {
	var choices []cobra.Completion
	for _, word := range words {
		choices = append(choices, string(word))
	}
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(choices), func(word string) bool { return !strings.HasPrefix(word, typed) }), cobra.ShellCompDirectiveNoFileComp
	}
}

// placeholder returns the word of a form such as "move TASK [--before TASK]" that stands for an argument.
func placeholder(form string, argument int) string {
	var places []string
	words := strings.Fields(form)[1:]
	for i := 0; i < len(words); i++ {
		switch word := strings.Trim(words[i], "[]()"); {
		case strings.HasPrefix(word, "-"):
			if !strings.HasSuffix(words[i], "]") {
				i++
			}
		case word != "flags" && word != "|":
			places = append(places, word)
		}
	}
	switch {
	case argument < len(places):
		return strings.TrimSuffix(strings.TrimSuffix(places[argument], "..."), "|-")
	case len(places) > 0 && strings.HasSuffix(places[len(places)-1], "..."):
		return strings.TrimSuffix(places[len(places)-1], "...")
	}
	return ""
}

func completeArgument(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return argumentCompletion(cmd, placeholder(cmd.Use, len(args)))(cmd, args, typed)
}

func argumentCompletion(cmd *cobra.Command, word string) cobra.CompletionFunc {
	switch word {
	case "TASK":
		return fromRecords(tasksIn(cli.CompletedStates(cmd)))
	case "AGENT":
		return fromRecords(agentNames)
	case "PROJECT":
		return fromRecords(projectNames)
	case "BATCH":
		return fromRecords(batchNames)
	case "CONVOY":
		return fromRecords(convoyNames)
	case "SCHEDULE":
		return fromRecords(scheduleNames)
	case "DIR":
		return folders
	case "FILE", "PATH", "PROGRAM":
		return files
	case "on|off":
		return oneOf("on", "off")
	case "NAME", "ID":
		return nameCompletion(cli.CompletedNames(cmd))
	}
	return cobra.NoFileCompletions
}

func nameCompletion(names cli.Names) cobra.CompletionFunc {
	switch names {
	case cli.AgentNames:
		return fromRecords(agentNames)
	case cli.AccountNames:
		return fromRecords(accountNames)
	case cli.ConnectionNames:
		return fromRecords(connectionNames)
	case cli.TemplateNames:
		return fromRecords(templateNames)
	case cli.GroupNames:
		return fromRecords(groupNames)
	}
	return cobra.NoFileCompletions
}

func flagCompletion(cmd *cobra.Command, flag string) cobra.CompletionFunc {
	switch flag {
	case "agent":
		return fromRecords(agentNames)
	case "account":
		return fromRecords(accountNames)
	case "project":
		return fromRecords(projectNames)
	case "template":
		return fromRecords(templateNames)
	case "group":
		return fromRecords(groupNames)
	case "after", "before":
		return fromRecords(tasksIn(cli.CompletedStates(cmd)))
	case "mode":
		return oneOf(task.Modes()...)
	case "state":
		return oneOf(task.States()...)
	case "method":
		return oneOf(task.Methods()...)
	case "in":
		return oneOf(api.InEditor, api.InTerminal, api.InFiles)
	case "repo", "under", "folder", "home", "add", "remove", "cache":
		return folders
	case "path", "attach", "schema", "out", "body-file", "stderr", "read":
		return files
	}
	return cobra.NoFileCompletions
}
