package setup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func accountCommand(c *cli.Invocation) *cobra.Command {
	list := listAccountsCommand(c)
	cmd := &cobra.Command{
		Use:   "account",
		Short: "Keep API keys in the system's keychain, each with a private home for its CLI",
		Args:  cli.Takes(0, 0),
		RunE:  list.RunE,
	}
	cmd.AddCommand(addAccountCommand(c), list)
	cmd.AddCommand(cli.CompleteNames(cli.AccountNames, setKeyCommand(c), removeAccountCommand(c))...)
	return c.JSONFlag(cmd)
}

// nameOnly never quotes a second argument, which is likely to be the key.
func nameOnly(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("the key is read from stdin, never from an argument; the form is `%s`", cmd.UseLine())
	}
	return cli.Takes(1, 1)(cmd, args)
}

func addAccountCommand(c *cli.Invocation) *cobra.Command {
	var agent, provider, key string
	cmd := &cobra.Command{
		Use:   "add NAME --agent ID [flags]",
		Short: "Add an account, with the API key from stdin",
		Args:  nameOnly,
		// Before connecting: an idle engine would exit while the user looks for the key.
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if agent == "" {
				return task.Refuse(task.CodeInvalid, "Give the account's agent with --agent; `drover agents` lists them.")
			}
			key, err = c.ReadKey(cmd.Context())
			return err
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			added, err := client.AddAccount(ctx, api.NewAccount{Agent: task.AgentID(agent), Name: args[0], Provider: provider, Key: key})
			if err != nil {
				return err
			}
			return c.Print(added, func() {
				cli.Say(c.Stdout, "Added %[1]s; its key is in the keychain. Use it with `drover run --agent %[2]s --account %[1]s`.", added.Name, added.Agent)
			})
		}),
	}
	cmd.Flags().StringVar(&agent, "agent", "", "the agent's id")
	cmd.Flags().StringVar(&provider, "provider", "", "whose key it is, for an agent that takes several (the usual one)")
	return c.JSONFlag(cmd)
}

func listAccountsCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "list",
		Short: "List the named accounts",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			accounts, err := client.Accounts(ctx)
			if err != nil {
				return err
			}
			return c.Print(accounts, func() {
				if len(accounts) == 0 {
					cli.Say(c.Stderr, "No named accounts: every agent uses its own sign-in. Add one with `drover account add`.")
					return
				}
				rows := [][]string{{"NAME", "AGENT", "PROVIDER", "KEY SAVED", "HOME"}}
				for _, a := range accounts {
					rows = append(rows, []string{a.Name, string(a.Agent), a.Provider, cli.LocalTime(a.KeySaved), a.Home})
				}
				cli.Table(c.Stdout, rows)
			})
		}),
	})
}

// changeAccountCommand gives cmd the work of changing the account that it names.
func changeAccountCommand(c *cli.Invocation, cmd *cobra.Command, outcome string, change func(context.Context, *api.Client, task.Account) (task.Account, error)) *cobra.Command {
	var agent string
	cmd.Args = nameOnly
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		a, err := findAccount(ctx, client, agent, args[0])
		if err != nil {
			return err
		}
		a, err = change(ctx, client, a)
		if err != nil {
			return err
		}
		return c.Print(a, func() { cli.Say(c.Stdout, outcome, a.Name) })
	})
	cmd.Flags().StringVar(&agent, "agent", "", "the agent's id, if several have an account of that name")
	return c.JSONFlag(cmd)
}

func setKeyCommand(c *cli.Invocation) *cobra.Command {
	var key string
	cmd := &cobra.Command{Use: "set-key NAME", Short: "Replace an account's key with the one from stdin"}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		key, err = c.ReadKey(cmd.Context())
		return err
	}
	return changeAccountCommand(c, cmd, "Replaced the key of %s.", func(ctx context.Context, client *api.Client, a task.Account) (task.Account, error) {
		return client.SetAccountKey(ctx, a.Agent, a.Name, api.AccountKey{Key: key})
	})
}

func removeAccountCommand(c *cli.Invocation) *cobra.Command {
	var removal api.AccountRemoval
	cmd := &cobra.Command{Use: "remove NAME", Short: "Delete an account's key and private home, once no open task uses it"}
	cmd.Flags().BoolVar(&removal.LeaveKey, "leave-key", false, "do not ask the keychain, for when it is gone")
	return changeAccountCommand(c, cmd, "Removed %s.", func(ctx context.Context, client *api.Client, a task.Account) (task.Account, error) {
		a, err := client.RemoveAccount(ctx, a.Agent, a.Name, removal)
		if refusal, ok := errors.AsType[*task.Refusal](err); ok && refusal.Code == task.CodeKeychain {
			refusal.Message += " To remove the account without deleting its key, add --leave-key."
		}
		return a, err
	})
}

func findAccount(ctx context.Context, client *api.Client, agent, name string) (found task.Account, err error) {
	accounts, err := client.Accounts(ctx)
	if err != nil {
		return found, err
	}
	var agents []string
	for _, a := range accounts {
		if strings.EqualFold(a.Name, strings.TrimSpace(name)) && (agent == "" || strings.EqualFold(string(a.Agent), agent)) {
			found = a
			agents = append(agents, string(a.Agent))
		}
	}
	switch len(agents) {
	case 0:
		err = task.Refuse(task.CodeNotFound, "There is no such account as %q; `drover account list` shows them.", task.OneLine(name, 60))
	case 1:
	default:
		err = task.Refuse(task.CodeInvalid, "Several agents have an account %s; choose one of %s with --agent.", found.Name, strings.Join(agents, ", "))
	}
	return found, err
}
