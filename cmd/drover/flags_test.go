package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryFlagGivenTwiceCountsTwiceOrIsRefused(t *testing.T) {
	c := &cli{stdout: io.Discard, stderr: io.Discard}
	root := c.rootCommand()
	var lists, singles int
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			twice := []string{"--" + flag.Name + "=1", "--" + flag.Name + "=2"}
			args := append(strings.Fields(cmd.CommandPath())[1:], twice...)
			err := refuseRepeatedFlags(root, args)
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
		{"run", "--after", "A", "--after", "B", "Do it"}, {"run", "--issue", "12", "- a list", "--issue=13"},
		{"merge", "-m", "one", "TASK", "--message", "two"}, {"log", "-ff", "TASK"},
	} {
		c := &cli{stdout: io.Discard, stderr: io.Discard}
		err := c.execute(t.Context(), args)
		assert.ErrorContains(t, err, "was given twice", args)
		assert.Equal(t, exitRefused, c.exitStatus(err))
	}
}

func TestTextThatLooksLikeAFlagIsNoRepeat(t *testing.T) {
	for _, args := range [][]string{{"merge", "--message", "--message", "TASK"}, {"run", "--plan", "--", "--plan"}} {
		assert.NoError(t, refuseRepeatedFlags(new(cli).rootCommand(), args), args)
	}
}
