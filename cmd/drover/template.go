package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) templateCommand() *cobra.Command {
	list := withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
		templates, err := client.Templates(ctx)
		if err != nil {
			return err
		}
		return c.print(templates, func() {
			rows := [][]string{{"NAME", "FROM", "BEGINS"}}
			for _, t := range templates {
				rows = append(rows, []string{t.Name, t.Source(), task.TitleOf(t.Prompt)})
			}
			table(c.stdout, rows)
		})
	})
	verb := func(use, short string, args int, call func(context.Context, *api.Client, []string) (task.Template, error), asText func(task.Template)) *cobra.Command {
		return c.jsonFlag(&cobra.Command{Use: use, Short: short, Args: takes(args, args), RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := call(ctx, client, args)
			if err != nil {
				return err
			}
			return c.print(t, func() { asText(t) })
		})})
	}
	var request api.NewTemplate
	add := verb("add NAME PROMPT|-", "Keep a prompt under a name", 2, func(ctx context.Context, client *api.Client, args []string) (_ task.Template, err error) {
		request.Name = args[0]
		if request.Prompt, err = c.readPrompt(args[1]); err != nil {
			return task.Template{}, err
		}
		return client.AddTemplate(ctx, request)
	}, func(t task.Template) { say(c.stdout, "Saved %[1]s; use it with --template %[1]s.", t.Name) })
	add.Flags().BoolVar(&request.Replace, "replace", false, "overwrite your template of that name")

	cmd := &cobra.Command{Use: "template", Short: "Keep prompts for reuse", Args: cobra.NoArgs, RunE: list}
	cmd.AddCommand(add,
		c.jsonFlag(&cobra.Command{Use: "list", Short: "List the built-in templates and your own", Args: takes(0, 0), RunE: list}),
		verb("show NAME", "Print a template", 1, func(ctx context.Context, client *api.Client, args []string) (task.Template, error) {
			return client.Template(ctx, args[0])
		}, func(t task.Template) { c.printPrompt(t.Prompt) }),
		verb("remove NAME", "Forget one of your templates", 1, func(ctx context.Context, client *api.Client, args []string) (task.Template, error) {
			return client.RemoveTemplate(ctx, args[0])
		}, func(t task.Template) { say(c.stdout, "Removed %s.", t.Name) }))
	return c.jsonFlag(cmd)
}

func (c *cli) printPrompt(prompt string) {
	_, _ = io.WriteString(c.exact(), strings.TrimSuffix(prompt, "\n")+"\n")
}
