package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/cmd/internal/cli"
)

func TestEveryFlagGivenTwiceCountsTwiceOrIsRefused(t *testing.T) {
	root := rootCommand(&cli.Invocation{})
	var lists, singles int
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			twice := []string{"--" + flag.Name + "=1", "--" + flag.Name + "=2"}
			args := append(strings.Fields(cmd.CommandPath())[1:], twice...)
			err := cli.RefuseRepeatedFlags(root, args)
			if list, isList := flag.Value.(pflag.SliceValue); isList {
				lists++
				require.NoError(t, err, args)
				require.NoError(t, cmd.ParseFlags(twice))
				assert.Equal(t, []string{"1", "2"}, list.GetSlice(), args)
			} else {
				singles++
				assert.ErrorContains(t, err, "--"+flag.Name+" was given twice", args)
			}
		})
		for _, member := range cmd.Commands() {
			walk(member)
		}
	}
	walk(root)
	assert.NotZero(t, lists)
	assert.NotZero(t, singles)
}

func TestARepeatedFlagIsWrongUsageInAnySpelling(t *testing.T) {
	t.Setenv("DROVER_HOME", t.TempDir())
	for _, args := range [][]string{
		{"run", "--base", "A", "--base", "B", "Do it"}, {"run", "--issue", "12", "- a list", "--issue=13"},
		{"merge", "-m", "one", "TASK", "--message", "two"}, {"log", "-ff", "TASK"},
	} {
		var stderr strings.Builder
		c := &cli.Invocation{Stdout: io.Discard, Stderr: &stderr}
		assert.Equal(t, 2, c.Run(t.Context(), rootCommand(c), args), args)
		assert.Contains(t, stderr.String(), "was given twice", args)
	}
}

func TestTextThatLooksLikeAFlagIsNoRepeat(t *testing.T) {
	for _, args := range [][]string{{"merge", "--message", "--message", "TASK"}, {"run", "--plan", "--", "--plan"}} {
		assert.NoError(t, cli.RefuseRepeatedFlags(rootCommand(&cli.Invocation{}), args), args)
	}
}
