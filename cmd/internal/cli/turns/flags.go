// Package turns holds what the commands that start an agent's turn share: its flags, its prompt,
// and showing its progress while they wait for the verdict.
package turns

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/availability"
	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/task"
)

// DetachFlag is for a command that begins a turn.
func DetachFlag(cmd *cobra.Command, detach *bool) {
	cmd.Flags().BoolVar(detach, "detach", false, "print the task and return, without waiting for the verdict")
}

// QueueFlags are what `run` and `queue edit` can ask of the queue.
func QueueFlags(cmd *cobra.Command, request *api.NewTask) {
	flags := cmd.Flags()
	flags.Var(afterFlag{request}, "after", "wait until this task is ready, and start from its result; repeat it, or use commas, for several")
	flags.BoolVar(&request.AfterMerge, "once-merged", false, "with --after, wait until they are merged; on autopilot, until they have passed the rehearsal")
	flags.BoolVar(&request.Draft, "draft", false, "keep it as a draft, until drover queue add")
	flags.Int64Var(&request.Budget.Tokens, "budget-tokens", 0, "start no further turn once the task has used this many tokens")
	flags.Float64Var(&request.Budget.CostUSD, "budget-usd", 0, "start no further turn once its reported cost is this many dollars")
}

// WithAgent lays an ID or an ID:MODEL over some options.
func WithAgent(o task.Options, agent string) task.Options {
	id, model, _ := strings.Cut(agent, ":")
	o.Agent = task.AgentID(id)
	o.Model = cmp.Or(model, o.Model)
	return o
}

// Flags are the options of a turn. Run and continue take them all, and other commands some.
type Flags struct {
	Mode, Model, Effort string
	Timeout             time.Duration
	Detach              bool
	Mcp                 task.ToolAccess
	attach              []string
}

// Add gives cmd all of the flags.
func (f *Flags) Add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Mode, "mode", "", "what the agent may do: default, mcp_only, hybrid, edit, full or full_unconfined; drover modes shows which is used without this")
	flags.StringVar(&f.Model, "model", "", "the model, as the agent names it")
	flags.StringVar(&f.Effort, "effort", "", "the reasoning effort, such as low or high")
	flags.DurationVar(&f.Timeout, "timeout", 0, "the time limit of one attempt (30m for a new task)")
	flags.StringArrayVar(&f.attach, "attach", nil, "a file or an image for the agent to read; repeat for more")
	flags.StringVar((*string)(&f.Mcp), "mcp", "", "how the agent meets the tools of MCP connections: on_demand (for a new task) or direct")
	DetachFlag(cmd, &f.Detach)
}

// Check refuses a time limit that was given and is not above zero.
func (f *Flags) Check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("timeout") && f.Timeout <= 0 {
		return task.Refuse(task.CodeInvalid, "The time limit must be above zero, such as 45m.")
	}
	return nil
}

// Overlay sets the options whose flags were given.
func (f *Flags) Overlay(cmd *cobra.Command, o *task.Options) {
	cli.SetIfGiven(cmd, "mode", &o.Mode, task.Mode(f.Mode))
	cli.SetIfGiven(cmd, "model", &o.Model, f.Model)
	cli.SetIfGiven(cmd, "effort", &o.Effort, f.Effort)
	cli.SetIfGiven(cmd, "timeout", &o.TimeoutSeconds, f.Timeout.Seconds())
	cli.SetIfGiven(cmd, "mcp", &o.MCP, f.Mcp)
}

// Attachments returns the absolute paths of the files to attach, or refuses them.
func (f *Flags) Attachments() (paths []string, err error) {
	for _, given := range f.attach {
		path, err := filepath.Abs(availability.ReadPath(given, os.Environ()))
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	_, err = attach.Check(paths)
	return paths, err
}
