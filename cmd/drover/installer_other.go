//go:build !windows

package main

import "github.com/spf13/cobra"

func installerCommands() []*cobra.Command { return nil }
