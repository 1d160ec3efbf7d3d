package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseRepeatedFlags refuses a flag that is given twice, unless it takes a list.
// The parser would keep only the last value. Any other mistake is left for it to report.
func refuseRepeatedFlags(root *cobra.Command, args []string) (refusal error) {
	cmd, rest, _ := root.Find(args)
	// The root's own arguments may be those of a command that is added later, such as completion.
	if cmd == root || cmd.DisableFlagParsing {
		return nil
	}
	cmd.InitDefaultHelpFlag()
	given := map[string]bool{}
	// This pass only counts: it sets no value.
	_ = cmd.Flags().ParseAll(rest, func(flag *pflag.Flag, _ string) error {
		if _, isList := flag.Value.(pflag.SliceValue); given[flag.Name] && !isList {
			refusal = fmt.Errorf("--%s was given twice, and `%s` takes it once; leave one out", flag.Name, cmd.CommandPath())
		}
		given[flag.Name] = true
		return refusal
	})
	return refusal
}

func (c *cli) jsonFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print one JSON value")
	return cmd
}

// overlay sets a field if its flag was given.
func overlay[T any](cmd *cobra.Command, flag string, field *T, value T) {
	if cmd.Flags().Changed(flag) {
		*field = value
	}
}

// detachFlag is for a command that begins a turn.
func detachFlag(cmd *cobra.Command, detach *bool) {
	cmd.Flags().BoolVar(detach, "detach", false, "print the task and return, without waiting for the verdict")
}
