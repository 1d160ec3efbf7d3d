package setup

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func diskCommand(c *cli.Invocation) *cobra.Command {
	cmd := c.JSONFlag(&cobra.Command{
		Use:   "disk",
		Short: "Show the room that Drover takes, free it, or choose where worktrees live",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			disk, err := client.Disk(ctx)
			if err != nil {
				return err
			}
			return c.Print(disk, func() { printDisk(c, disk) })
		}),
	})
	cmd.AddCommand(diskFreeCommand(c), diskSetCommand(c))
	return cmd
}

func printDisk(c *cli.Invocation, disk api.Disk) {
	free := "unknown"
	if disk.FreeBytes != nil {
		free = task.Bytes(*disk.FreeBytes)
	}
	spares := task.Bytes(disk.SparesBytes)
	if disk.NoSpares {
		spares = "off"
	}
	var ofTasks int64
	for _, t := range disk.Tasks {
		ofTasks += t.Bytes
	}
	cli.Table(c.Stdout, [][]string{
		{"Worktrees in", disk.Folder},
		{"Free there", free},
		{"Worktrees and kept files", task.Bytes(ofTasks)},
		{"History", task.Bytes(disk.HistoryBytes)},
		{"Checkpoints of closed tasks", task.Bytes(disk.CheckpointsBytes)},
		{"Inside your repositories", task.Bytes(disk.InRepositoriesBytes)},
		{"Spare checkouts", spares},
		{"Build caches", task.Bytes(disk.BuildCachesBytes)},
		{"Cache", task.Bytes(disk.CacheBytes)},
		{"Other", task.Bytes(disk.OtherBytes)},
		{"In all", task.Bytes(disk.TotalBytes)},
	})
	rows := [][]string{{"ID", "STATE", "SIZE", "TITLE", "IN NO CHECKPOINT"}}
	var spare int64
	for _, t := range disk.Tasks {
		rows = append(rows, []string{string(t.ID), string(t.State), task.Bytes(t.Bytes), task.OneLine(t.Title, 40), uncheckpointed(t)})
		if t.Spare() {
			spare += t.Bytes
		}
	}
	if len(disk.Tasks) > 0 {
		cli.Say(c.Stdout, "")
		cli.Table(c.Stdout, rows)
	}
	if spare > 0 {
		cli.Say(c.Stdout, "\n`drover disk free` deletes the %s that finished tasks left.", task.Bytes(spare))
	}
}

func diskFreeCommand(c *cli.Invocation) *cobra.Command {
	var caches bool
	cmd := c.JSONFlag(&cobra.Command{
		Use:   "free [TASK...]",
		Short: "Delete the worktrees and ignored files that merged or discarded tasks left",
		Long: "Delete the worktrees and ignored files that merged or discarded tasks left. Checkpoints stay; the ignored\n" +
			"files, which `drover disk` names, are gone for good. What may hold work is freed only if its task is named.",
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			free := api.Free{Tasks: cli.TaskIDs(args), BuildCaches: caches}
			if len(args) == 0 {
				disk, err := client.Disk(ctx)
				if err != nil {
					return err
				}
				for _, t := range disk.Tasks {
					if t.Spare() {
						free.Tasks = append(free.Tasks, t.ID)
					} else if t.Caution != "" {
						cli.Say(c.Stderr, "Task %s stays unless you name it. %s", t.ID, t.Caution)
					}
				}
			}
			freed, err := client.Free(ctx, free)
			if err != nil {
				return err
			}
			c.PrintNotes(freed.Notes)
			return c.Print(freed, func() {
				if len(freed.Tasks) == 0 && freed.Bytes > 0 {
					cli.Say(c.Stdout, "Freed %s from the cache.", task.Bytes(freed.Bytes))
					return
				}
				cli.Say(c.Stdout, "Freed %s from %s.", task.Bytes(freed.Bytes), task.Count(len(freed.Tasks), "task"))
			})
		}),
	})
	cmd.Flags().BoolVar(&caches, "build-caches", false, "also empty the caches of builds in the sandbox; they fill again as tasks run")
	return cmd
}

func diskSetCommand(c *cli.Invocation) *cobra.Command {
	var given api.DiskSettings
	var spares bool
	cmd := &cobra.Command{Use: "set [flags]", Short: "Choose where the worktrees of new tasks live", Args: cli.Takes(0, 0)}
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
		s, err := client.DiskSettings(ctx)
		if err != nil {
			return err
		}
		cli.SetIfGiven(cmd, "min-free-mb", &s.MinFreeMB, given.MinFreeMB)
		cli.SetIfGiven(cmd, "spares", &s.NoSpares, !spares)
		cli.SetIfGiven(cmd, "folder", &s.Folder, given.Folder)
		if given.Folder != "" && !strings.HasPrefix(given.Folder, "~") {
			s.Folder, err = filepath.Abs(given.Folder)
			if err != nil {
				return err
			}
		}
		s, err = client.SetDiskSettings(ctx, s)
		if err != nil {
			return err
		}
		return c.Print(s, func() {
			cli.Say(c.Stdout, "New worktrees go in %s. Tasks wait while less than %d MB is free there.", s.Folder, s.MinFreeMB)
		})
	})
	cmd.Flags().StringVar(&given.Folder, "folder", "", "the folder for worktrees; empty for the default")
	cmd.Flags().IntVar(&given.MinFreeMB, "min-free-mb", 0, "hold the queue while less than this is free there; 0 never does")
	cmd.Flags().BoolVar(&spares, "spares", true, "keep a checkout ready for each active project; --spares=false deletes them")
	return c.JSONFlag(cmd)
}

// uncheckpointed lists the files that only a task's folders hold, and then why `disk free` spares them.
func uncheckpointed(t api.TaskDisk) string {
	files := strings.Join(t.Ignored, ", ")
	if files == "" || t.Caution == "" {
		return files + t.Caution
	}
	return files + " · " + t.Caution
}
