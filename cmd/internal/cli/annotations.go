package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/task"
)

// The keys under which a command states facts about its own arguments.
const (
	annotationTakesText = "takes-text"
	annotationStates    = "task-states"
	annotationNames     = "names"
)

func annotate(cmd *cobra.Command, key, value string) {
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	cmd.Annotations[key] = value
}

// CompleteTasks has the shell offer, for the TASK of cmd, the tasks whose state passes keep.
// Without it, the open tasks are offered.
func CompleteTasks(cmd *cobra.Command, keep func(task.State) bool) {
	var states []string
	for _, state := range task.States() {
		if keep(state) {
			states = append(states, string(state))
		}
	}
	annotate(cmd, annotationStates, strings.Join(states, " "))
}

// AnyState makes [CompleteTasks] offer every task.
func AnyState(task.State) bool { return true }

// CompletedStates returns the states of the tasks that the shell offers for cmd.
func CompletedStates(cmd *cobra.Command) []task.State {
	stated, ok := cmd.Annotations[annotationStates]
	if !ok {
		return slices.DeleteFunc(task.States(), task.State.Closed)
	}
	var states []task.State
	for state := range strings.FieldsSeq(stated) {
		states = append(states, task.State(state))
	}
	return states
}

// Names is a kind of stored thing whose names the shell can offer.
type Names string

// The kinds that the NAME or ID of a command can stand for.
const (
	AgentNames      Names = "agents"
	AccountNames    Names = "accounts"
	ConnectionNames Names = "connections"
	TemplateNames   Names = "templates"
	GroupNames      Names = "groups"
)

// CompleteNames has the shell offer names for the NAME or ID of each command, and returns the commands.
func CompleteNames(names Names, commands ...*cobra.Command) []*cobra.Command {
	for _, cmd := range commands {
		annotate(cmd, annotationNames, string(names))
	}
	return commands
}

// CompletedNames returns what the NAME or ID of cmd stands for, or "" if it names something new.
func CompletedNames(cmd *cobra.Command) Names { return Names(cmd.Annotations[annotationNames]) }
