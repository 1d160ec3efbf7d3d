package main

import "github.com/spf13/cobra"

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
