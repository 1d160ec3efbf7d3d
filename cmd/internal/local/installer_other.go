//go:build !windows

package local

import (
	"github.com/spf13/cobra"
)

func installerCommands() []*cobra.Command { return nil }
