package describe

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// PrintCommands lists what Drover ran. The output of a failure is always shown.
func PrintCommands(w io.Writer, commands api.Commands, allOutput bool) {
	output := func(x task.Execution) {
		if text := strings.TrimRight(x.Output, "\n"); text != "" && (allOutput || x.Failed()) {
			if x.Cut > 0 {
				cli.Say(w, "    (%s of earlier output is not kept)", task.Bytes(int64(x.Cut)))
			}
			cli.Say(w, "    %s", strings.ReplaceAll(text, "\n", "\n    "))
		}
	}
	if setup := commands.Setup; setup != nil {
		cli.Say(w, "\nSet-up %s %s.", setup.Name(), setup.Ending())
		output(*setup)
	}
	if commands.Standing != task.StandingNone || len(commands.Checks) > 0 {
		cli.Say(w, "\n%s: %s", strings.TrimSpace("Checks, run by Drover "+commands.Trial), commands.Standing)
	}
	for _, check := range commands.Checks {
		line := "  " + check.Name() + " " + check.Ending()
		if check.Tree != "" {
			line += fmt.Sprintf(" on tree %.10s", check.Tree)
		}
		if commands.Tree != "" && commands.Trial == "" && check.Tree != commands.Tree {
			line += fmt.Sprintf("; the worktree is now %.10s", commands.Tree)
		}
		cli.Say(w, "%s.", line)
		output(check.Execution)
	}
	if commands.Problem != "" {
		cli.Say(w, "%s", commands.Problem)
	}
}

// FollowPause is how often a followed transcript is read.
const FollowPause = 100 * time.Millisecond

// OutputFollower prints the output of commands as it grows.
type OutputFollower struct {
	// since leaves out the commands that began before it.
	Since time.Time
	// printed counts the bytes of each command, which its start tells apart.
	printed map[time.Time]int
}

// CatchUp prints what the transcript has gained since the last call.
func (f *OutputFollower) CatchUp(ctx context.Context, client *api.Client, w io.Writer, id task.ID) {
	commands, _ := client.CommandOutput(ctx, id)
	if commands.Setup != nil {
		f.Print(w, *commands.Setup)
	}
	for _, check := range commands.Checks {
		f.Print(w, check.Execution)
	}
}

// Print prints the part of a command's output that it has not printed before.
func (f *OutputFollower) Print(w io.Writer, x task.Execution) {
	if x.Started.Before(f.Since) {
		return
	}
	if f.printed == nil {
		f.printed = map[time.Time]int{}
	}
	printed, begun := f.printed[x.Started]
	if !begun {
		cli.Say(w, "  %s$ %s", x.Workspace, task.OneLine(x.Command, 200))
	}
	for line := range strings.Lines(x.Output[min(max(printed-x.Cut, 0), len(x.Output)):]) {
		cli.Say(w, "    %s", strings.TrimSuffix(line, "\n"))
	}
	f.printed[x.Started] = x.Cut + len(x.Output)
}
