package unattended

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func templateCommand(c *cli.Invocation) *cobra.Command {
	list := cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
		templates, err := client.Templates(ctx)
		if err != nil {
			return err
		}
		return c.Print(templates, func() {
			rows := [][]string{{"NAME", "FROM", "BEGINS"}}
			for _, t := range templates {
				rows = append(rows, []string{t.Name, t.Source(), task.TitleOf(t.Prompt)})
			}
			cli.Table(c.Stdout, rows)
		})
	})
	verb := func(use, short string, args int, call func(context.Context, *api.Client, []string) (task.Template, error), asText func(task.Template)) *cobra.Command {
		return c.JSONFlag(&cobra.Command{Use: use, Short: short, Args: cli.Takes(args, args), RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := call(ctx, client, args)
			if err != nil {
				return err
			}
			return c.Print(t, func() { asText(t) })
		})})
	}
	var request api.NewTemplate
	add := verb("add NAME PROMPT|-", "Keep a prompt under a name", 2, func(ctx context.Context, client *api.Client, args []string) (_ task.Template, err error) {
		request.Name = args[0]
		if request.Prompt, err = c.ReadPrompt(args[1]); err != nil {
			return task.Template{}, err
		}
		return client.AddTemplate(ctx, request)
	}, func(t task.Template) { cli.Say(c.Stdout, "Saved %[1]s; use it with --template %[1]s.", t.Name) })
	add.Flags().BoolVar(&request.Replace, "replace", false, "overwrite your template of that name")

	cmd := &cobra.Command{Use: "template", Short: "Keep prompts for reuse", Args: cobra.NoArgs, RunE: list}
	cmd.AddCommand(add,
		c.JSONFlag(&cobra.Command{Use: "list", Short: "List the built-in templates and your own", Args: cli.Takes(0, 0), RunE: list}))
	cmd.AddCommand(cli.CompleteNames(cli.TemplateNames,
		verb("show NAME", "Print a template", 1, func(ctx context.Context, client *api.Client, args []string) (task.Template, error) {
			return client.Template(ctx, args[0])
		}, func(t task.Template) { printPrompt(c, t.Prompt) }),
		verb("remove NAME", "Forget one of your templates", 1, func(ctx context.Context, client *api.Client, args []string) (task.Template, error) {
			return client.RemoveTemplate(ctx, args[0])
		}, func(t task.Template) { cli.Say(c.Stdout, "Removed %s.", t.Name) }),
	)...)
	return c.JSONFlag(cmd)
}

func printPrompt(c *cli.Invocation, prompt string) {
	_, _ = io.WriteString(c.ExactOutput(), strings.TrimSuffix(prompt, "\n")+"\n")
}
