package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// RefuseRepeatedFlags refuses a flag that is given twice, unless it takes a list.
// The parser would keep only the last value. Any other mistake is left for it to report.
func RefuseRepeatedFlags(root *cobra.Command, args []string) (refusal error) {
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

// JSONFlag gives cmd the flag --json, and returns it.
func (c *Invocation) JSONFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.AsJSON, "json", false, "print one JSON value")
	return cmd
}

// SetIfGiven sets a field if its flag was given.
func SetIfGiven[T any](cmd *cobra.Command, flag string, field *T, value T) {
	if cmd.Flags().Changed(flag) {
		*field = value
	}
}
