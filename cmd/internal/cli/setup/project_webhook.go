package setup

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
)

// webhookFlags are the part of `project set` that is about the webhook.
type webhookFlags struct {
	address string
	test    bool
}

func (f *webhookFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "webhook", "", "the URL that is told when tasks need you and when the night is done; - reads it from stdin")
	cmd.Flags().BoolVar(&f.test, "test-webhook", false, "send the webhook a test message now")
}

// read returns the address that was given.
func (f *webhookFlags) read(ctx context.Context, c *cli.Invocation) (string, error) {
	if f.address != "-" {
		return f.address, nil
	}
	return c.ReadSecret(ctx, "The webhook's URL (not shown): ")
}

func (f *webhookFlags) apply(ctx context.Context, cmd *cobra.Command, client *api.Client, p api.ProjectDetail, address string) (_ api.ProjectDetail, err error) {
	switch {
	case !cmd.Flags().Changed("webhook"):
	case strings.TrimSpace(f.address) == "":
		p, err = client.RemoveWebhook(ctx, p.ID)
	default:
		p, err = client.SetWebhook(ctx, p.ID, api.NewWebhook{URL: address})
	}
	if err != nil || !f.test {
		return p, err
	}
	return client.TestWebhook(ctx, p.ID)
}

func describeWebhook(hook *api.Webhook) string {
	switch {
	case hook == nil:
		return "none"
	case hook.Sent.IsZero():
		return "at " + hook.Host
	}
	return "at " + hook.Host + ", last told on " + hook.Sent.Local().Format("2 Jan at 15:04")
}
