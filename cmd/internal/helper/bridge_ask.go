package helper

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/bridge"
)

func bridgeAskCommand(c *cli.Invocation) *cobra.Command {
	var in struct {
		Question string   `json:"question"`
		Choices  []string `json:"choices,omitempty"`
		Wait     *float64 `json:"wait_seconds,omitempty"`
	}
	type result struct {
		Status string `json:"status"`
		Answer string `json:"answer,omitempty"`
		Next   string `json:"next,omitempty"`
	}
	var wait time.Duration
	cmd := &cobra.Command{
		Use: "ask TEXT", Short: "Ask the user, wait, and print the answer", Args: cli.Takes(1, 1),
		Long: "Ask the user, wait, and print the answer. If this is cut short, run it again: the question is not asked twice. If the user is away, it exits with 3: end your turn, and the answer comes as your next message.",
	}
	cmd.RunE = withBridge(func(ctx context.Context, client bridge.Client, args []string) (err error) {
		if in.Question, err = c.ReadArg(args[0], bridge.MaxRequest); err != nil {
			return err
		}
		for began, calls := time.Now(), 1; ; calls++ {
			if cmd.Flags().Changed("wait") {
				in.Wait = new((wait - time.Since(began)).Seconds())
			}
			out, err := callTool[result](ctx, client, "ask", in)
			switch {
			case err != nil:
				return err
			case out.Status == "answered":
				return c.Print(out, func() { cli.Say(c.Stdout, "%s", out.Answer) })
			case out.Status == "away", in.Wait != nil && time.Since(began) >= wait:
				if err := c.Print(out, func() { cli.Say(c.Stderr, "%s", out.Next) }); err != nil {
					return err
				}
				return cli.ErrAttention
			case calls == 1:
				cli.Say(c.Stderr, "Still waiting for the user. If this is cut short, run it again, or end your turn: the answer will come as your next message.")
			}
		}
	})
	cmd.Flags().StringArrayVar(&in.Choices, "choice", nil, "an answer to offer; may be repeated")
	cmd.Flags().DurationVar(&wait, "wait", 0, "give up waiting after this long, with exit status 3; the question stays open")
	return c.JSONFlag(cmd)
}
