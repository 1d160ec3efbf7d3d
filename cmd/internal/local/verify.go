package local

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"drover/agents"
	"drover/agents/acp"
	"drover/agents/registry"
	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

func verifyCommand(c *cli.Invocation) *cobra.Command {
	var agent, stderrFile, sideFile string
	var recording agents.Recording
	cmd := &cobra.Command{
		Use:     "verify --agent ID [flags] FILE",
		GroupID: cli.TopicReview,
		Short:   "Judge a journal or a CLI's recorded stdout, as a live attempt would be judged",
		Long:    "Judge a journal from `drover log --journal`, or a CLI's recorded stdout, as a live attempt would be judged. A FILE of - is stdin. No engine is needed.\n" + cli.ExitHelp,
		Args:    cli.Takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			adapter, err := recordedBy(cmd.Context(), task.AgentID(agent))
			if err != nil {
				return err
			}
			recording.Stdout = cli.DecodeText(c.Stdin)
			if args[0] != "-" {
				stdout, err := os.Open(args[0])
				if err != nil {
					return unreadable(err)
				}
				defer stdout.Close()
				recording.Stdout = cli.DecodeText(stdout)
			}
			if stderrFile != "" {
				stderr, err := os.Open(stderrFile)
				if err != nil {
					return unreadable(err)
				}
				defer stderr.Close()
				recording.Stderr = cli.DecodeText(stderr)
			}
			if sideFile != "" {
				side, err := os.Open(sideFile)
				if err != nil {
					return unreadable(err)
				}
				defer side.Close()
				recording.Side = cli.DecodeText(side)
			}
			verdict, err := judgeRecording(adapter, recording)
			if err != nil {
				return unreadable(err)
			}
			if err := c.Print(verdict, func() { printVerdict(c, verdict) }); err != nil || verdict.State == task.Ready {
				return err
			}
			return cli.ErrAttention
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&agent, "agent", "", "the id of the agent that printed it, or acp for any that speaks that protocol")
	flags.IntVar(&recording.ExitCode, "exit-code", 0, "the CLI's exit status")
	flags.StringVar(&stderrFile, "stderr", "", "a file with the CLI's stderr")
	flags.StringVar(&sideFile, "side", "", "the CLI's own file of the conversation: Copilot's events.jsonl, or Codex's rollout")
	flags.StringVar(&recording.Resumed, "resumed", "", "the conversation that the turn was asked to continue")
	return c.JSONFlag(cmd)
}

// judgeRecording takes a journal in the place of stdout too.
func judgeRecording(adapter agents.Adapter, recording agents.Recording) (task.Verdict, error) {
	input := bufio.NewReader(recording.Stdout)
	recording.Stdout = input
	if !store.IsJournal(input) {
		return agents.Verify(adapter, recording)
	}
	if recording.Stderr != nil || recording.Side != nil || recording.ExitCode != 0 || recording.Resumed != "" {
		return task.Verdict{}, task.Refuse(task.CodeInvalid, "A journal holds the whole turn; leave out --stderr, --side, --exit-code and --resumed.")
	}
	verdict, err := agents.Replay(adapter, store.ReadJournal(input), func([]task.Event) {})
	if err != nil {
		return task.Verdict{}, task.Refuse(task.CodeInvalid, "The journal cannot be read: %v. Save it again with `drover log TASK --journal`.", err)
	}
	return verdict, nil
}

func recordedBy(ctx context.Context, id task.AgentID) (agents.Adapter, error) {
	if strings.EqualFold(string(id), "acp") {
		return acp.Custom{ID: "acp", Name: "The agent"}, nil
	}
	if adapter, err := registry.All().Find(id); err == nil {
		return adapter, nil
	}
	return convoy.Adapters(customAgents(ctx)).Find(id)
}

// customAgents starts no engine: it asks the one that runs, or else reads the
// store. A data folder that cannot be read has none.
func customAgents(ctx context.Context) (custom []task.CustomAgent) {
	home, err := api.DefaultHome()
	if err != nil {
		return nil
	}
	client, err := api.Attach(ctx, home)
	if err != nil {
		settings, _ := store.ReadSettings(home.Private())
		return settings.Custom
	}
	defer client.Close()
	list, _ := client.Agents(ctx)
	for _, agent := range list {
		if agent.Custom != nil {
			custom = append(custom, *agent.Custom)
		}
	}
	return custom
}

func unreadable(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return task.Refuse(task.CodeInvalid, "Cannot read %s (%v); give a file that holds the CLI's output.", failure.Path, failure.Err)
	}
	return err
}

func printVerdict(c *cli.Invocation, v task.Verdict) {
	cli.Table(c.Stdout, [][]string{
		{"state", string(v.State)},
		{"reason", cmp.Or(string(v.Reason), "none")},
		{"detail", cmp.Or(v.Detail, "none")},
		{"conversation", cmp.Or(v.Conversation, "none")},
		{"usage", v.Usage.String()},
		{"result", cmp.Or(strings.TrimSpace(v.Result), "none")},
	})
	cli.Say(c.Stdout, "")
	describe.PrintEvidence(c.Stdout, v.Evidence)
	if v.Caveat != "" {
		cli.Say(c.Stdout, "\nWarning: %s", v.Caveat)
	}
}
