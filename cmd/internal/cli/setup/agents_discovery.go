package setup

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"drover/availability"
	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func findAgentCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "find ID",
		Short: "List the files that may be an agent's executable, best first, and start none",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			paths, err := client.Candidates(ctx, task.AgentID(args[0]))
			if err != nil {
				return err
			}
			return c.Print(paths, func() {
				if len(paths) == 0 {
					cli.Say(c.Stderr, "None was found; `drover agents folders` shows where Drover looked.")
				}
				for _, path := range paths {
					cli.Say(c.Stdout, "%s", path)
				}
			})
		}),
	})
}

func foldersCommand(c *cli.Invocation) *cobra.Command {
	var add, remove []string
	var fromShell bool
	cmd := &cobra.Command{
		Use:   "folders",
		Short: "List the folders in which agents are looked for, or change your own among them",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			if len(add)+len(remove) > 0 {
				if err := changeFolders(ctx, client, add, remove); err != nil {
					return err
				}
			}
			if fromShell {
				imported, err := client.ImportShell(ctx)
				if err != nil {
					return err
				}
				cli.Say(c.Stderr, "%s", imported)
			}
			return printFolders(ctx, c, client)
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&add, "add", nil, "a folder to search, and to add to the PATH of agents and Git")
	flags.StringArrayVar(&remove, "remove", nil, "a folder that you added")
	flags.BoolVar(&fromShell, "import", false, "run your login shell, as drover env import does")
	return c.JSONFlag(cmd)
}

func changeFolders(ctx context.Context, client *api.Client, add, remove []string) error {
	settings, err := client.Settings(ctx)
	if err != nil {
		return err
	}
	if remove, err = availability.ReadFolders(remove, os.Environ()); err != nil {
		return err
	}
	for _, folder := range remove {
		at := slices.Index(settings.ExtraPath, folder)
		if at < 0 {
			return task.Refuse(task.CodeInvalid, "%s is not a folder that you added; `drover agents folders` marks those.", folder)
		}
		settings.ExtraPath = slices.Delete(settings.ExtraPath, at, at+1)
	}
	settings.ExtraPath = append(settings.ExtraPath, add...)
	return client.SetSettings(ctx, settings)
}

func printFolders(ctx context.Context, c *cli.Invocation, client *api.Client) error {
	settings, err := client.Settings(ctx)
	if err != nil {
		return err
	}
	searched, err := client.SearchFolders(ctx)
	if err != nil {
		return err
	}
	folders := struct {
		Searched []string `json:"searched"`
		Added    []string `json:"added"`
	}{searched, append([]string{}, settings.ExtraPath...)}
	return c.Print(folders, func() {
		for _, folder := range searched {
			if slices.Contains(folders.Added, folder) {
				folder += "  (added)"
			}
			cli.Say(c.Stdout, "%s", folder)
		}
	})
}
