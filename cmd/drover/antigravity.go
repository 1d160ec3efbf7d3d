package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"drover/agents/agy/pane"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) sessionCommand() *cobra.Command {
	var end bool
	cmd := &cobra.Command{
		Use:   "session TASK",
		Short: "Print the screen of a task's live Antigravity session, or end it (Alpha)",
		Long:  "Print the screen of a task's live Antigravity session, or end it (Alpha). `drover terminal` attaches to it.",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			id := task.ID(args[0])
			if end {
				if err := client.EndSession(ctx, id); err != nil {
					return err
				}
			}
			s, err := client.Session(ctx, id)
			if err != nil {
				return err
			}
			return c.print(s, func() {
				if s.Screen != "" {
					say(c.stdout, "%s", s.Screen)
				}
				if !s.Running {
					say(c.stderr, "No live session is running; a turn with --live starts one.")
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&end, "end", false, "end the session; the conversation is kept")
	return c.jsonFlag(cmd)
}

// agyFlags adds the options that only Antigravity takes to run or continue. Those that are given reach set.
func agyFlags(cmd *cobra.Command, set func(live *bool, schema *string)) {
	flags, check := cmd.Flags(), cmd.PreRunE
	keep := flags.Bool("live", false, "keep agy's own screen open in tmux between turns (Alpha)")
	file := flags.String("schema", "", "a file with a JSON schema that agy's result must follow")
	cmd.PreRunE = func(cmd *cobra.Command, args []string) (err error) {
		var live *bool
		var schema *string
		if flags.Changed("live") {
			live = keep
		}
		if flags.Changed("schema") {
			schema = new("")
			if *schema, err = readSchema(*file); err != nil {
				return err
			}
		}
		set(live, schema)
		return check(cmd, args)
	}
}

func readSchema(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := os.Open(availability.ReadPath(path, os.Environ()))
	var text []byte
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(asText(file), task.MaxSchema+1))
	}
	if err != nil {
		return "", task.Refuse(task.CodeInvalid, "The schema cannot be read (%v); give a file that holds a JSON schema.", err)
	}
	schema, err := task.ReadSchema(string(text))
	if err == nil && schema == "" {
		err = task.Refuse(task.CodeInvalid, "%s is empty; give a file that holds a JSON schema.", path)
	}
	return schema, err
}

// attach shows a task's live session in this terminal, and reports whether there was one.
func (c *cli) attach(ctx context.Context, client *api.Client, id task.ID) (bool, error) {
	s, err := client.Session(ctx, id)
	if err != nil || !s.Running {
		return false, err
	}
	say(c.stderr, "Attaching to the live session. Ctrl+B, then D, leaves it running.")
	return true, c.runInForeground(pane.Server{Tmux: s.Tmux, Socket: s.Socket}.Attach(os.Environ()).Foreground())
}
